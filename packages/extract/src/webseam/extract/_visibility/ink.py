"""The ways in which styles make text unreadable and leave its element in place.

Size and colour are inherited, and a descendant may set them again. Each test here is therefore
of one element's own text, and answers no wherever the page leaves room for doubt.
"""

from selectolax.lexbor import LexborNode

from webseam.extract._patterns import lazy_pattern
from webseam.extract._visibility.css.cascade import Cascade, lineage
from webseam.extract._visibility.css.values import Colour, Number, Value, colour, length, pixels

SMALLEST_READABLE_SIZE = 3.5  # In pixels.
DEFAULT_SIZE = 16
# Pages that scale with the screen set the root's size by script, commonly to this.
LARGEST_ROOT_SIZE = 100
FAINTEST_ALPHA = 0.05
LEAST_DIFFERENCE = 0.04  # Between ink and backdrop, in the channel where they differ most.
WHITE = Colour((1, 1, 1), 1)

_ROOT_SIZE = lazy_pattern(r"(?:html|:root)[^{}]{0,50}\{[^}]{0,500}font")
_INHERITED: tuple[Value, ...] = ((), ("inherit",), ("unset",), ("currentcolor",))
# Browsers give these a colour and a backdrop of their own.
_SELF_COLOURED = frozenset({"a", "button", "mark"})
# Sheets often reach these by their tag alone.
_OFTEN_STYLED = frozenset({"a", "li"})


def is_invisible(cascade: Cascade, element: LexborNode) -> bool:
    for node in lineage(element):
        values = set(cascade.values(node, "visibility")).difference(_INHERITED)
        if values:
            return values <= {("hidden",), ("collapse",)}
    return False


def is_tiny(cascade: Cascade, element: LexborNode) -> bool:
    scale = 1.0
    for node in lineage(element):
        sizes = [size for size in cascade.values(node, "font-size") if size not in _INHERITED]
        factors = [_relative_size(size) for size in sizes]
        if sizes and None in factors:
            return scale * max(_size(cascade, size) for size in sizes) < SMALLEST_READABLE_SIZE
        scale *= max((factor or 0 for factor in factors), default=1)
        if scale * LARGEST_ROOT_SIZE < SMALLEST_READABLE_SIZE:
            return True
        if not sizes and _may_be_restyled(cascade, node):
            return False
    return not cascade.is_partial and scale * DEFAULT_SIZE < SMALLEST_READABLE_SIZE


def is_colourless(cascade: Cascade, element: LexborNode) -> bool:
    """Whether an element's text is transparent, or the colour of what lies behind it."""
    found = _ink(cascade, element, "text-fill-color") or _ink(cascade, element, "color")
    if found is None:
        return False
    ink, source = found
    if ink.alpha < FAINTEST_ALPHA:
        is_blank = not _is_cut_from_a_picture(cascade, element, source)
    else:
        backdrop = _backdrop(cascade, element)
        is_blank = backdrop is not None and are_alike(ink, backdrop)
    return is_blank and not _is_outlined(cascade, element)


def are_alike(ink: Colour, backdrop: Colour) -> bool:
    difference = max(abs(a - b) for a, b in zip(ink.rgb, backdrop.rgb, strict=True))
    return difference * ink.alpha < LEAST_DIFFERENCE


def _relative_size(size: Value) -> float | None:
    term = size[0]
    if isinstance(term, Number) and term.unit in ("em", "%"):
        return term.amount / 100 if term.unit == "%" else term.amount
    return None


def _size(cascade: Cascade, size: Value) -> float:
    """A font size in pixels, or more where that is in doubt."""
    term = size[0]
    if isinstance(term, Number) and term.unit == "rem":
        is_root_resized = cascade.is_partial or _ROOT_SIZE.search(cascade.sheets.text)
        return term.amount * (LARGEST_ROOT_SIZE if is_root_resized else DEFAULT_SIZE)
    is_valid = isinstance(term, Number) and term.amount >= 0 and (term.unit or term.amount == 0)
    stated = pixels(term) if is_valid else None
    return DEFAULT_SIZE if stated is None else stated


def _may_be_restyled(cascade: Cascade, element: LexborNode) -> bool:
    """Whether a sheet that we have not read is likely to have a rule for the element."""
    return cascade.is_partial and (element.tag in _OFTEN_STYLED or "class" in element.attrs)


def _ink(cascade: Cascade, element: LexborNode, name: str) -> tuple[Colour, LexborNode] | None:
    """The one colour that the element has for a property, and the element that sets it."""
    for node in lineage(element):
        values = set(cascade.values(node, name))
        if not values.issubset(_INHERITED):
            ink = colour(values.pop()[0]) if len(values) == 1 else None
            return (ink, node) if ink else None
        if node.tag in _SELF_COLOURED or _may_be_restyled(cascade, node):
            break
    return None


def _is_cut_from_a_picture(cascade: Cascade, element: LexborNode, source: LexborNode) -> bool:
    """Whether clear text may be gradient lettering, which a background shows through."""
    if _may_be_restyled(cascade, source):
        return True
    clips = (cascade.values(node, "background-clip") for node in lineage(element))
    return any(("text",) in clip for clip in clips) or cascade.ever(source, "animation")


def _is_outlined(cascade: Cascade, element: LexborNode) -> bool:
    names = ("text-shadow", "text-stroke", "text-stroke-width", "mix-blend-mode")
    return any(cascade.ever(node, name) for node in lineage(element) for name in names)


def _backdrop(cascade: Cascade, element: LexborNode) -> Colour | None:
    """The one plain colour behind an element's text, or None if anything else may be there."""
    for node in lineage(element):
        if cascade.ever(node, "background-image") or "background" in node.attrs:
            return None
        values = set(cascade.values(node, "background-color"))
        if len(values) > 1:
            return None
        if value := values.pop():
            stated = colour(value[0])
            if stated is None or stated.alpha > 0:
                return stated if stated and stated.alpha == 1 else None
        if _may_be_restyled(cascade, node) or _may_overlap(cascade, node):
            return None
        if node.tag == "html" and not cascade.is_partial:
            return None if cascade.ever(node, "color-scheme", besides="light") else WHITE
    return None


def _may_overlap(cascade: Cascade, element: LexborNode) -> bool:
    """Whether an element may be laid over something, or have something laid under its text."""
    return (
        element.tag in _SELF_COLOURED - {"a"}
        or cascade.ever(element, "position", besides="static")
        or cascade.ever(element, "transform")
        or cascade.ever(element, "box-shadow")
        or cascade.ever(element, "grid-area")
        or any((length(top) or 0) < 0 for top in cascade.values(element, "margin-top"))
    )
