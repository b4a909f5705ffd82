"""Find the elements whose line feeds a browser keeps."""

import re
from collections.abc import Iterable

MAX_SELECTOR_LENGTH = 300

_UTILITY_CLASSES = frozenset({
    "whitespace-pre", "whitespace-pre-wrap", "whitespace-pre-line", "whitespace-break-spaces",
    "pre-wrap", "pre-line", "text-pre-wrap", "ws-pre-wrap", "preserve-whitespace",
})  # fmt: skip
_KEEPS_LINES = re.compile(r"white-space(?:-collapse)?\s*:\s*(?:pre|break-spaces)")
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")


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
