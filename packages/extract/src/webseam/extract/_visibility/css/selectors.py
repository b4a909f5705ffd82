"""What the cascade must know of a selector. Matching it is left to the HTML parser."""

import re
from functools import cached_property, lru_cache

import attrs

# The parser's matching backtracks at each loose step, so its cost is a power of their number.
MAX_LOOSE_STEPS = 6
MAX_LOOSE_STEPS_BY_TAG = 3

_ESCAPE = r"\\[0-9a-fA-F]{1,6}\s?|\\."
_NAME = rf"(?:[\w-]++|{_ESCAPE})++"
_ARGUMENTS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"  # Nested up to three deep.
_ATTRIBUTE = r"\[[^\]]*+\]"
_SELECTOR = re.compile(rf"(?:[^,(\[\\]++|{_ARGUMENTS}|{_ATTRIBUTE}|{_ESCAPE})++")
_COMPOUND = re.compile(rf"(?:[^\s>+~(\[\\]++|{_ARGUMENTS}|{_ATTRIBUTE}|{_ESCAPE})++")
# One simple selector: an attribute's name, or else a sign, a name and any arguments.
_SIMPLE = re.compile(rf"\[\s*({_NAME})[^\]]*+\]|(::?|[.#]|)({_NAME})({_ARGUMENTS})?")
_PSEUDO_CLASS = re.compile(rf"(?<!\\):{_NAME}(?:{_ARGUMENTS})?")
_PSEUDO_ELEMENT = re.compile(r"(?<!\\):(?::|before|after|first-line|first-letter)", re.I)

_STATE = re.compile(
    r":(?:hover|active|focus|checked|target|open|popover-open|defined|(?:in)?valid|placeholder)"
)
# What a script adds to bring an element in, in a rule such as `.panel:not(.active)`.
_STATE_NAME = re.compile(
    r"active|open|show|visible|expand|select|current|check|load|ready|init|anim|view|hydrat"
    r"|js\b|\.is-|aria-|data-"
)
# Nearly every element has these attributes, so they name none in particular.
COMMON_ATTRIBUTES = ("class", "id", "style")

Specificity = tuple[int, int, int]


@attrs.frozen(slots=False, eq=False)
class Selector:
    """One selector of a list. Its subject is its last compound: the element that it styles.

    Names are written `.class`, `#id` and `[attribute`, in lower case.
    """

    text: str
    tag: str | None
    subject: frozenset[str]

    @cached_property
    def context(self) -> frozenset[str]:
        """The names in the compounds before the subject."""
        compounds = _COMPOUND.findall(self.text)[:-1]
        return frozenset(name for compound in compounds for name in _names(compound))

    @cached_property
    def stateless(self) -> str:
        """The selector without what a pointer, a click or a script changes."""
        return _PSEUDO_CLASS.sub(lambda m: ":is(*)" if _is_state(m[0].lower()) else m[0], self.text)

    @cached_property
    def is_stateful(self) -> bool:
        return self.text != self.stateless or ".no-js" in self.text

    @cached_property
    def specificity(self) -> Specificity:
        return _specificity(self.text)

    @cached_property
    def is_affordable(self) -> bool:
        """Whether the selector has few enough steps that go to any ancestor or earlier sibling."""
        steps = re.sub(r"\s*([>+,])\s*", r"\1", self.text).replace("~", " ").split()
        by_tag = sum("." not in step and "#" not in step for step in steps)
        return (
            len(steps) <= MAX_LOOSE_STEPS
            and by_tag <= MAX_LOOSE_STEPS_BY_TAG
            and self.text.lower().count(":has(") <= 1
        )


def split_list(selectors: str) -> list[str]:
    return [text for text in map(str.strip, _SELECTOR.findall(selectors)) if text]


@lru_cache(maxsize=2_048)
def parse_selector(text: str) -> Selector | None:
    """One selector, or None if it styles a pseudo-element and so no text of the page."""
    compounds = _COMPOUND.findall(text)
    if not compounds or _PSEUDO_ELEMENT.search(text):
        return None
    tag = re.match(r"[\w-]+", compounds[-1])
    return Selector(text, tag and tag[0].lower(), frozenset(_names(compounds[-1])))


def unescape(css: str) -> str:
    return re.sub(_ESCAPE, _character, css) if "\\" in css else css


def _character(escape: re.Match[str]) -> str:
    try:
        return chr(int(escape[0][1:], 16))
    except ValueError:
        return escape[0][1]


def _names(compound: str) -> list[str]:
    names = []
    for attribute, sign, name, arguments in _SIMPLE.findall(compound.lower()):
        if attribute and attribute not in COMMON_ATTRIBUTES:
            names.append(f"[{attribute}")
        elif sign in (".", "#"):
            names.append(sign + unescape(name))
        elif name in ("is", "where"):
            subjects = (_COMPOUND.findall(option)[-1:] for option in split_list(arguments[1:-1]))
            options = [_names("".join(subject)) for subject in subjects]
            names += [inner for option in options for inner in option] if all(options) else []
    return names


def _is_state(pseudo_class: str) -> bool:
    if pseudo_class.startswith(":not(:focus"):  # How a link for keyboards is hidden from others.
        return False
    is_negation = pseudo_class.startswith(":not(")
    return bool(_STATE.search(pseudo_class) or (is_negation and _STATE_NAME.search(pseudo_class)))


def _specificity(text: str) -> Specificity:
    ids = classes = tags = 0
    for attribute, sign, name, arguments in _SIMPLE.findall(text.lower()):
        if sign == ":" and name in ("is", "not", "has"):
            inner = max(map(_specificity, split_list(arguments[1:-1])), default=(0, 0, 0))
            ids, classes, tags = ids + inner[0], classes + inner[1], tags + inner[2]
        elif sign == "#":
            ids += 1
        elif attribute or sign == "." or (sign == ":" and name != "where"):
            classes += 1
        elif not sign:
            tags += 1
    return ids, classes, tags
