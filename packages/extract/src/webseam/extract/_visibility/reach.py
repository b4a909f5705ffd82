"""Tell hidden content that a person can reach, or is about to be shown, from the rest.

Scripts are not run, so this goes by how tabs, accordions, slides and loading pages are written.
"""

import re
from functools import cached_property, lru_cache
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.layout import names
from webseam.extract._patterns import lazy_pattern

MAX_WRAPPERS = 8
MAX_WAITING_LENGTH = 300  # The text of a page whose content has yet to be moved into place.
MAX_NOTICE_LENGTH = 400
LEAST_WRAPPER_LENGTH = 100
LEAST_WRAPPER_SHARE = 1 / 6
LEAST_WRAPPER_ELEMENTS = 20
AMPLE_FALLBACK_LENGTH = 1_000

_PANEL_NAME = lazy_pattern(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(?:pan|content|item|body)|tabbed|accordi|collaps|expand|faq"
    r"|answer|spoiler|toggle|disclos|(?:read|show|see|view)[-_]?more|more[-_]?(?:text|content)"
    r"|truncat|full[-_]?(?:text|desc|content)|slide|carousel|swiper|slick|owl-|anim|fade|reveal"
    r"|-invisible|code-?group"
)
_PANEL_ATTRIBUTES = frozenset({
    "data-state", "data-tab", "data-tab-content", "data-w-id", "data-aos", "x-show", "v-show",
    "x-cloak", "v-cloak", "ng-cloak", "data-framer-appear-id",
})  # fmt: skip
_NEVER_PANELS = frozenset({"a", "button", "form", "input", "label"})
_NEVER_WRAPPERS = frozenset({"p", "span", "h1", "a", "li", "ul", "nav"})
_SWITCH_TAGS = frozenset({"h2", "h3", "h4", "h5", "dt", "button"})
_CONTROLS = (
    "aria-controls", "data-target", "data-bs-target", "data-tab", "popovertarget", "commandfor",
    "interestfor",
)  # fmt: skip
_SCRIPT_NOTICE = lazy_pattern(r"javascript|\b(?:enable js|your browser|scripting)\b", re.I)


class Reach:
    """Judges which of one page's hidden elements a person can reach."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._wrappers: set[int] = set()

    def can_be_revealed(self, element: LexborNode) -> bool:
        """Whether an element is a tab, a slide, the rest of a clipped story or their like."""
        if element.tag in _NEVER_PANELS:
            return False
        attributes = element.attributes
        return bool(
            attributes.get("hidden") == "until-found"
            or not _PANEL_ATTRIBUTES.isdisjoint(attributes)
            or _names_a_panel(names(attributes))
            or _follows_its_switch(element)
            or _is_section_of_a_panel(element)
            or self.is_opened(element)
            or self.wraps_the_page(element)
        )

    def is_opened(self, element: LexborNode) -> bool:
        """Whether some button or link opens the element."""
        return bool(element.id) and element.id in self._controlled

    def wraps_the_page(self, element: LexborNode) -> bool:
        """Whether an element holds the page, which some sites hide until their script has run."""
        if element.mem_id in self._wrappers:
            return True
        if len(self._wrappers) == MAX_WRAPPERS or element.tag in _NEVER_WRAPPERS:
            return False
        length = _length(element)
        if length < LEAST_WRAPPER_LENGTH or length < LEAST_WRAPPER_SHARE * self._page_length:
            return False
        headlines = self._tree.tags("h1")
        is_wrapper = (
            length > 0.9 * self._page_length
            or self._is_awaited(element, length)
            or (bool(headlines) and len(element.css("h1")) == len(headlines))
            or len(element.css("p, h2, h3, img, a")) >= LEAST_WRAPPER_ELEMENTS
        )
        if is_wrapper:
            self._wrappers.add(element.mem_id)
        return is_wrapper

    def is_fallback_wanted(self, noscript: LexborNode) -> bool:
        """Whether a `noscript` stands in for an image or for much of the page."""
        text = " ".join(noscript.text().split())
        if len(text) < MAX_NOTICE_LENGTH and _SCRIPT_NOTICE.search(text):
            return False
        return not text or len(text) >= min(AMPLE_FALLBACK_LENGTH, self._page_length / 4)

    def is_page_in_waiting(self, template: LexborNode, content: LexborNode) -> bool:
        """Whether a template holds finished content that outweighs an all but empty page."""
        if not template.id or not content.first_child or self._page_length >= MAX_WAITING_LENGTH:
            return False
        return _length(content) > self._page_length and "{{" not in content.text()

    def _is_awaited(self, element: LexborNode, length: int) -> bool:
        """Whether the page is all but empty without an element that a script calls by its id."""
        if not element.id or self._page_length - length > min(length, MAX_WAITING_LENGTH):
            return False
        return self._tree.raw_html.count(element.id.encode()) > 1

    @cached_property
    def _controlled(self) -> set[str]:
        query = ", ".join(f"[{name}]" for name in _CONTROLS)
        targets = [link.attrs["href"] for link in self._tree.css('a[href^="#"]')]
        for control in self._tree.css(query):
            targets += map(control.attributes.get, _CONTROLS)
        return set(" ".join(filter(None, targets)).replace("#", " ").split())

    @cached_property
    def _page_length(self) -> int:
        return _length(self._tree.body) if self._tree.body else 0


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


@lru_cache(maxsize=256)
def _names_a_panel(written: str) -> bool:
    return _PANEL_NAME.search(written.lower()) is not None


def _follows_its_switch(element: LexborNode) -> bool:
    before = _nearest_element(element, "prev")
    if before is None:
        return False
    inner = _first_element(before) if before.tag in _SWITCH_TAGS else None
    switches = filter(None, (before, inner))  # A heading often wraps its button.
    is_marked = any("aria-expanded" in node.attrs or "onclick" in node.attrs for node in switches)
    return is_marked or _is_one_of_several_questions(before)


def _is_one_of_several_questions(line: LexborNode) -> bool:
    """Whether a line asks something, as does the one that opens the box before or after its own."""
    box, classes = line.parent, line.attrs.get("class")
    neighbours = (_nearest_element(box, "prev"), _nearest_element(box, "next")) if box else ()
    openings = (_first_element(other) for other in neighbours if other)
    alike = [other for other in openings if other and other.attrs.get("class") == classes]
    return bool(alike) and _asks(line) and any(map(_asks, alike))


def _asks(line: LexborNode) -> bool:
    return line.text(strip=True).endswith(("?", "？", "؟"))


def _is_section_of_a_panel(element: LexborNode) -> bool:
    """Whether an element's parent is a panel. A paragraph counts only if a heading opens it."""
    if element.tag in ("p", "span"):
        before = _nearest_element(element, "prev")
        if before is None or before.tag not in _SWITCH_TAGS:
            return False
    parent = element.parent
    if parent is None or not parent.is_element_node:
        return False
    return _names_a_panel(names(parent.attributes))


def _first_element(parent: LexborNode) -> LexborNode | None:
    return next((node for node in parent.iter() if node.is_element_node), None)


def _nearest_element(node: LexborNode, side: Literal["prev", "next"]) -> LexborNode | None:
    """The nearest sibling on one side that is an element, and neither a sheet nor a script."""
    sibling: LexborNode | None = getattr(node, side)
    while sibling is not None and sibling.tag in ("-text", "-comment", "style", "script"):
        sibling = getattr(sibling, side)
    return sibling
