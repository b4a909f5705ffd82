"""Recover a code sample exactly, and its language, from a highlighter's markup.

Highlighters mark lines with line feeds, with `br`, with an element for each line, or with several
of these at once. Each line of the source must come out as one line.
"""

import re
from functools import lru_cache
from itertools import pairwise

from selectolax.lexbor import LexborNode

from webseam.extract._dom.builder import Builder
from webseam.extract._dom.layout import Attributes, Block, Classes
from webseam.extract._dom.phrasing import MAX_WRAPPERS
from webseam.extract._dom.white_space import keeps_lines
from webseam.extract._visibility.hidden import HiddenElements
from webseam.text.invisible import visible

MAX_CLASS_LENGTH = 200
MAX_BUTTON_LENGTH = 30
MAX_NUMBER_LENGTH = 6

_DIAGRAMS = frozenset({"mermaid", "plantuml", "graphviz", "wavedrom", "nomnoml"})
# Highlighters and editors that use no `pre`, or one for each line.
_EDITORS = frozenset({
    "syntaxhighlighter", "CodeMirror-code", "cm-content", "view-lines", "ace_text-layer",
    "crayon-pre", "urvanov-syntax-highlighter-pre", "enlighter-raw", "w3-code",
})  # fmt: skip
CODE_CLASSES = _EDITORS | _DIAGRAMS | {"language-mermaid", "fragment"}

_GUTTER = re.compile(
    r"gutter|linenos?\b|line-?num(?:ber)?s?(?:-rows)?\b|blob-num|ln-numbers|-nums\b|select-none"
    r"|(?<![\w-])(?:lnt?|gl|lnr|line-no|line_number)(?![\w-])",
    re.I,
)
_LINE = re.compile(r"(?<![\w])line(?![\w-])")
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_GRID_TAGS = frozenset({"table", "tbody", "tr", "ol"})
_CONTROL_TAGS = frozenset({"button", "svg", "textarea", "select", "-comment"})
_COPY = re.compile(r"(?<![a-z])copy|toolbar")
_TOOLTIP = re.compile(r"\bttc\b")
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LANGUAGE_ATTRIBUTES = (
    "data-language", "data-lang", "data-code-language", "data-tagsearch-lang", "language",
)  # fmt: skip
_LANGUAGE_CLASS = re.compile(
    r"(?<![\w-])(?:(?:language|lang|highlight-source|highlight-text|highlight|src)-|brush:\s*)"
    r"([\w+#]{1,24})"
)
# Some highlighters give the language as a bare class.
_BARE_LANGUAGES = _DIAGRAMS | {
    "bash", "c", "cpp", "csharp", "css", "diff", "go", "haskell", "html", "ini", "java",
    "javascript", "js", "json", "julia", "kotlin", "lua", "perl", "php", "powershell", "python",
    "r", "ruby", "rust", "scala", "sh", "shell", "sql", "swift", "toml", "ts", "typescript", "xml",
    "yaml",
}  # fmt: skip
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,24}")
_NO_LANGUAGE = frozenset({"none", "default", "plaintext", "plain", "nohighlight", "undefined"})


def is_named_sample(node: LexborNode, classes: Classes, style: str) -> bool:
    """Whether its class or style makes an element other than `pre` a sample."""
    if "fragment" in classes:  # Doxygen's name for a sample, and a slide show's for anything.
        return node.css_first("div.line") is not None
    if not _EDITORS.isdisjoint(classes):
        return True
    if not CODE_CLASSES.isdisjoint(classes):  # A diagram, unless it has been drawn already.
        return node.css_first("svg, img") is None
    return node.tag == "div" and "monospace" in style and keeps_lines(style)


def is_bare_sample(code: LexborNode) -> bool:
    """Whether a `code` outside any `pre` is nevertheless a block of several lines."""
    if code.next is not None and not code.next.is_empty_text_node:
        return False
    child = code.first_child
    if child is not None and child.next is None and child.is_text_node:
        return "\n" in child.text().strip()
    has_lines = "\n" in code.text().strip() or code.css_first("br, div") is not None
    return has_lines and code.css_first("pre") is None


def is_numbered_listing(table: LexborNode) -> bool:
    """Whether a table only sets line numbers beside code."""
    cell: LexborNode | None = table
    for _ in ("section", "row", "cell"):
        cell = next(cell.iter(), None) if cell else None
    if cell is None or cell.tag != "td" or cell.next is None:
        return False
    classes = cell.attributes.get("class") or ""
    is_named = "data-line-number" in cell.attributes or _GUTTER.search(classes) is not None
    if not is_named and not any(child.tag in ("pre", "div", "code") for child in cell.iter()):
        return False
    if cell.css_first("table") or not _NUMBERS.fullmatch(cell.text()):
        return False
    if is_named:
        return "layout" not in classes and not table.css_first("h1, h2, p")
    return _holds_line_numbers(cell) and table.css_first("pre") is not None


def add_sample(builder: Builder, root: LexborNode, hidden: HiddenElements) -> None:
    sample, ids = _read_code(root, hidden)
    builder.end_block()
    for name in ids:
        builder.add_target(name)
    builder.add_code(sample, language_of(root), root.attributes)


