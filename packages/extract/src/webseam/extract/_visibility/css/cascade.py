"""The values that a property of an element can take, by the page's own styles.

The value *at rest* is the winner of the ordinary cascade (importance, inline style, layer,
specificity, order) among the rules that match on every screen and before any interaction.

A *rival* is a declaration that would outrank it and may come to apply: at some screen width,
under the pointer, or once a script has added a class. Callers take text for hidden only if the
value at rest and every rival hide it. So a rule that is in doubt can show text, and never hide it.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import attrs
from selectolax.lexbor import LexborNode, SelectolaxError

from webseam.extract._visibility.css.media import Applies
from webseam.extract._visibility.css.selectors import (
    COMMON_ATTRIBUTES,
    Selector,
    Specificity,
    parse_selector,
)
from webseam.extract._visibility.css.sheets import (
    MAX_BLOCK_LENGTH,
    Rule,
    Sheets,
    occurrences,
    simplify,
)
from webseam.extract._visibility.css.values import (
    MAX_DECLARATION_LENGTH,
    MAX_NESTING,
    Call,
    Value,
    declared,
)
from webseam.extract._visibility.styles import NamesInUse, Styles

MAX_ANCESTORS = 64
MAX_CLASSES = 100
MAX_VALUES = 64
UNKNOWN: Value = ("?",)

_REST_OF_RULE = re.compile(r"(?![\w-])[^{}]{0,500}\{([^}]{0,500})")


@attrs.define
class _Claim:
    """What a rule declares for a property, through one of its selectors."""

    value: Value
    is_important: bool
    rule: Rule
    selector: Selector

    def rank(self) -> tuple[bool, int, Specificity, tuple[int, int]]:
        layer = -self.rule.layer if self.is_important else self.rule.layer
        return self.is_important, layer, self.selector.specificity, self.rule.order


class Cascade:
    """Works out the values of properties in one document or shadow root."""

    def __init__(self, root: LexborNode, styles: Styles) -> None:
        self.names = NamesInUse(root)
        read, self._unread = styles.read_and_unread(self.names)
        self.sheets = Sheets(read)
        self.is_partial = styles.is_partial
        self._set_in_unread: dict[tuple[str, str], bool] = {}
        self._claims: dict[tuple[str, frozenset[str], str], list[_Claim]] = {}
        self._values: dict[tuple[int, str], list[Value]] = {}

    def always(self, element: LexborNode, name: str, test: Callable[[Value], object]) -> bool:
        """Whether the property passes `test` at rest and in every other state."""
        return all(value and test(value) for value in self.values(element, name))

    def ever(self, element: LexborNode, name: str, *, besides: str = "none") -> bool:
        """Whether anything may set the property, to another value than the keyword `besides`."""
        return any(value and value != (besides,) for value in self.values(element, name))

    def values(self, element: LexborNode, name: str, depth: int = 0) -> list[Value]:
        """The value at rest, which is empty if nothing sets one, and then those of its rivals."""
        key = (element.mem_id, name)
        if key not in self._values:
            self._values[key] = [
                substituted
                for value in self._declared(element, name)
                for substituted in self._substitute(element, value, depth)
            ][:MAX_VALUES]
        return self._values[key]

    def _declared(self, element: LexborNode, name: str) -> list[Value]:
        style = element.attrs.get("style")
        inline = declared(inline_block(style), name) if style else None
        if inline and (inline.is_important or not self.sheets.may_insist_on(name)):
            return [inline.value]
        claims = self._claims_for(element, name)
        if inline:
            claims = [claim for claim in claims if claim.is_important]
        for place, claim in enumerate(claims):
            if is_firm(claim.rule, claim.selector) and matches(element, claim.selector.text):
                rivals = (rival for rival in claims[:place] if _may_apply(rival, element, claim))
                values = [claim.value, *(rival.value for rival in rivals)]
                return (
                    [*values, UNKNOWN] if self._may_be_overruled(element, claim, name) else values
                )
        at_rest = inline.value if inline else _from_attribute(element, name)
        return [at_rest, *(claim.value for claim in claims if _may_apply(claim, element, None))]

    def _may_be_overruled(self, element: LexborNode, claim: _Claim, name: str) -> bool:
        """Whether what was not read has a rule for the property, on the subject or a class."""
        if not self._unread:
            return False
        classes = (element.attrs.get("class") or "").split()[:MAX_CLASSES]
        written = (f".{each}".replace(":", "\\:") for each in classes)
        return any(self._is_set_in_unread(key, name) for key in (*claim.selector.subject, *written))

    def _is_set_in_unread(self, key: str, name: str) -> bool:
        if (key, name) not in self._set_in_unread:
            ends = (position + len(key) for position in occurrences(key, self._unread))
            rules = filter(None, (_REST_OF_RULE.match(self._unread, end) for end in ends))
            self._set_in_unread[key, name] = any(name in rule[1] for rule in rules)
        return self._set_in_unread[key, name]

    def _claims_for(self, element: LexborNode, name: str) -> list[_Claim]:
        """The declarations that may set an element's property, from the highest rank down."""
        if not self.sheets.may_set(name):
            return []
        key = (element.tag or "*", _names_of(element), name)
        if key not in self._claims:
            self._claims[key] = sorted(_claims(self.sheets, *key), key=_Claim.rank, reverse=True)
        return self._claims[key]

    def _substitute(self, element: LexborNode, value: Value, depth: int) -> list[Value]:
        """What a value can be, if it is a variable. Variables within a longer value are left."""
        call = value[0] if len(value) == 1 else None
        if not isinstance(call, Call) or call.name != "var" or not call.arguments:
            return [value]
        variable, fallback = call.arguments[0], call.arguments[1:]
        if depth >= MAX_NESTING or not isinstance(variable, str):
            return [UNKNOWN]
        found: list[Value] = []
        for holder in lineage(element):
            at_rest, *rivals = self.values(holder, variable, depth + 1)
            found += rivals
            if at_rest:
                return [at_rest, *found]
        return [fallback if fallback and not self.is_partial else UNKNOWN, *found]


