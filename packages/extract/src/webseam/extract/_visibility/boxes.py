"""The ways in which styles put a whole element out of sight."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from webseam.extract._visibility.css.cascade import Cascade
from webseam.extract._visibility.css.values import Call, Number, Value, fraction, length, pixels

FAINTEST_OPACITY = 0.05
SMALLEST_SCALE = 0.06
SLIVER = 1  # A box this many pixels across shows nothing.
# In pixels. Nothing scrolls to the left of a page or above it. Layouts do move things a long way
# to the right, and up from where they would stand in a long page.
FAR_BEFORE = 999
FAR_BEYOND = 4_000
FAR_BELOW_SCREEN = 1_200

_DIMENSIONS = {
    "height": ("overflow-y", ("padding-top", "padding-bottom", "min-height")),
    "width": ("overflow-x", ("padding-left", "padding-right", "min-width")),
}


def is_undisplayed(cascade: Cascade, element: LexborNode) -> bool:
    return cascade.always(element, "display", lambda value: value == ("none",))


def is_invisible(cascade: Cascade, element: LexborNode) -> bool:
    return any(
        cascade.always(element, name, lambda value: value in (("hidden",), ("collapse",)))
        for name in ("visibility", "content-visibility")
    )


def is_flattened(cascade: Cascade, element: LexborNode) -> bool:
    """Whether an element has no height or no width, and cuts off what overflows."""
    return any(_lacks(cascade, element, dimension) for dimension in _DIMENSIONS)


def unfolds(cascade: Cascade, element: LexborNode) -> bool:
    """Whether an element's height is set to change smoothly, as an accordion's panel's is."""
    transitions = cascade.values(element, "transition")
    return any("height" in value or "max-height" in value for value in transitions)


def is_out_of_flow(cascade: Cascade, element: LexborNode) -> bool:
    return cascade.always(element, "position", lambda value: value[0] in ("absolute", "fixed"))


def is_transparent(cascade: Cascade, element: LexborNode) -> bool:
    is_faint = cascade.always(element, "opacity", _is_faint) or cascade.always(
        element, "filter", lambda value: any(map(_is_faint, _arguments(value, "opacity")))
    )
    # What fades in usually slides in too.
    return is_faint and not (_is_animated(cascade, element) or cascade.ever(element, "transform"))


def is_clipped(cascade: Cascade, element: LexborNode) -> bool:
    """Whether an element is cut or shrunk to nothing."""
    is_nothing = (
        cascade.always(element, "clip", _has_no_area)
        or cascade.always(element, "clip-path", _has_no_area)
        or cascade.always(element, "transform", _scales_away)
        or cascade.always(element, "scale", _has_tiny_factor)
        # A zoom of zero means no zoom.
        or cascade.always(element, "zoom", lambda v: _has_tiny_factor(v) and fraction(v[0]))
    )
    return is_nothing and not _is_animated(cascade, element)


def is_off_screen(cascade: Cascade, element: LexborNode) -> bool:
    def is_below(name: str, limit: float) -> bool:
        return cascade.always(element, name, lambda value: (length(value) or 0) <= -limit)

    def is_above(name: str, limit: float) -> bool:
        return cascade.always(element, name, lambda value: (length(value) or 0) >= limit)

    return (
        any(is_below(name, FAR_BEFORE) for name in ("left", "right", "text-indent"))
        or any(is_above(name, FAR_BEYOND) for name in ("left", "right", "text-indent"))
        or (is_below("top", FAR_BEFORE) and is_out_of_flow(cascade, element))
        or is_below("top", FAR_BEYOND)
        or is_below("margin-top", FAR_BEYOND)
        # With as much padding, a negative margin only stretches a background across the page.
        or (is_below("margin-left", FAR_BEFORE) and not is_above("padding-left", FAR_BEFORE))
        or (
            any(is_above(side, FAR_BELOW_SCREEN) for side in ("top", "bottom"))
            and cascade.always(element, "position", lambda value: value == ("fixed",))
        )
        or cascade.always(element, "transform", _translates_away)
        or cascade.always(element, "translate", _is_far_shift)
    ) and not cascade.ever(element, "animation")


