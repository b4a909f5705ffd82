"""Find the few elements whose styles are worth working out.

A *clue* is a declaration that could hide something, spotted by a search of the text. Clues only
save time: the cascade decides. One that is missed leaves text in, and a false one costs a little.
"""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from selectolax.lexbor import LexborNode, SelectolaxError

from webseam.extract._patterns import lazy_pattern
from webseam.extract._visibility.css.cascade import Cascade, inline_block, is_firm
from webseam.extract._visibility.css.media import Applies
from webseam.extract._visibility.css.selectors import parse_selector
from webseam.extract._visibility.css.sheets import ESCAPED_LETTER, Rule, Sheets, squeeze
from webseam.extract._visibility.css.values import Colour, parse_colour
from webseam.extract._visibility.ink import FAINTEST_ALPHA, are_alike

MAX_BACKDROPS = 50
SELECTORS_PER_QUERY = 8
FEW_RULES = 8  # Trying this many costs as much as listing the classes that rule most out.
PICTURES = frozenset({"img", "amp-img"})


class Clue(Enum):
    UNDISPLAYED = auto()
    INVISIBLE = auto()
    FLATTENED = auto()
    TRANSPARENT = auto()
    CLIPPED = auto()
    OFF_SCREEN = auto()
    TINY = auto()
    COLOURLESS = auto()


# The patterns are for squeezed CSS.
_END = r"(?![^;!},)])"
_WITHIN = r"[^;}]{0,100}?"
_ALMOST_NONE = rf"(?:-?0*\.?0\d*|[0-5](?:\.\d+)?%){_END}"
_SLIVER = rf"(?:0[a-z%]*|0?\.\d+px|1px){_END}"
# Roughly a thousand pixels or more, in any unit.
_FAR = (
    r"(?:-(?:\d{4}|999|(?:[6-9]\d|\d{3})(?:r?em|v|ch)|[2-9]\d\d%|\d\d+(?:in|cm))"
    r"|(?<![.\d])(?:\d{4}|(?:[2-9]\d\d|1[5-9]\d)(?:r?em|v)))"
)
_TINY_SIZE = r"(?:0(?![.\d])|0?\.[0-2]|(?:[0-3](?:\.\d+)?|\.\d+)p[xt]|1?\d(?:\.\d+)?%)"

# Each row: a clue, how the names of its properties end, and how their values begin.
_SIGNS = (
    (Clue.UNDISPLAYED, ("display",), r"none|var\("),
    (Clue.INVISIBLE, ("visibility",), r"hidden|collapse|var\("),
    (Clue.FLATTENED, ("[{;]height", "[{;]width", "max-height", "max-width"), _SLIVER),
    (Clue.TRANSPARENT, ("opacity",), rf"{_ALMOST_NONE}|var\(|calc\("),
    (Clue.TRANSPARENT, ("filter",), rf"{_WITHIN}opacity\("),
    (Clue.CLIPPED, ("clip", "clip-path"), r"rect|inset|circle|ellipse|polygon"),
    (Clue.CLIPPED, ("scale", "zoom"), r"-?\d?[0.%]"),
    (Clue.CLIPPED, ("transform",), rf"{_WITHIN}(?:scale\w*\((?:[\d.]+,)?{_ALMOST_NONE}|matrix\()"),
    (Clue.OFF_SCREEN, ("left", "right", "top", "bottom", "indent"), rf"(?:calc\()?{_FAR}"),
    (Clue.OFF_SCREEN, ("translate", "margin"), rf"(?:[\w.%-]{{0,30}}?(?=-))?{_FAR}"),
    (Clue.OFF_SCREEN, ("transform",), rf"{_WITHIN}(?:translate|matrix)[^)]{{0,50}}?{_FAR}"),
    (Clue.TINY, ("font-size", "font"), rf"[a-z]*\(?{_TINY_SIZE}"),
)
# Starting from the colon lets the search skip all that lies between colons.
_SIGN = lazy_pattern(
    ":(?:"
    + "|".join(
        f"(?:{'|'.join(f'(?<={name}:)' for name in properties)})(?=({value}))"
        for _, properties, value in _SIGNS
    )
    + ")"
)
_INK = lazy_pattern(
    r"color(?:(?<![\w-]color)|(?<=fill-color))\s*:(?!\s*var|\s*inherit)([^;!}]{1,60})"
)
_BACKDROP = lazy_pattern(r"background(?:-color)?\s*:\s*(#\w+|\w+\([^)]{1,50}\)|\w+)")
# A spelling or a detour that the signs would not see through.
_ESCAPE = lazy_pattern(ESCAPED_LETTER)
_BLANK_VARIABLE = lazy_pattern(
    r"(--[\w-]{1,50}+):(?:0|0px|transparent);[^}]{0,200}?(?:font-size|(?<=;)color):var\(\1\)"
)
_BRACKETED = lazy_pattern(r"\(.*\)|\[.*\]")
_CLASS = lazy_pattern(r"\.([\w-]+)")
_UNDISPLAYED = lazy_pattern("display:none")

