"""Recover a code sample exactly, and its language, from a highlighter's markup."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from selectolax.lexbor import LexborNode

from webseam.extract._dom.layout import Attributes, Block
from webseam.extract._text import visible
from webseam.extract._visibility.hidden import Visibility

MAX_CLASS_LENGTH = 200

# Highlighters and editors that use no `pre`, or one for each line.
CODE_CLASSES = frozenset({
    "syntaxhighlighter", "CodeMirror-code", "cm-content", "view-lines", "ace_text-layer",
    "crayon-pre", "urvanov-syntax-highlighter-pre", "enlighter-raw", "w3-code",
})  # fmt: skip

_GUTTER = re.compile(
    r"gutter|linenos?\b|line-?num(?:ber)?s?(?:-rows)?\b|blob-num|ln-numbers|-nums\b"
    r"|(?<![\w-])(?:lnt?|gl|lnr|line-no|line_number)(?![\w-])",
    re.I,
)
_LINE = re.compile(r"(?<![\w])(?:line|cl|row)(?![\w-])")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_CONTROL_TAGS = frozenset({"button", "svg", "textarea", "select", "-comment"})
_COPY = re.compile(r"(?<![a-z])copy|toolbar")
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LANGUAGE = re.compile(
    r"(?<![\w-])(?:(?:language|lang|highlight-source|highlight-text|highlight|src)-|brush:\s*)"
    r"([\w+#]{1,24})"
)
# Some highlighters give the language as a bare class.
_COMMON_LANGUAGES = frozenset({
    "bash", "c", "cpp", "csharp", "css", "diff", "go", "haskell", "html", "ini", "java",
    "javascript", "js", "json", "julia", "kotlin", "lua", "perl", "php", "powershell", "python",
    "r", "ruby", "rust", "scala", "sh", "shell", "sql", "swift", "toml", "ts", "typescript", "xml",
    "yaml",
})  # fmt: skip
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,24}")
_NO_LANGUAGE = frozenset({"none", "default", "plaintext", "plain", "nohighlight", "undefined"})


def is_numbered_listing(table: LexborNode) -> bool:
    """Whether a table only sets line numbers beside code."""
    cell: LexborNode | None = table
    for _ in ("section", "row", "cell"):
        cell = next(cell.iter(), None) if cell else None
    if cell is None or cell.tag != "td" or cell.next is None:
        return False
    marked = "data-line-number" in cell.attrs or _GUTTER.search(cell.attrs.get("class") or "")
    if not marked and not any(child.tag in ("pre", "div", "code") for child in cell.iter()):
        return False
    if cell.css_first("table") or not _NUMBERS.fullmatch(cell.text()):
        return False
    if marked:
        return "layout" not in (cell.attrs.get("class") or "") and not table.css_first("h1, h2, p")
    return _counts_up(cell.text(separator=" ").split()) and table.css_first("pre") is not None


def read_code(root: LexborNode, visibility: Visibility) -> str:
    """The text of a sample, a line for each line, without numbers or buttons."""
    pieces = ["\n"]
    just_ended = False
    for piece in _pieces(root, visibility):
        if isinstance(piece, _Edge):
            is_open = not pieces[-1].endswith("\n")
            pieces += ["\n"] * is_open
            just_ended = piece is _Edge.END and (is_open or just_ended)
        else:
            # Some highlighters both wrap a line and follow it with a line feed.
            pieces += filter(None, [piece.removeprefix("\n") if just_ended else piece])
            just_ended = False
    return visible("".join(pieces).replace("\xa0", " ")).rstrip().lstrip("\n")


def drop_gutters(blocks: list[Block]) -> None:
    """Empty each block that only numbers the lines of the sample beside it."""
    for index, sample in enumerate(blocks):
        if sample.language is not None and (lines := sample.text.count("\n")):
            for block in blocks[max(0, index - 1) : index + 2]:
                numbers = block.text.split() if block.text[:1].isdecimal() else []
                if block is not sample and 0 < len(numbers) - lines < 3 and _counts_up(numbers):
                    block.text, block.runs, block.language = "", [], None


class _Edge(Enum):
    START = auto()
    END = auto()


def _pieces(root: LexborNode, visibility: Visibility) -> Iterator[str | _Edge]:
    """Text in order, with the edges of the elements that each hold a line."""
    stack: list[tuple[LexborNode | None, bool]] = []
    node = root.first_child
    while node is not None or stack:
        if node is None:
            node, was_line = stack.pop()
            if was_line:
                yield _Edge.END
            continue
        current, node = node, node.next
        if (text := current.text_content) is not None:
            if not (text.isspace() and _is_between_cells(current)):
                yield text
        elif (tag := current.tag) == "br":
            yield "\n"
        elif tag not in _CONTROL_TAGS:
            attributes = current.attributes
            if (attributes or tag == "td") and _is_decoration(current, attributes, visibility):
                continue
            if is_line := tag in _LINE_TAGS or _is_line_span(attributes):
                yield _Edge.START
                if current.first_child is None and tag != "span":
                    yield "\n"
            stack.append((node, is_line))
            node = current.first_child


def _is_between_cells(text: LexborNode) -> bool:
    parent = text.parent
    return parent is not None and parent.tag in ("table", "tbody", "tr", "ol")


def _is_line_span(attributes: Attributes) -> bool:
    classes = attributes.get("class") or ""
    return "line" in classes and _LINE.search(classes) is not None


def _is_decoration(node: LexborNode, attributes: Attributes, visibility: Visibility) -> bool:
    classes, style = attributes.get("class") or "", attributes.get("style") or ""
    if "user-select" in style or _names_gutter(classes[:MAX_CLASS_LENGTH]):
        return _NUMBERS.fullmatch(node.text()) is not None and not node.text().isspace()
    if node.tag == "td" and node.next is not None and _counts_up(node.text(separator=" ").split()):
        return True
    if "copy" in classes or "toolbar" in classes:
        return _COPY.search(classes) is not None and node.tag != "code" and len(node.text()) < 30
    suspect = style or "hidden" in attributes or not visibility.classes.isdisjoint(classes.split())
    return bool(suspect) and visibility.hides(node, attributes, classes.split())


@lru_cache(maxsize=256)
def _names_gutter(classes: str) -> bool:
    return "select-none" in classes or _GUTTER.search(classes) is not None


def _counts_up(words: list[str]) -> bool:
    if not words or not all(word.isdecimal() and len(word) < 7 for word in words):
        return False
    return all(int(b) == int(a) + 1 for a, b in pairwise(words))


def language_of(root: LexborNode) -> str:
    """The language named on a sample, inside it or just around it, or the empty string."""
    candidates = [*root.css("code, pre")[:4][::-1], root]
    for _ in range(3):
        if (parent := candidates[-1].parent) and parent.is_element_node and parent.tag != "body":
            candidates.append(parent)
    for node in candidates:
        attributes = node.attributes
        name = (
            attributes.get("data-language")
            or attributes.get("data-lang")
            or attributes.get("data-code-language")
            or attributes.get("data-tagsearch-lang")
            or attributes.get("language")
            or (attributes.get("lang") if node.tag == "pre" else None)
        )
        if not name and (classes := attributes.get("class")):
            found = _LANGUAGE.search(classes)
            name = found[1] if found else min(_COMMON_LANGUAGES & set(classes.split()), default="")
        if name and _LANGUAGE_NAME.fullmatch(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""
