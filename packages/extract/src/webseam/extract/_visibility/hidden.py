"""Decide which elements a reader cannot see.

Text that is one click away (a tab, an accordion, the rest of a clipped story) or that a script
is about to move into place counts as visible.
"""

import re
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from webseam.extract._dom.layout import Attributes, names
from webseam.extract._visibility.stylesheet import Effect, Stylesheet, effect_of

MAX_QUERIES = 200
MAX_NAMELESS = 3
MAX_RULES_EACH = 8
MAX_FRAMES = 8
MAX_WAITING_LENGTH = 300  # The text of a page whose content has yet to be moved into place.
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
_NEVER_REVEALED = frozenset({"a", "button", "form", "input", "label"})
_NEVER_FRAMES = frozenset({"p", "span", "h1", "a", "li", "ul", "nav"})
_SWITCH_TAGS = frozenset({"h2", "h3", "h4", "h5", "dt", "button"})
_STREAMED = re.compile(r"[\w-]*S:[0-9a-f]+")
_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href")
_BACKDROP = re.compile(rb"stylesheet|@import|bgcolor|background(?!(?:-color)?: ?(?:#fff|white))")
_NOTICE = re.compile(r"javascript|\b(?:enable js|your browser|scripting)\b", re.I)


class Visibility:
    """Judges the elements of one document."""

    def __init__(self, tree: LexborHTMLParser, sheets: list[LexborNode]) -> None:
        self._tree = tree
        self._sheet = Stylesheet([sheet.text() for sheet in sheets if _applies_on_screen(sheet)])
        self._matches: dict[str, set[int]] = {}
        self._effects: dict[str, Effect | None] = {}
        self._frames = 0
        subjects = self._sheet.rules
        self.classes = {s[1:] for s in subjects if s[0] == "."} | _READER_ONLY | _UNDISPLAYED
        self.ids = {s[1:] for s in subjects if s[0] == "#"}
        for selector in self._sheet.nameless[:MAX_NAMELESS]:
            for node in [] if self._sheet.ever_displays(selector) else self._query(selector):
                node.attrs["hidden"] = ""

    def hides(self, node: LexborNode, attributes: Attributes, classes: list[str]) -> bool:
        """Only an element with `style`, `hidden`, or one of `classes` or `ids` can be hidden."""
        known = self.classes.intersection(classes)
        by_convention = known if known and not _RESPONSIVE.search(" ".join(classes)) else set()
        if not _READER_ONLY.isdisjoint(by_convention):
            return True
        effects = [effect for name in known for effect in self._ruled_effects(node, "." + name)]
        if attributes.get("id") in self.ids:
            effects += self._ruled_effects(node, f"#{attributes['id']}")
        if (style := attributes.get("style")) and (effect := self._effect(node, style)):
            effects.append(effect)
        if "hidden" in attributes or not _UNDISPLAYED.isdisjoint(by_convention):
            effects.append(Effect.FOLDS)
        if not effects:
            return False
        if Effect.BLANKS in effects:
            return True
        if Effect.BANISHES in effects:
            return not self._is_frame(node)
        return not self._can_be_revealed(node, attributes)

    def hides_fallback(self, noscript: LexborNode) -> bool:
        """A `noscript` is read when it stands in for an image or for much of the page."""
        text = " ".join(noscript.text().split())
        if len(text) < 400 and _NOTICE.search(text):
            return True
        return 0 < len(text) < min(1_000, self._page_length / 4)

    def template_content(self, template: LexborNode, attributes: Attributes) -> LexborNode | None:
        """The start of a shadow root, or of streamed content that outweighs the page around it."""
        is_shadow = "shadowrootmode" in attributes or "shadowroot" in attributes
        if not is_shadow and not ("id" in attributes and self._page_length < MAX_WAITING_LENGTH):
            return None
        content = next(iter(template.template_fragments()), None)
        if content is None or is_shadow:
            return content and content.first_child
        is_streamed = _length(content) > self._page_length and "{{" not in content.text()
        return content.first_child if is_streamed else None

    def _effect(self, node: LexborNode, declarations: str) -> Effect | None:
        """What declarations do to this element in particular."""
        if declarations not in self._effects:
            self._effects[declarations] = effect_of(declarations)
        effect = self._effects[declarations]
        if effect is None:
            return effect
        if effect is Effect.WHITENS:
            effect = Effect.BLANKS if self._is_all_white else None
        if node.tag == "img":  # Lazy loaders hide an image in every other way until it arrives.
            applies = effect is Effect.FOLDS and "display" in declarations
        elif effect is Effect.FADES:  # Whole sections fade in as the reader scrolls.
            applies = len(list(islice(node.traverse(), SECTION_ELEMENTS))) < SECTION_ELEMENTS
        else:
            applies = effect is not Effect.BLANKS or not _has_styled_child(node)
        return effect if applies else None

    def _ruled_effects(self, node: LexborNode, subject: str) -> list[Effect]:
        if subject not in self._sheet.rules:
            return []
        effects = [
            effect
            for selector, declarations in self._sheet.rules[subject][:MAX_RULES_EACH]
            if (effect := self._effect(node, declarations))
            and (selector == subject or node.mem_id in self._select(selector))
        ]
        return effects if effects and not self._sheet.ever_displays(subject) else []

    def _select(self, selector: str) -> set[int]:
        if selector not in self._matches and len(self._matches) < MAX_QUERIES:
            self._matches[selector] = {node.mem_id for node in self._query(selector)}
        return self._matches.get(selector, set())

    def _query(self, selector: str) -> list[LexborNode]:
        try:
            return self._tree.css(selector)
        except SelectolaxError:
            return []

    def _can_be_revealed(self, node: LexborNode, attributes: Attributes) -> bool:
        if node.tag in _NEVER_REVEALED:
            return False
        identifier = attributes.get("id")
        return bool(
            attributes.get("hidden") == "until-found"
            or not _REVEALING_ATTRIBUTES.isdisjoint(attributes)
            or _REVEALED.search(names(attributes).lower())
            or _is_panel(node)
            or (identifier and (_STREAMED.fullmatch(identifier) or identifier in self._controlled))
            or self._is_frame(node)
        )

    def _is_frame(self, node: LexborNode) -> bool:
        """Whether it wraps the page itself, which some sites hide until their script has run."""
        if self._frames == MAX_FRAMES or node.tag in _NEVER_FRAMES or node.first_child is None:
            return False
        length = _length(node)
        if length < 100 or length < self._page_length / 6:
            return False
        headlines = self._tree.tags("h1")
        is_frame = (
            length > 0.9 * self._page_length
            or self._is_awaited(node, length)
            or (bool(headlines) and len(node.css("h1")) == len(headlines))
            or len(node.css("p, h2, h3, img, a")) >= 20
        )
        self._frames += is_frame
        return is_frame

    def _is_awaited(self, node: LexborNode, length: int) -> bool:
        """Whether the page is all but empty without it, and a script calls it by its id."""
        if not node.id or self._page_length - length > min(length, MAX_WAITING_LENGTH):
            return False
        return self._tree.raw_html.count(node.id.encode()) > 1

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
    def _is_all_white(self) -> bool:
        return _BACKDROP.search(self._tree.raw_html) is None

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
    children = (child for child in node.iter() if child.is_element_node)
    return any("class" in child.attrs or "style" in child.attrs for child in children)


