"""Decide which elements a reader cannot see.

Text that is one click away (a tab, an accordion, the rest of a clipped story) or that a script
is about to move into place counts as visible.
"""

import re
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from webseam.extract._page import Attributes, names
from webseam.extract._stylesheet import Effect, Stylesheet, effect_of

MAX_QUERIES = 200
MAX_FRAMES = 8
SECTION_ELEMENTS = 8

# Conventions of the common frameworks, whose sheets are linked and so out of reach.
_READER_ONLY = frozenset({
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only",
    "show-for-sr", "element-invisible", "u-visually-hidden", "is-sr-only",
})  # fmt: skip
_UNDISPLAYED = frozenset({"hidden", "d-none", "is-hidden", "hide", "invisible"})
_RESPONSIVE = re.compile(r"[:-](?:block|flex|grid|inline|table|contents|visible)\b")

_REVEALED = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(?:pan|content|item|body)|tabbed|accordi|collaps|expand|faq"
    r"|answer|spoiler|toggle|disclos|(?:read|show|see|view)[-_]?more|more[-_]?(?:text|content)"
    r"|truncat|full[-_]?(?:text|desc|content)|slide|carousel|swiper|anim|fade|reveal|-invisible"
    r"|code-?group"
)
_REVEALING_ATTRIBUTES = frozenset({
    "data-state", "data-tab", "data-tab-content", "data-w-id", "data-aos", "x-show", "v-show",
    "x-cloak", "v-cloak", "data-framer-appear-id",
})  # fmt: skip
_NEVER_FRAMES = frozenset({"p", "span", "h1", "a", "li", "ul", "nav"})
_STREAMED = re.compile(r"[\w-]*S:[0-9a-f]+")
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href")
_NOTICE = re.compile(r"javascript|\bjs\b|browser", re.I)


class Visibility:
    """Judges the elements of one document."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._sheet = Stylesheet(
            "".join(s.text() for s in tree.tags("style") if _applies_on_screen(s))
        )
        self._matches: dict[str, set[int]] = {}
        self._effects: dict[str, Effect] = {}
        self._frames = 0
        subjects = self._sheet.rules
        self.classes = {s[1:] for s in subjects if s[0] == "."} | _READER_ONLY | _UNDISPLAYED
        self.ids = {s[1:] for s in subjects if s[0] == "#"}

    def hides(self, node: LexborNode, attributes: Attributes) -> bool:
        """Only an element with `style`, `hidden`, or one of `classes` or `ids` can be hidden."""
        classes = (attributes.get("class") or "").split()
        known = self.classes.intersection(classes)
        if known and _RESPONSIVE.search(" ".join(classes)):
            known -= _READER_ONLY | _UNDISPLAYED
        if not known.isdisjoint(_READER_ONLY):
            return True
        concealed = (
            "hidden" in attributes
            or not known.isdisjoint(_UNDISPLAYED)
            or self._styled_away(node, attributes.get("style") or "")
            or any(self._ruled_away(node, "." + name) for name in known)
            or (attributes.get("id") in self.ids and self._ruled_away(node, f"#{attributes['id']}"))
        )
        return concealed and not self._can_be_revealed(node, attributes)

    def hides_fallback(self, noscript: LexborNode) -> bool:
        """A `noscript` is read when it stands in for an image or for much of the page."""
        text = " ".join(noscript.text().split())
        if len(text) < 400 and _NOTICE.search(text):
            return True
        return 0 < len(text) < min(1_000, self._page_length / 4)

    def _styled_away(self, node: LexborNode, declarations: str) -> bool:
        if declarations not in self._effects:
            self._effects[declarations] = effect_of(declarations)
        effect = self._effects[declarations]
        if effect is Effect.NONE:
            return False
        if node.tag == "img":  # Lazy loaders hide an image in every other way until it arrives.
            return effect is Effect.CONCEALS and "display" in declarations
        if effect is Effect.FADES:  # Whole sections fade in as the reader scrolls.
            return len(list(islice(node.traverse(), SECTION_ELEMENTS))) < SECTION_ELEMENTS
        return effect is Effect.CONCEALS or not _has_styled_child(node)

    def _ruled_away(self, node: LexborNode, subject: str) -> bool:
        return any(
            self._styled_away(node, declarations)
            and (selector == subject or node.mem_id in self._select(selector))
            for selector, declarations in self._sheet.rules.get(subject, ())[:8]
        ) and not self._sheet.ever_displays(subject)

    def _select(self, selector: str) -> set[int]:
        if selector not in self._matches and len(self._matches) < MAX_QUERIES:
            try:
                self._matches[selector] = {node.mem_id for node in self._tree.css(selector)}
            except SelectolaxError:
                self._matches[selector] = set()
        return self._matches.get(selector, set())

    def _can_be_revealed(self, node: LexborNode, attributes: Attributes) -> bool:
        identifier = attributes.get("id")
        parent = node.parent
        return bool(
            attributes.get("hidden") == "until-found"
            or not _REVEALING_ATTRIBUTES.isdisjoint(attributes)
            or _REVEALED.search(names(attributes).lower())
            or (identifier and (_STREAMED.fullmatch(identifier) or identifier in self._controlled))
            or (
                parent and node.tag != "span" and _REVEALED.search(names(parent.attributes).lower())
            )
            or _follows_its_switch(node)
            or self._is_frame(node)
        )

    def _is_frame(self, node: LexborNode) -> bool:
        """Whether it wraps the page itself, which some sites hide until their script has run."""
        if self._frames == MAX_FRAMES or node.tag in _NEVER_FRAMES:
            return False
        length = _length(node)
        if length < 100 or length < self._page_length / 6:
            return False
        headlines = self._tree.tags("h1")
        is_frame = (
            length > 0.9 * self._page_length
            or (bool(headlines) and len(node.css("h1")) == len(headlines))
            or len(node.css("p, h2, h3, img, a")) >= 20
        )
        self._frames += is_frame
        return is_frame

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids that some button or link opens."""
        query = '[aria-controls], [data-target], [data-bs-target], [data-tab], a[href^="#"]'
        return {
            target.lstrip("#")
            for attributes in (node.attributes for node in self._tree.css(query))
            for name in _CONTROLS
            for target in (attributes.get(name) or "").split()
        }

    @cached_property
    def _page_length(self) -> int:
        body = self._tree.body
        return _length(body) if body else 0


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _applies_on_screen(style: LexborNode) -> bool:
    in_noscript = style.parent is not None and style.parent.tag == "noscript"
    return not in_noscript and (style.attributes.get("media") or "all") in ("all", "screen")


def _has_styled_child(node: LexborNode) -> bool:
    return any("class" in child.attrs or "style" in child.attrs for child in node.iter())


def _follows_its_switch(node: LexborNode) -> bool:
    before = node.prev
    if before is not None and before.is_text_node:
        before = before.prev
    if before is None or not before.is_element_node:
        return False
    switch = before.first_child if before.tag in ("h2", "h3", "h4", "dt") else None
    return any(
        "aria-expanded" in candidate.attrs or "onclick" in candidate.attrs
        for candidate in (before, switch)
        if candidate is not None and candidate.is_element_node
    )
