"""Cut what is visible on a page into blocks, in one walk without recursion."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.code import (
    CODE_CLASSES,
    drop_gutters,
    is_numbered_listing,
    language_of,
    read_code,
)
from webseam.extract._dom.furniture import (
    FURNITURE_CLASSES,
    is_furniture,
    remove_furniture,
)
from webseam.extract._dom.layout import HEADINGS, Attributes, Block, Box, Layout, Run, Style
from webseam.extract._dom.math import MATH_CLASSES, MATH_TAGS, read_formula
from webseam.extract._dom.tables import data_tables
from webseam.extract._text import one_line
from webseam.extract._visibility.hidden import Visibility, previous_element

_BOXES = HEADINGS | {
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup",
    "hr", "legend", "li", "main", "menu", "nav", "ol", "p", "search", "section", "summary",
    "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_INLINES = {
    **dict.fromkeys(("a", "span", "label", "small", "time", "font", "abbr", "u"), Style.PLAIN),
    **dict.fromkeys(("ins", "mark", "q", "cite", "bdi", "bdo", "big", "data"), Style.PLAIN),
    **dict.fromkeys(("picture", "ruby", "nobr", "wbr", "acronym", "slot"), Style.PLAIN),
    **dict.fromkeys(("em", "i", "dfn", "var"), Style.EMPHASIS),
    **dict.fromkeys(("strong", "b"), Style.STRONG),
    **dict.fromkeys(("del", "s", "strike"), Style.STRUCK),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Style.CODE),
    "sub": Style.SUBSCRIPT,
    "sup": Style.SUPERSCRIPT,
}
_IGNORED = frozenset({
    "-comment", "audio", "canvas", "datalist", "embed", "iframe", "link", "map", "meta",
    "noembed", "noframes", "object", "rp", "rt", "select", "source", "svg", "textarea", "title",
    "video", "col", "colgroup", "style",
})  # fmt: skip
_READ_WHEN_EMPTY = frozenset({"img", "amp-img", "br", "input", "template", "td", "th"})
_TAGS_BY_ROLE: dict[str | None, str] = {
    "table": "table", "row": "tr", "cell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip
_PROSE = HEADINGS | {"p", "dt"}
_STRUCK_CLASSES = frozenset(
    {"line-through", "strike", "strikethrough", "a-text-strike", "old-price", "was-price"}
)
_ACCEPTED_CLASSES = frozenset({"accepted-answer", "answer-accepted", "is-accepted", "accepted"})
_POSTS = frozenset({"div", "article", "li", "section"})
_FORMER = re.compile(r"(?<![a-z])(?:old|was|rrp|msrp|compare|original|previous|non-sale)(?![a-z])")
_TELLING_CLASSES = (
    CODE_CLASSES | FURNITURE_CLASSES | MATH_CLASSES | _STRUCK_CLASSES | _ACCEPTED_CLASSES
)
_AMOUNT = re.compile(r"\d[\d.,]*")
_PERMALINK = re.compile(r"[\s¶#§🔗⚓\u200b\ue000-\uf8ff]*")
_PREFORMATTED = re.compile(r"white-space\s*:\s*pre\s*(?:;|$)")
_BREAK: Run = ("\n", Style.BREAK, None)
_MAX_INLINE_NAMES = 64


def walk(tree: LexborHTMLParser, *, furniture: bool = True) -> Layout:
    """Read the body, with or without what is plainly the site's furniture.

    This removes scripts and styles from the tree, so read the metadata first.
    """
    sheets = tree.tags("style")
    visibility = Visibility(tree, sheets)
    for node in (*sheets, *tree.tags("script")):
        if not (node.attrs.get("type") or "").startswith("math/tex"):
            node.decompose(recursive=False)
    if not furniture:
        remove_furniture(tree)
    return _Walk(visibility, furniture).run(tree.body)


class _Walk:
    def __init__(self, visibility: Visibility, furniture: bool) -> None:
        self._visibility = visibility
        self._furniture = furniture
        self._notable_classes = visibility.classes | _TELLING_CLASSES
        self._box = Box("body", {}, None, 0, 0, 0)
        self._boxes = [self._box]
        self._blocks: list[Block] = []
        self._style = Style.PLAIN
        self._link: str | None = None
        # The block being read.
        self._runs: list[Run] = []
        self._images: list[Attributes] = []
        self._inlines = ""
        self._linked = 0

    def run(self, body: LexborNode | None) -> Layout:
        # For each open element: the element, and the state to return to after it.
        stack: list[tuple[LexborNode, Box, int, str | None]] = []
        node = body.first_child if body else None
        closed = touching = False  # Whether an element just ended, and another began there.
        while True:
            if node is None:
                if not stack:
                    break
                node, box, self._style, self._link = stack.pop()
                if box is not self._box:
                    self._end_box(box)
                closed = True
            elif (text := node.text_content) is None:
                stack.append((node, self._box, self._style, self._link))
                touching |= closed
                node = self._enter(node)
                continue
            elif self._runs or not text.isspace():
                self._add_text(text, touching)
                closed = touching = False
            node = node.next
        self._end_box(self._box)
        drop_gutters(self._blocks)
        return Layout(self._boxes, self._blocks, data_tables(self._boxes, self._blocks))

    def _enter(self, node: LexborNode) -> LexborNode | None:
        """Open an element, and return the first child to visit."""
        tag = node.tag or ""
        child = node.first_child
        is_void = child is None and tag not in _READ_WHEN_EMPTY
        if tag in _IGNORED or (is_void and not (self._runs and tag in _BOXES)):
            return None
        if attributes := node.attributes:
            classes = attributes.get("class")
            is_notable = (
                (classes and not self._notable_classes.isdisjoint(classes.split()))
                or "style" in attributes
                or "role" in attributes
                or "hidden" in attributes
                or ("id" in attributes and attributes["id"] in self._visibility.ids)
            )
            if is_notable:
                if self._take(node, tag, attributes):
                    return None
                tag = _TAGS_BY_ROLE.get(attributes.get("role"), tag)
        if tag in _BOXES and (tag != "table" or not is_numbered_listing(node)):
            self._start_box(tag, attributes)
            return child
        if tag in _INLINES:
            return child if self._enter_inline(node, tag, attributes) else None
        return self._enter_special(node, tag, attributes)

    def _enter_inline(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        """False if nothing is left to read."""
        if tag == "a":
            self._link = link = attributes.get("href")
            if link and "#" in link and _is_permalink(node, attributes):
                return False
        elif _INLINES[tag] > self._style:
            if tag == "code" and not self._runs and _is_sample(node):
                self._add_code(node, attributes)
                return False
            self._style = _INLINES[tag]
        classes = attributes.get("class") or ""
        if "price" in classes and _FORMER.search(classes) and _is_one_amount(node):
            self._style = max(self._style, Style.STRUCK)
        if len(self._inlines) < _MAX_INLINE_NAMES:
            self._inlines += f" <{tag} {classes}"
        return True

    def _enter_special(
        self, node: LexborNode, tag: str, attributes: Attributes
    ) -> LexborNode | None:
        if tag in ("img", "amp-img"):
            self._add_image(node, attributes)
        elif tag == "br":
            self._add_break()
        elif tag in ("pre", "table", "xmp", "listing"):
            self._add_code(node, attributes)
        elif tag == "input":
            if attributes.get("type") == "checkbox" and "disabled" in attributes:
                self._add_text("☑ " if "checked" in attributes else "☐ ", touching=False)
        elif tag == "dialog" and "open" not in attributes:
            return None
        elif tag == "template":
            return self._visibility.template_content(node, attributes)
        elif tag in MATH_TAGS and (formula := read_formula(node)) is not None:
            self._runs += formula
        elif tag != "noscript" or not self._visibility.hides_fallback(node):
            # Buttons and custom elements stand alone, unless they are part of a sentence.
            if not self._runs and self._box.tag not in _PROSE:
                self._start_box(tag, attributes)
            elif tag == "button" and "copy" in f"{attributes} {node.text()}".lower():
                return None
            return node.first_child
        return None

    def _take(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        """Deal with what classes and styles say. True if nothing is left to read."""
        classes = (attributes.get("class") or "").split()
        style = attributes.get("style") or ""
        if not self._furniture and is_furniture(node, attributes, classes):
            return True
        if self._visibility.hides(node, attributes, classes):
            return True
        if not MATH_CLASSES.isdisjoint(classes) and (formula := read_formula(node)) is not None:
            self._runs += formula
            return True
        if not CODE_CLASSES.isdisjoint(classes) or (tag == "div" and _is_set_as_code(style)):
            self._add_code(node, attributes)
            return True
        if tag in _POSTS and not _ACCEPTED_CLASSES.isdisjoint(classes):
            self._mark_accepted(node)
        if "line-through" in style or not _STRUCK_CLASSES.isdisjoint(classes):
            self._style = max(self._style, Style.STRUCK)
        return False

    def _mark_accepted(self, answer: LexborNode) -> None:
        """Say in words what the page shows with a tick or a colour."""
        if not self._runs and "accepted" not in answer.text().lower():
            self._add_text("(Accepted answer)", touching=False)
            self._inlines = " <span accepted"

    def _add_text(self, text: str, touching: bool) -> None:
        runs, link = self._runs, self._link
        if touching and runs and self._style < Style.SUBSCRIPT and self._needs_gap(text):
            runs.append((" ", Style.PLAIN, link if runs[-1][2] else None))
        if link is not None:
            self._linked += len(text.strip())
        runs.append((text, self._style, link))

    def _needs_gap(self, after: str) -> bool:
        """Whether touching elements are a label and its value, which CSS would have parted."""
        before = self._runs[-1][0]
        if len(before) < 2 or not after or before[-1] in "([/.-_@#" or before[-1].isspace():
            return False
        if not (after[0].isalnum() or after[0] in "$€£¥"):
            return False
        return self._box.tag not in _PROSE or not (after[0].islower() or after[0] > "\u2e7f")

    def _add_break(self) -> None:
        runs = self._runs
        while runs and runs[-1] is not _BREAK and runs[-1][0].isspace():
            runs.pop()
        if runs and runs[-1] is _BREAK:
            self._end_block()
        elif runs:
            runs.append(_BREAK)

    def _add_image(self, node: LexborNode, attributes: Attributes) -> None:
        before = previous_element(node)
        if before is not None and before.tag == "source":
            offered = before.attrs.get("srcset") or before.attrs.get("data-srcset")
            attributes = {"srcset": offered, **attributes}
        self._images.append(attributes)
        self._runs.append(("", Style.IMAGE, self._link))

    def _add_code(self, node: LexborNode, attributes: Attributes) -> None:
        self._start_box("pre", attributes)
        if code := read_code(node, self._visibility):
            runs: list[Run] = [(code, Style.CODE, None)]
            self._blocks.append(Block(self._box, code, runs, [], "", 0, language_of(node)))

    def _start_box(self, tag: str, attributes: Attributes) -> None:
        if self._runs:
            self._end_block()
        parent = self._box
        self._box = Box(
            tag, attributes, parent, len(self._boxes), parent.depth + 1, len(self._blocks)
        )
        self._boxes.append(self._box)

    def _end_box(self, parent: Box) -> None:
        if self._runs:
            self._end_block()
        self._inlines = ""
        self._box.end = len(self._blocks)
        self._box = parent

    def _end_block(self) -> None:
        runs, images, inlines = self._runs, self._images, self._inlines[:_MAX_INLINE_NAMES]
        text = one_line(runs[0][0] if len(runs) == 1 else "".join([run[0] for run in runs]))
        if text or images:
            self._blocks.append(Block(self._box, text, runs, images, inlines, self._linked))
        self._runs, self._images, self._inlines, self._linked = [], [], "", 0


def _is_permalink(link: LexborNode, attributes: Attributes) -> bool:
    if "headerlink" in (attributes.get("class") or ""):
        return True
    child = link.first_child
    text = child.text_content if child is not None and child.next is None else None
    return text is not None and _PERMALINK.fullmatch(text) is not None


def _is_sample(code: LexborNode) -> bool:
    """Whether a `code` outside any `pre` is nevertheless a block of several lines."""
    if (code.next is not None and not code.next.is_empty_text_node) or code.css_first("pre"):
        return False
    return code.text().strip().count("\n") > 0 or code.css_first("br, div") is not None


def _is_one_amount(node: LexborNode) -> bool:
    """A wrapper named for the former price may hold the current one too."""
    return len(_AMOUNT.findall(node.text())) == 1


def _is_set_as_code(style: str) -> bool:
    return "monospace" in style and _PREFORMATTED.search(style) is not None
