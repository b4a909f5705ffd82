"""Decide what on a page a person cannot see.

- Losing visible text is worse than keeping hidden text, so every doubt is settled by keeping.
- What is one click away, or what a script is about to show, counts as visible.
- Hidden elements stay in the tree, since some hold a formula's source or an icon's label.
- Only the page's own styles are known. Linked sheets, scripts and layout are not.
"""

import math
import re
import time
from collections.abc import Callable, Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from webseam.extract._dom.page import Page
from webseam.extract._patterns import lazy_pattern
from webseam.extract._visibility import boxes, ink, shadow
from webseam.extract._visibility.css.cascade import Cascade
from webseam.extract._visibility.reach import Reach
from webseam.extract._visibility.styles import Styles, take_shadow_styles
from webseam.extract._visibility.suspects import (
    PICTURES,
    Clue,
    classes_hidden_at_times,
    find_suspects,
)

# Of CPU time. Real pages take about a millisecond; crafted rules could take hours.
MAX_SECONDS = 1.0
LEAST_SECTION_ELEMENTS = 8
MAX_DESCENDANTS_TRIED = 20

# Conventions of the common frameworks, whose sheets are linked and so out of reach.
_FOR_SCREEN_READERS = frozenset({
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only",
    "show-for-sr", "element-invisible", "u-visually-hidden", "is-sr-only",
})  # fmt: skip
_UNDISPLAYED = frozenset({"hidden", "hide"})
# No inline `display` undoes these: they are `!important`, or set another property.
_FIRMLY_HIDDEN = frozenset({"d-none", "is-hidden", "invisible"})
_DISPLAY = r"(?:block|flex|grid|inline|table|contents|visible)\b"
_WIDTH = r"\b(?:xs|sm|md|lg|x+l|small|medium|large|mobile|tablet|desktop)\b"
# As in `md:block`, `d-lg-flex` and `is-block-tablet`, but not `wp-block-group` or `price-table`.
_SHOWN_AT_SOME_WIDTH = lazy_pattern(
    rf"(?::|\bd-|{_WIDTH})\S{{0,30}}?\b{_DISPLAY}|-{_DISPLAY}(?:@|\S{{0,30}}?{_WIDTH})|not-sr"
)
_SHOWN_INLINE = lazy_pattern(rf"(?<![\w-])display\s*:\s*{_DISPLAY}", re.I)  # As scripts unfold it.

# Markup hides only an element with one of these, or with `hidden` or `popover`.
HIDING_TAGS = frozenset({"dialog", "noscript", "progress", "meter"})
HIDING_CLASSES = _FOR_SCREEN_READERS | _UNDISPLAYED | _FIRMLY_HIDDEN


