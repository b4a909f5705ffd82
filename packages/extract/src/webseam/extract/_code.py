"""Recover a code sample exactly, and its language, from a highlighter's markup."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selectolax.lexbor import LexborNode

from webseam.extract._hidden import Visibility
from webseam.extract._text import visible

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
    r"(?:(?<![\w-])(?:language|lang|highlight-source|highlight-text|highlight|src)-|brush:\s*"
    r"|sourceCode +(?!numberSource|sourceCode)|(?<![\w-])(?:hljs|syntaxhighlighter) +(?!lang))"
    r"([\w+#]{1,24})"
)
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
    return _counts_up(cell) and table.css_first("pre") is not None


def read_code(root: LexborNode, visibility: Visibility) -> str:
    """The text of a sample, a line for each line, without numbers or buttons."""
    text = ""
    pieces: list[str] = []
    for piece in _pieces(root, visibility):
        if piece is None:
            if text and not text.endswith("\n"):
                pieces.append(text := "\r\n")
        elif piece:
            # Some highlighters both wrap a line and end it with a line feed.
            pieces.append(piece.removeprefix("\n") if text == "\r\n" else piece)
            text = piece
    code = visible("".join(pieces).replace("\xa0", " "))
    return code.rstrip().lstrip("\n")


def _pieces(root: LexborNode, visibility: Visibility) -> Iterator[str | None]:
    """Text in order, with None wherever a line must have ended."""
    stack: list[tuple[LexborNode | None, bool]] = []
    node = root.first_child
    while node is not None or stack:
        if node is None:
            node, was_line = stack.pop()
            if was_line:
                yield None
            continue
        current, node = node, node.next
        if (text := current.text_content) is not None:
            if not (text.isspace() and _is_between_cells(current)):
                yield text
        elif (tag := current.tag) == "br":
            yield "\n"
        elif tag not in _CONTROL_TAGS and not _is_decoration(current, visibility):
            is_line = tag in _LINE_TAGS or _is_line_span(current)
            if is_line:
                yield None
                if current.first_child is None and tag != "span":
                    yield "\n"
            stack.append((node, is_line))
            node = current.first_child


def _is_between_cells(text: LexborNode) -> bool:
    parent = text.parent
    return parent is not None and parent.tag in ("table", "tbody", "tr", "ol")


def _is_line_span(node: LexborNode) -> bool:
    classes = node.attrs.get("class") or ""
    return "line" in classes and _LINE.search(classes) is not None


def _is_decoration(node: LexborNode, visibility: Visibility) -> bool:
    attributes = node.attributes
    classes, style = attributes.get("class") or "", attributes.get("style") or ""
    if _GUTTER.search(classes) or "user-select" in style or "select-none" in classes:
        return _NUMBERS.fullmatch(node.text()) is not None and not node.text().isspace()
    if node.tag == "td" and node.next is not None and _counts_up(node):
        return True
    if "copy" in classes or "toolbar" in classes:
        return _COPY.search(classes) is not None and node.tag != "code" and len(node.text()) < 30
    suspect = style or "hidden" in attributes or not visibility.classes.isdisjoint(classes.split())
    return bool(suspect) and visibility.hides(node, attributes)


def _counts_up(cell: LexborNode) -> bool:
    words = cell.text(separator=" ").split()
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
        if not name and (found := _LANGUAGE.search(attributes.get("class") or "")):
            name = found[1]
        if name and _LANGUAGE_NAME.fullmatch(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""
