"""Find the elements whose line feeds a browser keeps, and the line feeds that are no space."""

import re
from collections.abc import Iterable

from webseam.extract._dom.layout import Run, Style
from webseam.extract._patterns import lazy_pattern

MAX_SELECTOR_LENGTH = 300

_UTILITY_CLASSES = frozenset({
    "whitespace-pre", "whitespace-pre-wrap", "whitespace-pre-line", "whitespace-break-spaces",
    "pre-wrap", "pre-line", "text-pre-wrap", "ws-pre-wrap", "preserve-whitespace",
})  # fmt: skip
_KEEPS_LINES = re.compile(r"white-space(?:-collapse)?\s*:\s*(?:pre|break-spaces)")
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")

_MARKS = "\u3001-\u303f\uff01-\uff0f\uff1a\uff1b\uff1f"  # Punctuation, with its space built in.
_WIDE = f"{_MARKS}\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff“”"
_FEED = r"[ \t]*+\n[ \t\n]*+"
_WRAPPING = lazy_pattern(
    rf"(?<=[{_WIDE}]){_FEED}(?=[{_WIDE}])|(?<=[{_MARKS}]){_FEED}|(?<![ \t\n]){_FEED}(?=[{_MARKS}])"
)


def is_wrapped_chinese(text: str) -> bool:
    """Whether it is Chinese or Japanese prose on several lines. Fields need their spaces."""
    is_prose = "。" in text or "，" in text or "、" in text
    return is_prose and "\n" in text.strip()


def without_wrapping(runs: list[Run]) -> list[Run]:
    """The runs without the line feeds that only wrap the source, in a script that has no spaces."""
    texts = ["\0" if style == Style.BREAK else text for text, style, _ in runs]
    # What is to go is overwritten first, so that each run keeps its place in the whole.
    marked = _WRAPPING.sub(lambda found: "\r" * len(found[0]), "".join(texts))
    kept, start = [], 0
    for run, text in zip(runs, texts, strict=True):
        piece = marked[start : start + len(text)]
        start += len(text)
        kept.append(run if piece == text else (piece.replace("\r", ""), run[1], run[2]))
    return kept


def keeps_lines(style: str) -> bool:
    return _KEEPS_LINES.search(style) is not None


def classes_that_keep_lines(sheets: Iterable[str]) -> frozenset[str]:
    """The usual names, and those that the page's own sheets define with a plain class selector."""
    found = []
    for sheet in sheets:
        end = 0
        for declaration in _KEEPS_LINES.finditer(sheet):
            brace = sheet.rfind("{", end, declaration.start())
            end = declaration.end()
            selectors = sheet[max(0, brace - MAX_SELECTOR_LENGTH) : max(0, brace)]
            for selector in re.split(r"[{};]|\*/", selectors)[-1].split(","):
                if plain := _CLASS_SELECTOR.fullmatch(selector):
                    found.append(plain[1])
    return _UTILITY_CLASSES.union(found)