class HiddenElements:
    """The elements of a page that are hidden with all that they hold. Ask with `in`.

    Styles are worked out at once, and `by_styles` has the `mem_id` of each element that they hide.
    `at_some_widths` are the classes that a media query undisplays.
    That changes the tree: unreadable text is deleted, and shadow roots take their place.
    """

    def __init__(self, page: Page, styles: Styles) -> None:
        tree = page.tree
        self.by_styles: set[int] = set()
        self.at_some_widths: frozenset[str] = frozenset()
        self._reach = Reach(tree)
        self._deadline = time.thread_time() + MAX_SECONDS
        if tree.root is not None:
            self._examine(tree.root, styles)
        templates = tree.tags("template") if page.by_tag["template"] else []  # Those that are left.
        for template in templates:  # The list grows with the templates within templates.
            content = next(iter(template.template_fragments()), None)
            is_shadow_root = "shadowrootmode" in template.attrs or "shadowroot" in template.attrs
            if content and (is_shadow_root or self._reach.is_page_in_waiting(template, content)):
                self._examine(content, take_shadow_styles(content))
                templates += content.css("template")
                if is_shadow_root:
                    shadow.fill_slots(template, content)
                shadow.unwrap(template, content)

    def __contains__(self, element: LexborNode) -> bool:
        return element.mem_id in self.by_styles or self._is_hidden_by_markup(element)

    def _examine(self, root: LexborNode, styles: Styles) -> None:
        """Judge a document or a shadow root, each of which has styles of its own."""
        if time.thread_time() < self._deadline:
            cascade = Cascade(root, styles)
            self._apply(root, cascade, self._deadline)
            self.at_some_widths |= classes_hidden_at_times(cascade.sheets)
        if time.thread_time() >= self._deadline:  # Crafted sheets must not shield inline styles.
            self._apply(root, Cascade(root, Styles([], 0, is_partial=True)), math.inf)
        for element in styles.emptied:
            element.decompose(recursive=False)

    def _apply(self, root: LexborNode, cascade: Cascade, deadline: float) -> None:
        unreadable: dict[int, LexborNode] = {}
        for elements, clues in find_suspects(root, cascade):
            for element in elements:
                if time.thread_time() >= deadline:
                    break
                if not (ways := self._ways_to_try(element, clues)):
                    continue
                if self._is_out_of_sight(cascade, element, ways):
                    self.by_styles.add(element.mem_id)
                else:
                    texts = self._unreadable_text(cascade, element, ways)
                    unreadable.update((text.mem_id, text) for text in texts)
            if time.thread_time() >= deadline:
                break
        for text in unreadable.values():  # Last, since selectors such as `:empty` would notice.
            text.decompose(recursive=False)

    def _ways_to_try(self, element: LexborNode, clues: frozenset[Clue]) -> frozenset[Clue]:
        """The clues that count. Scripts unveil pictures, custom elements and whole pages."""
        is_empty = element.first_child is None and element.tag not in PICTURES
        if is_empty or element.tag in ("html", "body") or element in self:
            return frozenset()
        if not element.text().strip():
            return clues & {Clue.UNDISPLAYED, Clue.OFF_SCREEN, Clue.CLIPPED}
        if "-" in (element.tag or "") or "slot" in element.attrs:
            return clues - {Clue.INVISIBLE, Clue.TRANSPARENT}
        return clues

    def _is_hidden_by_markup(self, element: LexborNode) -> bool:
        tag, attributes = element.tag, element.attributes
        if tag == "noscript":
            return not self._reach.is_fallback_wanted(element)
        if tag in HIDING_TAGS and not (tag == "dialog" and "open" in attributes):
            return True  # The text of a `progress` or `meter` is for browsers that draw no bar.
        if "popover" in attributes and not self._reach.is_opened(element):
            return True
        written = attributes.get("class") or ""
        classes = HIDING_CLASSES.intersection(written.split())
        if classes and _SHOWN_AT_SOME_WIDTH.search(written):
            classes = frozenset()
        if not _FOR_SCREEN_READERS.isdisjoint(classes):
            return True
        if not classes and "hidden" not in attributes:
            return False
        if _FIRMLY_HIDDEN.isdisjoint(classes) and _SHOWN_INLINE.search(
            attributes.get("style") or ""
        ):
            return False
        return not self._reach.can_be_revealed(element)

    def _is_out_of_sight(
        self, cascade: Cascade, element: LexborNode, clues: frozenset[Clue]
    ) -> bool:
        if Clue.CLIPPED in clues and boxes.is_clipped(cascade, element):
            return not self._reach.wraps_the_page(element)
        may_stay_clear = Clue.TRANSPARENT in clues and not _is_section(element)
        is_put_away = (
            (Clue.UNDISPLAYED in clues and boxes.is_undisplayed(cascade, element))
            or (Clue.FLATTENED in clues and boxes.is_flattened(cascade, element))
            or (Clue.OFF_SCREEN in clues and boxes.is_off_screen(cascade, element))
            or (
                Clue.INVISIBLE in clues
                and _stays_invisible(cascade, element)
                and not _has_visible_part(cascade, element)
            )
            or (may_stay_clear and boxes.is_transparent(cascade, element))
        )
        return is_put_away and not (
            self._reach.can_be_revealed(element) or boxes.unfolds(cascade, element)
        )

    def _unreadable_text(
        self, cascade: Cascade, element: LexborNode, clues: frozenset[Clue]
    ) -> Iterator[LexborNode]:
        if Clue.TINY in clues:
            yield from _text_where(ink.is_tiny, cascade, element)
        if Clue.COLOURLESS in clues:
            yield from _text_where(ink.is_colourless, cascade, element)
        is_invisible = Clue.INVISIBLE in clues and _stays_invisible(cascade, element)
        if is_invisible and not self._reach.can_be_revealed(element):
            yield from _text_where(ink.is_invisible, cascade, element)


def _stays_invisible(cascade: Cascade, element: LexborNode) -> bool:
    if not boxes.is_invisible(cascade, element):
        return False
    return not _is_section(element) or boxes.is_out_of_flow(cascade, element)


def _is_section(element: LexborNode) -> bool:
    """Whether veiling an element leaves such a hole that some script must be about to show it."""
    return len(list(islice(element.traverse(), LEAST_SECTION_ELEMENTS))) == LEAST_SECTION_ELEMENTS


def _has_visible_part(cascade: Cascade, element: LexborNode) -> bool:
    descendants = islice(element.traverse(), 1, MAX_DESCENDANTS_TRIED)
    elements = (node for node in descendants if node.is_element_node)
    return any(("visible",) in cascade.values(node, "visibility") for node in elements)


def _text_where(
    is_unreadable: Callable[[Cascade, LexborNode], bool], cascade: Cascade, element: LexborNode
) -> Iterator[LexborNode]:
    """The text of an element, down to each descendant that is readable again."""
    pending = [element]
    while pending:
        node = pending.pop()
        if node.is_text_node:
            if not node.is_empty_text_node:  # A space between readable children still parts them.
                yield node
        elif node.is_element_node and node.first_child and is_unreadable(cascade, node):
            pending += node.iter(include_text=True)
