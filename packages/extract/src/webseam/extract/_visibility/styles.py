"""Collect a page's own style sheets."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, islice

import attrs
from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.page import Page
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


class NamesInUse:
    """The classes and ids under a root. Ask with `in`, for `.class` or `#id` in any case."""

    def __init__(self, root: LexborNode) -> None:
        self._root = root

    def __contains__(self, name: str) -> bool:
        return name[1:].lower() in (self.classes if name[0] == "." else self._ids)

    @cached_property
    def classes(self) -> set[str]:
        written = {element.attrs["class"] or "" for element in self._root.css("[class]")}
        return set(" ".join(written).lower().split())

    @cached_property
    def _ids(self) -> set[str]:
        return {(element.id or "").lower() for element in self._root.css("[id]")}


@attrs.frozen
class Styles:
    """A page's own style sheets, each with when it applies.

    A sheet longer than `longest_read` is not read whole. `is_partial` says that the page may have
    other sheets too: it links some, or it uses a framework, whose scripts add their own.
    """

    sheets: list[tuple[str, Applies]]
    longest_read: int
    is_partial: bool
    emptied: list[LexborNode] = attrs.Factory(list)

    def read_and_unread(self, names: NamesInUse) -> tuple[list[tuple[str, Applies]], str]:
        """What is to be read of each sheet, and what is skipped of the long ones."""
        read, unread = [], ""
        for css, applies in self.sheets:
            if len(css) > self.longest_read:
                css, rest = _split_off_hiding_rules(css, names)
                unread += rest
            read.append((css, applies))
        return read, unread


def take_styles(page: Page) -> Styles:
    """Collect the sheets, and empty them and the scripts, whose source would count as text.

    Their elements stay, for selectors that count siblings, until the styles are worked out.
    """
    return _take(page.tree, page.by_tag["style"] + page.by_tag["script"])


def take_shadow_styles(content: LexborNode) -> Styles:
    """`take_styles` for a template, whose text inherits from elements that are out of its reach."""
    return attrs.evolve(_take(content, content.css("style, script")), is_partial=True)


def _take(root: LexborHTMLParser | LexborNode, elements: list[LexborNode]) -> Styles:
    found: list[tuple[str, Applies]] = []
    emptied = []
    links_script = False
    for element in elements:
        attributes = element.attributes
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
    is_framework = sum(len(css) for css, _ in found) > FRAMEWORK_LENGTH
    return Styles(found, longest, is_partial=links_sheet or is_framework, emptied=emptied)


def _split_off_hiding_rules(css: str, names: NamesInUse) -> tuple[str, str]:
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
        if depth == 0 and opened == 1 and _decides_alone(css[start:end], css, names):
            rest.append(css[taken:start])
            hiding.append(css[start:end])
            taken = end
        depth, counted = depth + opened - 1, end
    return "".join(hiding), "".join(rest) + css[taken:]


def _decides_alone(rule: str, css: str, names: NamesInUse) -> bool:
    """Whether the name that a rule ends in is used on the page, and by no rule that may show it."""
    name = _LAST_NAME.search(rule[-MAX_RULE_LENGTH:])
    if name is None or name[1] not in names:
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
