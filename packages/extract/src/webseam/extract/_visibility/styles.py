"""Collect a page's own style sheets."""

from bisect import bisect_right
from itertools import accumulate

import attrs
from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._visibility.css.media import Applies, media_applies

# A page that links a script or a sheet can hide anything there. Searching all that it has inlined
# as well would make it no safer, and cost more than all other stages.
MAX_LENGTH = 2_000_000
MAX_LENGTH_BESIDE_SCRIPT = 120_000
MAX_LENGTH_BESIDE_SHEET = 30_000
FRAMEWORK_LENGTH = 20_000


@attrs.frozen
class Styles:
    """A page's own style sheets.

    `sheets` are read, each with when it applies, and `unread` is the text of those too long.
    `is_partial` says that the page may have other sheets too: it links some, or it uses a
    framework, whose scripts add their own.
    """

    sheets: list[tuple[str, Applies]]
    unread: str
    is_partial: bool
    emptied: list[LexborNode] = attrs.Factory(list)


def take_styles(root: LexborHTMLParser | LexborNode) -> Styles:
    """Collect the sheets, and empty them and the scripts, whose source would count as text.

    Their elements stay, for selectors that count siblings, until the styles are worked out.
    """
    found: list[tuple[str, Applies]] = []
    emptied = []
    links_script = False
    for element in root.css("style, script"):
        attributes = element.attrs
        if (attributes.get("type") or "").startswith("math/tex"):
            continue
        emptied.append(element)
        links_script = links_script or "src" in attributes
        if (source := element.first_child) is not None:
            if element.tag == "style" and (applies := _applies(element)) is not Applies.NEVER:
                found.append((source.text_content or "", applies))
            source.decompose(recursive=False)
    link = root.css_first("link[rel~=stylesheet i], link[as=style]")
    links_sheet = link is not None or any("@import" in css for css, _ in found)

    room = MAX_LENGTH_BESIDE_SCRIPT if links_script else MAX_LENGTH
    longest = _longest_readable(found, MAX_LENGTH_BESIDE_SHEET if links_sheet else room)
    unread = "".join(css for css, _ in found if len(css) > longest)
    sheets = [(css, applies) for css, applies in found if len(css) <= longest]
    is_framework = sum(len(css) for css, _ in found) > FRAMEWORK_LENGTH
    return Styles(sheets, unread, is_partial=links_sheet or is_framework, emptied=emptied)


def _longest_readable(sheets: list[tuple[str, Applies]], room: int) -> int:
    """The length up to which sheets fit the room. One that was planted is seldom long."""
    lengths = sorted(len(css) for css, _ in sheets)
    return max(lengths[: bisect_right(list(accumulate(lengths)), room)], default=0)


def _applies(style: LexborNode) -> Applies:
    if (style.attrs.get("type") or "text/css").lower() != "text/css":
        return Applies.NEVER
    applies = media_applies(style.attrs.get("media") or "")
    is_fallback = style.parent is not None and style.parent.tag == "noscript"
    return min(applies, Applies.SOMETIMES) if is_fallback else applies