def lineage(element: LexborNode) -> Iterator[LexborNode]:
    """The element and its nearest ancestors, inner first."""
    node: LexborNode | None = element
    for _ in range(MAX_ANCESTORS):
        if node is None or not node.is_element_node:
            return
        yield node
        node = node.parent


def matches(element: LexborNode, selector: str) -> bool:
    try:
        first = element.css_first(selector)  # The element itself is tried first.
    except SelectolaxError:
        return False
    return first is not None and first.mem_id == element.mem_id


@lru_cache(maxsize=64)
def inline_block(style: str) -> str:
    """The text of a `style` attribute, made like a rule's `block`."""
    return simplify(style)[:MAX_BLOCK_LENGTH].lower()


def is_firm(rule: Rule, selector: Selector) -> bool:
    """Whether the rule holds for what the selector matches, on any screen and in any state."""
    return rule.applies is Applies.ALWAYS and selector.is_affordable and not selector.is_stateful


def _claims(sheets: Sheets, tag: str, names: frozenset[str], name: str) -> Iterator[_Claim]:
    """The declarations whose selector's subject fits, or could once a script has added a class."""
    for rule in {rule for key in (*names, tag, "*") for rule in sheets.rules_for(key, name)}:
        declaration = rule.declaration(name)
        for selector in filter(None, map(parse_selector, rule.selectors)):
            is_related = not selector.subject or not names.isdisjoint(selector.subject)
            if declaration and is_related and selector.tag in (None, tag):
                yield _Claim(declaration.value, declaration.is_important, rule, selector)


def _names_of(element: LexborNode) -> frozenset[str]:
    attributes = element.attributes
    classes = (attributes.get("class") or "").lower().split()[:MAX_CLASSES]
    names = {f".{name}" for name in classes}
    names.update(f"[{name}" for name in attributes if name not in COMMON_ATTRIBUTES)
    if identifier := attributes.get("id"):
        names.add(f"#{identifier.lower()}")
    return frozenset(names)


def _may_apply(claim: _Claim, element: LexborNode, at_rest: _Claim | None) -> bool:
    """Whether a rule may match the element one day, once a script has added a class.

    It may if it names the element, or shares its context with the rule at rest, as
    `.faq.open p` does with `.faq p`.
    """
    selector = claim.selector
    if selector.subject or (at_rest and selector.context & at_rest.selector.context):
        return True
    return selector.is_affordable and matches(element, selector.stateless)


def _from_attribute(element: LexborNode, name: str) -> Value:
    """The colours that old pages set with `<font color>` and `bgcolor`, which yield to any rule."""
    if name == "background-color":
        written = element.attrs.get("bgcolor")
    else:
        written = element.attrs.get("color") if name == "color" and element.tag == "font" else None
    if not written:
        return ()
    written = written.strip().lower()[:MAX_DECLARATION_LENGTH]
    return (f"#{written}" if re.fullmatch(r"[0-9a-f]{6}", written) else written,)
