"""Cut what is visible on a page into blocks, in one pass over the tree.

The walk keeps its own stack, so a page may nest to any depth. It calls itself only to read an
element in another mode (on one line, or with its line feeds kept), and never twice for one mode.

Every element pays for `_enter`, so that tests the common cases first, and looks closely only at
an element whose class, style or role may change how it is read.
"""

import re
import sys
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom import code, embeds, fields, icons, math, phrasing, white_space
from webseam.extract._dom.builder import MAX_INLINE_NAMES, Builder, LayoutFull
from webseam.extract._dom.furniture import FURNITURE_CLASSES, is_furniture, remove_furniture
from webseam.extract._dom.layout import CELLS, HEADINGS, Attributes, Box, Classes, Layout, Style
from webseam.extract._dom.page import Page
from webseam.extract._dom.tables import data_tables
from webseam.extract._dom.widths import WIDTH_CLASSES, WidthCopies
from webseam.extract._visibility.hidden import (
    HIDING_CLASSES,
    HIDING_TAGS,
    HiddenElements,
)
from webseam.extract._visibility.styles import take_styles

MAX_TABLE_BOXES = 100_000

_BOXES = HEADINGS | {
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup",
    "hr", "legend", "li", "main", "menu", "nav", "ol", "p", "search", "section", "summary",
    "tbody", "td", "tfoot", "th", "thead", "ul",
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
_SAMPLES = frozenset({"pre", "xmp", "listing"})
# Elements that are read whole, without a visit to their children.
_LEAVES: dict[str, Callable[[Builder, LexborNode, Attributes], None]] = {
    "br": lambda builder, node, attributes: builder.add_break(),
    "svg": icons.add_icon,
    **dict.fromkeys(("img", "amp-img"), embeds.add_image),
    **dict.fromkeys(embeds.EMBED_KINDS, embeds.add_embed),
    **dict.fromkeys(("input", "textarea"), fields.add_field),
}
_IGNORED = frozenset({
    "-comment", "canvas", "col", "colgroup", "datalist", "link", "map", "meta", "noembed",
    "noframes", "rp", "rt", "select", "source", "style", "template", "title",
})  # fmt: skip
_TAGS_BY_ROLE: dict[str | None, str] = {
    "table": "table", "row": "tr", "cell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip
_POSTS = frozenset({"div", "article", "li", "section"})
_ACCEPTED_CLASSES = frozenset({"accepted-answer", "answer-accepted", "is-accepted", "accepted"})
# A function's prototype, which some generators set as a table with a cell for each token.
_PROTOTYPE_CLASSES = frozenset({"memproto", "funcprototype-table"})
_TELLING_CLASSES = frozenset().union(
    FURNITURE_CLASSES,
    HIDING_CLASSES,
    code.CODE_CLASSES,
    icons.ICON_FONT_CLASSES,
    icons.RATING_CLASSES,
    math.MATH_CLASSES,
    phrasing.INLINE_CLASSES,
    phrasing.STRUCK_CLASSES,
    phrasing.TOOLTIP_CLASSES,
    _ACCEPTED_CLASSES,
    _PROTOTYPE_CLASSES,
    WIDTH_CLASSES,
)
_TELLING_STYLE = re.compile(r"white-space|line-through|inline")


def walk(page: Page, *, furniture: bool = True) -> Layout:
    """Read the body, with or without what is plainly the site's furniture.

    This removes parts of the tree, so read the metadata and links first.
    """
    styles = take_styles(page)
    line_classes = white_space.classes_that_keep_lines(css for css, _ in styles.sheets)
    if not furniture:
        remove_furniture(page)
    return _Walk(HiddenElements(page, styles), line_classes, furniture).layout(page.tree)


class _TellingClasses(dict[str | None, Classes]):
    """The classes that matter in each `class` attribute. A page uses the same few over and over."""

    def __init__(self, of_the_page: frozenset[str]) -> None:
        self._all = _TELLING_CLASSES | of_the_page

    def __missing__(self, written: str | None) -> Classes:
        found = self[written] = self._all.intersection((written or "").split())
        return found


class _Walk:
    def __init__(
        self, hidden: HiddenElements, line_classes: frozenset[str], furniture: bool
    ) -> None:
        self._hidden = hidden
        self._line_classes = line_classes
        self._keeps_furniture = furniture
        self._copies = WidthCopies(hidden.at_some_widths)
        self._telling = _TellingClasses(line_classes | hidden.at_some_widths)
        self._builder = Builder()
        self._on_one_line = False
        self._keeps_lines = False
        self._notice: str | None = None

    def layout(self, tree: LexborHTMLParser) -> Layout:
        builder = self._builder
        try:
            if tree.body is not None and tree.body.tag == "body":
                self._read_children(tree.body)
            else:
                embeds.add_frames(builder, tree.tags("frame"))
        except LayoutFull as full:
            self._notice = str(full)
        builder.finish()
        boxes, blocks = builder.boxes, builder.blocks
        code.drop_gutters(blocks)
        fields.join_tick_marks(blocks, builder.tick_marks)
        tables, long_tables = data_tables(boxes, blocks)
        return Layout(boxes, blocks, tables, long_tables, builder.targets, self._notice)

    def _read_children(self, parent: LexborNode) -> None:
        builder, enter = self._builder, self._enter
        add_text = builder.add_lines if self._keeps_lines else builder.add_text
        # For each open element: the element, and the state to return to after it.
        stack: list[tuple[LexborNode, Box, int, str | None]] = []
        node = parent.first_child
        just_closed = False
        touching = None  # An element that began right where another ended.
        while True:
            while node is not None:
                text = node.text_content
                if text is None:
                    if just_closed:
                        touching, just_closed = node, False
                    stack.append((node, builder.box, builder.style, builder.link))
                    node = enter(node)
                    continue
                if builder.runs:
                    if touching is not None and not text[:1].isspace():
                        self._part_fields(touching, text)
                    add_text(text)
                elif not text.isspace():
                    add_text(text)
                touching, just_closed = None, False
                node = node.next
            if not stack:
                return
            node, box, builder.style, builder.link = stack.pop()
            if box is not builder.box:
                builder.close_box(box)
            node, just_closed = node.next, True

    def _enter(self, node: LexborNode) -> LexborNode | None:
        """Open an element, and return its first child if the children are still to be read."""
        tag = sys.intern(node.tag or "")  # Boxes share it, and each later stage looks it up.
        if tag in _IGNORED:
            return None
        attributes = node.attributes
        telling = self._telling[attributes.get("class")]
        may_be_hidden = (
            (telling and not HIDING_CLASSES.isdisjoint(telling))
            or node.mem_id in self._hidden.by_styles
            or "hidden" in attributes
            or "popover" in attributes
            or tag in HIDING_TAGS
        )
        if may_be_hidden and node in self._hidden:
            self._pass_over(node, tag, attributes)
            return None
        child = node.first_child
        if child is None and tag not in _LEAVES:
            self._add_empty(node, tag, attributes)
            return None
        is_styled = "style" in attributes and _TELLING_STYLE.search(attributes["style"] or "")
        if telling or is_styled or "role" in attributes:
            if self._read_by_names(node, tag, attributes, telling):
                return None
            tag = _TAGS_BY_ROLE.get(attributes.get("role"), tag)
        if tag in _BOXES and not self._on_one_line:
            self._builder.open_box(tag, attributes)
            return child
        if tag in _INLINES:
            return child if self._open_inline(node, tag, attributes) else None
        return child if self._open_special(node, tag, attributes) else None

    def _read_by_names(
        self, node: LexborNode, tag: str, attributes: Attributes, classes: Classes
    ) -> bool:
        """Act on an element's telling classes, style and role. True if that has dealt with it."""
        builder = self._builder
        style = attributes.get("style") or ""
        if not self._keeps_furniture and is_furniture(node, attributes, classes):
            return True
        if self._copies.is_second(node, classes) or icons.add_rating(builder, node, attributes):
            return True
        if self._read_tooltip(node, attributes, classes):
            return True
        if not math.MATH_CLASSES.isdisjoint(classes) and math.add_formula(builder, node):
            return True
        if code.is_named_sample(node, classes, style):
            code.add_sample(builder, node, self._hidden)
            return True
        if not icons.ICON_FONT_CLASSES.isdisjoint(classes):
            icons.add_icon(builder, node, attributes)
            return True
        if attributes.get("role") == "checkbox" and tag not in ("input", "li"):
            fields.add_tick_mark(builder, attributes)
        if tag in _POSTS and not _ACCEPTED_CLASSES.isdisjoint(classes):
            self._mark_accepted(node)
        if "line-through" in style or not phrasing.STRUCK_CLASSES.isdisjoint(classes):
            builder.style = max(builder.style, Style.STRUCK)
        return not self._on_one_line and self._read_in_mode(node, tag, attributes, classes)

    def _read_in_mode(
        self, node: LexborNode, tag: str, attributes: Attributes, classes: Classes
    ) -> bool:
        """Read an element on one line, or with its line feeds kept. False if it needs neither."""
        style = attributes.get("style") or ""
        if not _PROTOTYPE_CLASSES.isdisjoint(classes):
            self._builder.open_box("div", attributes)
            self._read_on_one_line(node)
            return True
        if tag == "div" and phrasing.is_set_inline(node, style, classes):
            self._read_on_one_line(node)
            return True
        is_in_table = attributes.get("role") in _TAGS_BY_ROLE
        holds_text = (tag in _BOXES or tag in _INLINES) and not is_in_table
        keeps_lines = white_space.keeps_lines(style) or not self._line_classes.isdisjoint(classes)
        if holds_text and keeps_lines and not self._keeps_lines:
            self._read_with_lines(node, tag, attributes)
            return True
        return False

    def _read_on_one_line(self, node: LexborNode) -> None:
        self._on_one_line = True
        self._read_children(node)
        self._on_one_line = False

    def _read_with_lines(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag in _BOXES:
            self._open_box(tag, attributes)
        elif not self._open_inline(node, tag, attributes):
            return
        self._keeps_lines = True
        self._read_children(node)
        self._keeps_lines = False

    def _pass_over(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        """A hidden element may still be an anchor, or the label of an icon."""
        if tag == "a" or node.first_child is None:
            self._builder.add_targets(tag, attributes)
        icons.add_hidden_label(self._builder, node, attributes)

    def _add_empty(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        builder = self._builder
        role = attributes.get("role")
        if tag in CELLS or _TAGS_BY_ROLE.get(role) in CELLS:
            self._open_box(_TAGS_BY_ROLE.get(role, tag), attributes)
        elif builder.runs and tag in _BOXES and not self._on_one_line:
            builder.end_block()
        if attributes:
            builder.add_targets(tag, attributes)
            if role == "checkbox":
                fields.add_tick_mark(builder, attributes)
            elif not icons.add_rating(builder, node, attributes):
                icons.add_if_drawn(builder, node, attributes)

    def _part_fields(self, second: LexborNode, text: str) -> None:
        builder = self._builder
        is_plain = builder.style < Style.SUBSCRIPT
        if is_plain and phrasing.needs_gap(builder.runs[-1][0], text, second, builder.box):
            builder.add_gap()

    def _mark_accepted(self, answer: LexborNode) -> None:
        """Say in words what the page shows with a tick or a colour."""
        if not self._builder.runs and "accepted" not in answer.text().lower():
            self._builder.add_text("(Accepted answer)")
            self._builder.inlines = " <span accepted"

    def _add_sidenote(self, node: LexborNode, name: str) -> bool:
        """Set a note apart from the sentence that it stands in. False if it is no such note."""
        return phrasing.is_sidenote(node, name) and self._add_in_parentheses(node)

    def _read_tooltip(self, node: LexborNode, attributes: Attributes, classes: Classes) -> bool:
        """Set a tooltip apart from its term. One that only a class names may be the term itself."""
        if "aria-label" in attributes or "title" in attributes:  # That is the tip, on its term.
            return False
        is_sure = attributes.get("role") == "tooltip"
        if not is_sure and phrasing.TOOLTIP_CLASSES.isdisjoint(classes):
            return False
        is_added = self._builder.box.tag not in HEADINGS and self._add_in_parentheses(node)
        return is_added or is_sure

    def _add_in_parentheses(self, node: LexborNode) -> bool:
        """Add an element to the line that has begun. False if none has."""
        builder = self._builder
        if not builder.runs or self._on_one_line:
            return False
        builder.open_parenthesis()
        self._read_on_one_line(node)
        builder.close_parenthesis()
        return True

    # Each of the following opens one kind of element. True means that its children are to be read.

    def _open_box(self, tag: str, attributes: Attributes) -> bool:
        if self._on_one_line:
            self._builder.add_targets(tag, attributes)
        else:
            self._builder.open_box(tag, attributes)
        return True

    def _open_inline(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        builder = self._builder
        if "id" in attributes or "name" in attributes:
            builder.add_targets(tag, attributes)
        if tag == "a":
            builder.link = link = attributes.get("href")
            if link and "#" in link and phrasing.is_permalink(node, attributes):
                return False
        elif _INLINES[tag] > builder.style:
            if tag == "code" and not builder.runs and code.is_bare_sample(node):
                code.add_sample(builder, node, self._hidden)
                return False
            builder.style = _INLINES[tag]
        classes = attributes.get("class") or ""
        if len(builder.inlines) < MAX_INLINE_NAMES:
            builder.inlines += f" <{tag} {classes}"
        if not classes:
            return True
        if "price" in classes and phrasing.is_former_price(node, classes):
            builder.style = max(builder.style, Style.STRUCK)
        return not ("note" in classes.lower() and self._add_sidenote(node, classes))

    def _open_special(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        builder = self._builder
        if tag in _LEAVES:
            _LEAVES[tag](builder, node, attributes)
            return False
        if tag in _SAMPLES or (tag == "table" and code.is_numbered_listing(node)):
            code.add_sample(builder, node, self._hidden)
            return False
        if tag == "tr":
            return self._open_row(attributes)
        if tag == "table" or tag in _BOXES:
            return self._open_box(tag, attributes)
        if tag in math.MATH_TAGS and math.add_formula(builder, node):
            return False
        return self._open_other(node, tag, attributes)

    def _open_other(self, node: LexborNode, tag: str, attributes: Attributes) -> bool:
        """Buttons and custom elements stand alone, unless they are part of a sentence."""
        builder = self._builder
        if not builder.runs and not phrasing.continues_sentence(node, builder.box):
            return self._open_box(tag, attributes)
        builder.add_targets(tag, attributes)
        if tag == "button":
            return not phrasing.is_copy_button(node, attributes)
        return not self._add_sidenote(node, tag)

    def _open_row(self, attributes: Attributes) -> bool:
        builder = self._builder
        if len(builder.boxes) - builder.box.index < MAX_TABLE_BOXES:
            return self._open_box("tr", attributes)
        self._notice = f"Only the first rows of a table were read: about {MAX_TABLE_BOXES:,} cells."
        return False
