"""Collect a page's own style sheets."""

from bisect import bisect_right
from itertools import accumulate, islice

import attrs
from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._patterns import lazy_pattern
from webseam.extract._visibility.css.media import Applies, media_applies
from webseam.extract._visibility.css.sheets import occurrences

# A page that links a script or a sheet can hide anything there. Reading all that it has inlined
# would cost more than all other stages, so its longest sheets give only the rules that hide.
MAX_LENGTH = 2_000_000
MAX_LENGTH_BESIDE_SCRIPT = 120_000
MAX_LENGTH_BESIDE_SHEET = 30_000
FRAMEWORK_LENGTH = 20_000
MAX_RULE_LENGTH = 500
MAX_HIDING_RULES = 500  # In a long sheet, counted from its end.

# Starting from the colon and the value lets the search skip nearly everything.
_HIDES = lazy_pattern(
    r":(?=\s?[-nhtr0.1])(?:(?<=display:)\s?none|(?<=visibility:)\s?hidden|(?<=clip:)\s?rect"
    r"|(?<=[{;\s]color:)\s?transparent|\s?-(?:999|\d{4})"
    r"|(?:(?<=opacity:)|(?<=font-size:)|(?<=[{;\s]height:)|(?<=max-height:))"
    r"\s?(?:0|1px|0px)\s?[;!}])"
)
_LAST_NAME = lazy_pattern(r"([.#][a-zA-Z_][\w-]*+)\s*\{")


@attrs.frozen
class Styles:
    """A page's own style sheets.

    `sheets` are read, each with when it applies, and `unread` is what was skipped of the long ones.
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
    sheets, unread = [], ""
    for css, applies in found:
        if len(css) > longest:
            css, rest = _split_off_hiding_rules(css, root)
            unread += rest
        sheets.append((css, applies))
    is_framework = sum(len(css) for css, _ in found) > FRAMEWORK_LENGTH
    return Styles(sheets, unread, is_partial=links_sheet or is_framework, emptied=emptied)


def _split_off_hiding_rules(css: str, root: LexborHTMLParser | LexborNode) -> tuple[str, str]:
    """The rules that may hide something whatever the screen, and the rest of the sheet."""
    hiding: list[str] = []
    rest: list[str] = []
    taken = counted = depth = 0
    for found in list(_HIDES.finditer(css))[-MAX_HIDING_RULES:]:
        if found.start() < counted:
            continue
        start = max(css.rfind("}", counted, found.start()) + 1, counted)
        end = css.find("}", found.start()) + 1 or len(css)
        depth += css.count("{", counted, start) - css.count("}", counted, start)
        opened = css.count("{", start, end)
        if depth == 0 and opened == 1 and _decides_alone(css[start:end], css, root):
            rest.append(css[taken:start])
            hiding.append(css[start:end])
            taken = end
        depth, counted = depth + opened - 1, end
    return "".join(hiding), "".join(rest) + css[taken:]


def _decides_alone(rule: str, css: str, root: LexborHTMLParser | LexborNode) -> bool:
    """Whether the name that a rule ends in is used on the page, and by no rule that may show it."""
    name = _LAST_NAME.search(rule[-MAX_RULE_LENGTH:])
    if name is None or root.css_first(name[1]) is None:
        return False
    following = (css[at + len(name[1]) : at + len(name[1]) + 1] for at in occurrences(name[1], css))
    return len(list(islice((sign for sign in following if sign in "{,.:[ \n"), 2))) == 1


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