Suspects = tuple[list[LexborNode], frozenset[Clue]]


def find_suspects(root: LexborNode, cascade: Cascade) -> Iterator[Suspects]:
    """Groups of elements, with the ways in which they may be hidden."""
    by_style = defaultdict(list)
    for element in root.css("[style], font[color]"):
        if element.tag == "font":
            yield [element], frozenset({Clue.COLOURLESS})
        if element.first_child is not None or element.tag in PICTURES:
            by_style[element.attrs.get("style") or ""].append(element)
    blocks = list(map(inline_block, by_style))
    backdrops = _backdrops(root, cascade, blocks)
    for block, elements in zip(blocks, by_style.values(), strict=True):
        if clues := _clues_in(block, backdrops):
            yield elements, clues
    # Without all the sheets, only a rule's own background says what is behind its text.
    yield from _suspects_of_rules(root, cascade, () if cascade.is_partial else backdrops)


def classes_hidden_at_times(sheets: Sheets) -> frozenset[str]:
    """The classes that sheets with media queries undisplay, if only at some widths."""
    if "@media" not in sheets.text:
        return frozenset()
    rules = [r for r in sheets.rules_with(_UNDISPLAYED) if "display:none" in squeeze(r.block)]
    ever = {text.strip() for rule in rules for text in rule.selectors}
    return frozenset(found[1] for found in map(_CLASS.fullmatch, ever) if found)


def _suspects_of_rules(
    root: LexborNode, cascade: Cascade, backdrops: tuple[str, ...]
) -> Iterator[Suspects]:
    marked = cascade.sheets.rules_with(_SIGN, _INK, _ESCAPE, _BLANK_VARIABLE)
    rules = [rule for rule in marked if rule.applies is Applies.ALWAYS]
    classes = cascade.names.classes if len(rules) > FEW_RULES else None
    by_clues: dict[frozenset[Clue], list[str]] = defaultdict(list)
    for rule in rules:
        texts = [text for text in rule.selectors if classes is None or _may_match(text, classes)]
        if texts and (clues := _clues_in(rule.block, backdrops)):
            by_clues[clues] += _firm(rule, texts)
    for clues, texts in by_clues.items():
        for start in range(0, len(texts), SELECTORS_PER_QUERY):
            yield _select(root, texts[start : start + SELECTORS_PER_QUERY]), clues


@lru_cache(maxsize=1_024)
def _clues_in(block: str, backdrops: tuple[str, ...]) -> frozenset[Clue]:
    squeezed = f";{squeeze(block)}"
    if _ESCAPE.search(squeezed) or _BLANK_VARIABLE.search(squeezed):
        return frozenset(Clue)
    clues = {_SIGNS[(sign.lastindex or 1) - 1][0] for sign in _SIGN.finditer(squeezed)}
    if "color" in block and _may_be_colourless(block, backdrops):
        clues.add(Clue.COLOURLESS)
    return frozenset(clues)


def _may_be_colourless(block: str, backdrops: tuple[str, ...]) -> bool:
    for ink in filter(None, map(parse_colour, _INK.findall(block))):
        behind = _opaque(tuple(_BACKDROP.findall(block))) or _opaque(backdrops)
        if ink.alpha < FAINTEST_ALPHA or any(are_alike(ink, backdrop) for backdrop in behind):
            return True
    return False


@lru_cache(maxsize=256)
def _opaque(written: tuple[str, ...]) -> list[Colour]:
    return [colour for colour in map(parse_colour, written) if colour and colour.alpha == 1]


def _backdrops(root: LexborNode, cascade: Cascade, inline: list[str]) -> tuple[str, ...]:
    """The colours that the page states for backgrounds, as far as they can be trusted."""
    stated = _BACKDROP.findall(";".join(inline))
    if not cascade.is_partial:
        stated.insert(0, "white")
        stated += [element.attrs["bgcolor"] or "" for element in root.css("[bgcolor]")]
        for rule in cascade.sheets.rules_with(_BACKDROP)[:MAX_BACKDROPS]:
            if any(element.first_child for element in _select(root, _firm(rule, rule.selectors))):
                stated += _BACKDROP.findall(rule.block)
    return tuple(dict.fromkeys(stated))[:MAX_BACKDROPS]


def _may_match(selector: str, classes: set[str]) -> bool:
    """Whether the page has every class that a selector needs."""
    needed = _CLASS.findall(_BRACKETED.sub("", selector.lower()))
    return "\\" in selector or classes.issuperset(needed)


def _firm(rule: Rule, texts: list[str]) -> list[str]:
    selectors = filter(None, map(parse_selector, texts))
    return [selector.text for selector in selectors if is_firm(rule, selector)]


def _select(root: LexborNode, selectors: list[str]) -> list[LexborNode]:
    """The elements that match any selector. `:is` forgives those that the parser does not know."""
    try:
        return root.css(f":is({', '.join(selectors)})")
    except SelectolaxError:
        return []