def _is_panel(node: LexborNode) -> bool:
    """Whether it follows its own switch, or is a section of a parent named for folding."""
    before = previous_element(node)
    if before is not None:
        inner = (
            next((n for n in before.iter() if n.is_element_node), before)
            if before.tag in _SWITCH_TAGS
            else before
        )
        if any("aria-expanded" in n.attrs or "onclick" in n.attrs for n in (before, inner)):
            return True
    if node.tag in ("p", "span") and (before is None or before.tag not in _SWITCH_TAGS):
        return False
    return node.parent is not None and bool(_REVEALED.search(names(node.parent.attributes).lower()))


def previous_element(node: LexborNode) -> LexborNode | None:
    """The element just before, across white space."""
    before = node.prev
    if before is not None and before.is_text_node:
        before = before.prev
    return before if before is not None and before.is_element_node else None


def find_hidden(tree: LexborHTMLParser) -> set[int]:
    """The `mem_id` of each element to pass over. Templates that are shown are unwrapped."""
    visibility = Visibility(tree, tree.tags("style"))
    templates = tree.tags("template")
    for template in templates:
        node = visibility.template_content(template, template.attributes)
        while node is not None:
            following = node.next
            template.insert_before(node, move=True)
            if node.is_element_node:
                templates += node.css("template")
            node = following
    hidden = {node.mem_id for node in tree.css("dialog:not([open])")}
    hidden.update(n.mem_id for n in tree.tags("noscript") if visibility.hides_fallback(n))
    for node in tree.css("[class], [style], [hidden], [id]"):
        if visibility.hides(node, node.attributes, (node.attrs.get("class") or "").split()):
            hidden.add(node.mem_id)
    return hidden