def _is_animated(cascade: Cascade, element: LexborNode) -> bool:
    return any(cascade.ever(element, name) for name in ("animation", "transition", "will-change"))


def _lacks(cascade: Cascade, element: LexborNode, dimension: str) -> bool:
    overflow, props = _DIMENSIONS[dimension]
    if element.tag in ("td", "th"):  # A table gives its cells room anyway.
        return False
    if not cascade.always(element, overflow, lambda value: value[0] in ("hidden", "clip")):
        return False
    if not any(cascade.always(element, n, _is_sliver) for n in (dimension, f"max-{dimension}")):
        return False
    is_propped_open = any(
        value and not _is_sliver(value) for name in props for value in cascade.values(element, name)
    )
    grows = cascade.ever(element, "flex") or cascade.ever(element, "flex-grow")
    return not (is_propped_open or grows or _is_animated(cascade, element))


def _is_sliver(value: Value) -> bool:
    size = length(value)
    return size is not None and size <= SLIVER


def _is_faint(value: Value) -> bool:
    opacity = fraction(value[0]) if value else None
    return opacity is not None and opacity < FAINTEST_OPACITY


def _has_tiny_factor(factors: Value) -> bool:
    scales = map(fraction, factors[:2])
    return any(scale is not None and abs(scale) < SMALLEST_SCALE for scale in scales)


def _scales_away(transform: Value) -> bool:
    scales = _arguments(transform, "scale", "scalex", "scaley", "scale3d")
    # A matrix's first two pairs are where it takes the two axes.
    axes = [axis for terms in _arguments(transform, "matrix") for axis in (terms[:2], terms[2:4])]
    loses_axis = any(all(_has_tiny_factor((term,)) for term in axis) for axis in axes)
    return loses_axis or any(map(_has_tiny_factor, scales))


def _translates_away(transform: Value) -> bool:
    shifts = [
        *_arguments(transform, "translate", "translatex", "translate3d"),
        *((Number(0, ""), *shift) for shift in _arguments(transform, "translatey")),
        *(matrix[4:] for matrix in _arguments(transform, "matrix")),
    ]
    return any(map(_is_far_shift, shifts))


def _is_far_shift(shift: Value) -> bool:
    across, down, *_ = [pixels(term) or 0 for term in shift] + [0, 0]
    return across <= -FAR_BEFORE or across >= FAR_BEYOND or down <= -FAR_BEYOND


def _has_no_area(value: Value) -> bool:
    shape = value[0]
    if not isinstance(shape, Call) or not shape.arguments:
        return False
    terms = shape.arguments
    match shape.name:
        case "circle" | "ellipse":
            return _is_sliver(terms[:1])
        case "rect":
            return _is_empty_rectangle([pixels(term) for term in terms])
        case "inset":
            return _insets_meet(terms)
        case "polygon":
            return any(len(set(map(_coordinate, axis))) == 1 for axis in (terms[::2], terms[1::2]))
    return False


def _is_empty_rectangle(edges: list[float | None]) -> bool:
    match edges:
        case [float() | int() as top, float() | int() as right, float() | int() as bottom, left]:
            return bottom - top <= SLIVER or right - (left or 0) <= SLIVER
    return False


def _insets_meet(insets: Value) -> bool:
    shares = [t.amount if isinstance(t, Number) and t.unit == "%" else 0 for t in insets]
    if len(shares) == 3:
        shares.append(shares[1])
    top, right, bottom, left = (shares * 4)[:4]
    return top + bottom >= 100 or left + right >= 100


def _coordinate(term: object) -> object:
    """A coordinate of a polygon, with zero the same in every unit."""
    return 0 if isinstance(term, Number) and term.amount == 0 else term


def _arguments(value: Value, *names: str) -> Iterator[Value]:
    return (term.arguments for term in value if isinstance(term, Call) and term.name in names)
