"""Declarations and their values, as tinycss2 reads them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import attrs

MAX_DECLARATION_LENGTH = 500
MAX_NESTING = 8

# On a laptop's screen. A percentage is of a box whose size is unknown, so of a modest one.
_PIXELS_PER_UNIT = {
    "": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "em": 16, "rem": 16,
    "ex": 8, "ch": 8, "vw": 13, "vmax": 13, "vh": 8, "vmin": 8, "%": 5,
}  # fmt: skip
_DISPLAY = re.compile(
    r"none|block|inline|flex|grid|table|contents|list-item|flow|ruby|box|inherit|initial|unset|revert"
)
_SIDES = ("top", "right", "bottom", "left")
# Which of a shorthand's one to four values each side takes.
_VALUE_FOR_SIDE = {1: (0, 0, 0, 0), 2: (0, 1, 0, 1), 3: (0, 1, 2, 1), 4: (0, 1, 2, 3)}


@attrs.frozen
class Number:
    """An amount with its unit, which is empty for a bare number."""

    amount: float
    unit: str


@attrs.frozen
class Call:
    """A function, such as `scale(0)`. Its arguments come without their commas."""

    name: str
    arguments: "Value"
    source: str


# A string is a keyword, a `#colour` or a sign. An empty value means that nothing sets the property.
Term = str | Number | Call
Value = tuple[Term, ...]


@attrs.frozen
class Declaration:
    value: Value
    is_important: bool


@attrs.frozen
class Colour:
    """A colour in sRGB, each of whose channels runs from 0 to 1."""

    rgb: tuple[float, ...]
    alpha: float


def declared(block: str, name: str) -> Declaration | None:
    """The declaration in force for a property in a block, whose semicolons are all syntax."""
    winner = None
    stem = stem_of(name)
    if stem not in block and "\\" not in block:
        return None
    for css in block.split(";"):
        if (stem in css or "\\" in css) and len(css) <= MAX_DECLARATION_LENGTH:
            later = _parse_declaration(css).get(name)
            if later and (winner is None or later.is_important >= winner.is_important):
                winner = later
    return winner


@lru_cache(maxsize=2_048)
def _parse_declaration(css: str) -> dict[str, Declaration]:
    """The properties that a declaration sets: several, if it is a shorthand."""
    import tinycss2  # type: ignore[import-untyped]  # Slow to import, and many pages need none.

    parsed = tinycss2.parse_one_declaration(css)
    if parsed.type != "declaration":
        return {}
    longhands = _longhands(parsed.lower_name, _terms(parsed.value, 0))
    return {name: Declaration(value, parsed.important) for name, value in longhands if value}


def stem_of(name: str) -> str:
    """The part of a property's name that its shorthand has too."""
    return name.partition("-")[0] or name


def pixels(term: Term) -> float | None:
    """A length in pixels, or None for what is no plain length."""
    if isinstance(term, Number) and term.unit in _PIXELS_PER_UNIT:
        return term.amount * _PIXELS_PER_UNIT[term.unit]
    return None


def length(value: Value) -> float | None:
    """The pixels of a value that is one length."""
    return pixels(value[0]) if len(value) == 1 else None


def fraction(term: Term) -> float | None:
    """A bare number or a percentage, as opacities and scales are written."""
    if isinstance(term, Number) and term.unit in ("", "%"):
        return term.amount / 100 if term.unit else term.amount
    return None


def colour(term: Term) -> Colour | None:
    """A term as a colour, or None if it is none or depends on something else."""
    if isinstance(term, Number):
        return None
    return parse_colour(term.source if isinstance(term, Call) else term)


@lru_cache(maxsize=1_024)
def parse_colour(css: str) -> Colour | None:
    from tinycss2.color4 import parse_color  # type: ignore[import-untyped]

    try:
        parsed = parse_color(css)
        if parsed is None or isinstance(parsed, str):
            return None
        return Colour(parsed.to("srgb").coordinates, parsed.alpha)
    except (NotImplementedError, ValueError, ArithmeticError):  # A space or a size beyond tinycss2.
        return None


def _terms(tokens: list[Any], depth: int) -> Value:
    return tuple(
        _term(token, depth) for token in tokens if token.type != "whitespace" and token != ","
    )


def _term(token: Any, depth: int) -> Term:
    match token.type:
        case "number":
            return Number(token.value, "")
        case "percentage":
            return Number(token.value, "%")
        case "dimension":
            return Number(token.value, token.lower_unit)
        case "ident" | "literal":
            return str(token.value).lower()
        case "hash":
            return f"#{token.value}"
        case "url":
            return Call("url", (), "")
        case "function" if depth < MAX_NESTING:
            arguments = _terms(token.arguments, depth + 1)
            if token.lower_name == "calc" and len(arguments) == 1:
                return arguments[0]
            is_flat = all(inner.type != "function" for inner in token.arguments)
            is_simple = is_flat and "?" not in arguments
            return Call(token.lower_name, arguments, token.serialize() if is_simple else "")
    return "?"


def _longhands(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    if name in ("margin", "padding") and len(value) in _VALUE_FOR_SIDE:
        for side, index in zip(_SIDES, _VALUE_FOR_SIDE[len(value)], strict=True):
            yield f"{name}-{side}", (value[index],)
    elif name == "display":  # Browsers pass over a value that they do not know.
        if all(isinstance(term, Call) or _DISPLAY.search(str(term)) for term in value):
            yield name, value
    elif name == "overflow":
        yield "overflow-x", value[:1]
        yield "overflow-y", value[-1:]
    elif name == "font":
        yield "font-size", _size_of_font(value)
    elif name == "background":
        yield from _parts_of_background(value)
    elif name.startswith(("animation", "transition")):
        yield name.partition("-")[0], value
    else:
        yield name.removeprefix("-webkit-"), value


def _size_of_font(value: Value) -> Value:
    """The first length in the shorthand. A bare number other than zero is a weight."""
    for term in value:
        if term == "/":
            break
        if isinstance(term, Number) and (term.unit or term.amount == 0):
            return (term,)
    return value if value == ("inherit",) else ("medium",)


def _parts_of_background(value: Value) -> Iterator[tuple[str, Value]]:
    colours = tuple(term for term in value if colour(term) or term == "currentcolor")
    # A variable or an unknown function may be a picture too.
    pictures = tuple(term for term in value if isinstance(term, Call) and term not in colours)
    yield "background-color", colours[-1:] or ("transparent",)
    yield "background-image", pictures or ("none",)