def _read_code(root: LexborNode, hidden: HiddenElements) -> tuple[str, list[str]]:
    """The text of a sample without numbers or buttons, and the ids within it."""
    lines = _Lines()
    ids: list[str] = []
    stack: list[tuple[LexborNode, bool]] = []  # Each open element, and whether it is a line.
    node = root.first_child
    while True:
        if node is None:
            if not stack:
                return tidy(lines.text()), ids
            node, is_line = stack.pop()
            if is_line:
                lines.end()
        elif (text := node.text_content) is not None:
            if not (text.isspace() and (stack[-1][0] if stack else root).tag in _GRID_TAGS):
                lines.write(text)
        elif (tag := node.tag) == "br":
            lines.write("\n")
        elif tag not in _CONTROL_TAGS and node not in hidden:
            attributes = node.attributes
            if name := attributes.get("id") or attributes.get("name"):
                ids.append(name)
            may_decorate, is_line = _read_class(attributes.get("class") or "")
            may_decorate = may_decorate or tag == "td" or "style" in attributes
            if not (may_decorate and _is_decoration(node, attributes)):
                if is_line := is_line or tag in _LINE_TAGS:
                    lines.start(is_blank=node.first_child is None and tag != "span")
                stack.append((node, is_line))
                node = node.first_child
                continue
        node = node.next


def tidy(code: str) -> str:
    return visible(code.replace("\xa0", " ")).rstrip().lstrip("\n")


class _Lines:
    """Text in which an element that is a line starts and ends on a line of its own."""

    def __init__(self) -> None:
        self._pieces = ["\n"]
        self._just_ended = False  # Whether the last line feed was added by `end`.

    def write(self, text: str) -> None:
        if self._just_ended:  # Some highlighters both wrap a line and follow it with a line feed.
            text = text.removeprefix("\n")
            self._just_ended = False
        if text:
            self._pieces.append(text)

    def start(self, *, is_blank: bool) -> None:
        self.end()
        self._just_ended = False
        if is_blank:
            self.write("\n")

    def end(self) -> None:
        if not self._pieces[-1].endswith("\n"):
            self._pieces.append("\n")
            self._just_ended = True

    def text(self) -> str:
        return "".join(self._pieces)


def drop_gutters(blocks: list[Block]) -> None:
    """Empty each block that only numbers the lines of the sample beside it."""
    for index, sample in enumerate(blocks):
        if sample.language is None or "\n" not in sample.text:
            continue
        lines = sample.text.count("\n") + 1
        for block in blocks[max(0, index - 1) : index + 2]:
            numbers = block.text.split() if block.text[:1].isdecimal() else []
            if block is not sample and len(numbers) in (lines, lines + 1) and _counts_up(numbers):
                block.text, block.runs, block.language = "", [], None


def _read_class(classes: str) -> tuple[bool, bool]:
    """Whether a class attribute may name something that is not code, and whether a line."""
    return _read_short_class(classes[:MAX_CLASS_LENGTH])


@lru_cache(maxsize=256)
def _read_short_class(classes: str) -> tuple[bool, bool]:
    may_decorate = any(pattern.search(classes) for pattern in (_GUTTER, _COPY, _TOOLTIP))
    return may_decorate, _LINE.search(classes) is not None


def _is_decoration(node: LexborNode, attributes: Attributes) -> bool:
    """Whether it is a line number, a button or a tooltip."""
    classes = attributes.get("class") or ""
    if "user-select" in (attributes.get("style") or "") or _GUTTER.search(classes):
        text = node.text()
        return _NUMBERS.fullmatch(text) is not None and not text.isspace()
    if node.tag == "td" and node.next is not None and _holds_line_numbers(node):
        return True
    if _COPY.search(classes):
        return node.tag != "code" and len(node.text()) < MAX_BUTTON_LENGTH
    return _TOOLTIP.search(classes) is not None


def _holds_line_numbers(cell: LexborNode) -> bool:
    return _counts_up(cell.text(separator=" ").split())


def _counts_up(words: list[str]) -> bool:
    if not words or not all(word.isdecimal() and len(word) <= MAX_NUMBER_LENGTH for word in words):
        return False
    return all(int(b) == int(a) + 1 for a, b in pairwise(words))


def language_of(root: LexborNode) -> str:
    """The language named on a sample, inside it or just around it, or the empty string."""
    candidates = [*reversed(root.css("code, pre")[: MAX_WRAPPERS + 1]), root]
    for _ in range(MAX_WRAPPERS):
        parent = candidates[-1].parent
        if parent is not None and parent.is_element_node and parent.tag != "body":
            candidates.append(parent)
    for name in map(_stated_language, candidates):
        if _LANGUAGE_NAME.fullmatch(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""


def _stated_language(node: LexborNode) -> str:
    attributes = node.attributes
    names = (*_LANGUAGE_ATTRIBUTES, "lang") if node.tag == "pre" else _LANGUAGE_ATTRIBUTES
    if stated := next(filter(None, map(attributes.get, names)), None):
        return stated
    classes = attributes.get("class") or ""
    if found := _LANGUAGE_CLASS.search(classes):
        return found[1]
    return min(_BARE_LANGUAGES.intersection(classes.split()), default="")
