"""Find the rules of a page's own style sheets that put text out of sight.

This is no cascade. A rule counts if it is unconditional and no other rule displays the same
class or id, since that is how responsive layouts and scripted panels are written.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice

MAX_RULES = 2_000
# A longer sheet is an inlined framework. Like a linked one, it is not searched for hiding rules.
MAX_SHEET_LENGTH = 20_000

_ZERO = r"(?:0+(?:\.0*)?|\.0+)(?:[a-z]+|%)?\s*(?:[;!]|$)"
_FOLDS = re.compile(
    r";\s*(?:display\s*:\s*none(?!\s*;[^!]{0,500}display\s*:\s*[a-mo-z])"
    r"|(?:content-)?visibility\s*:\s*(?:hidden|collapse))"
)
_BANISHES = re.compile(
    r""";\s*(?:
        (?:left|right|top|text-indent|margin-left|margin-top)\s*:\s*-(?:\d{4}|999|\d{3}r?em)
      | clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]
      | clip-path\s*:\s*(?:inset\(\s*(?:50|100)%\s*\)|circle\(\s*0(?:px|%)?\s*\))
      | transform\s*:\s*scale\(\s*0\s*\)
    )""",
    re.X,
)
_TRANSPARENT = re.compile(rf";\s*opacity\s*:\s*(?:{_ZERO}|0?\.0[0-4])")
_ANIMATED = re.compile(r"transform|transition|animation|will-change")
_CLIPS = re.compile(r"overflow(?:-[xy])?\s*:\s*(?:hidden|clip)")
_FLAT = re.compile(rf";\s*(?:max-)?(?:(?:height|width)\s*:\s*{_ZERO}|height\s*:\s*1px)")
_TINY = re.compile(rf";\s*font-size\s*:\s*(?:{_ZERO}|(?:0?\.\d+|1)p[xt]|0?\.0\d*r?em)")
_COLOUR = re.compile(r";\s*color\s*:([^;!]+)")
_BACKGROUND = re.compile(r";\s*background(?:-color)?\s*:([^;!]+)")
_CLEAR = re.compile(r"transparent|rgba\(\d+,\d+,\d+,0\)")
_SAME_COLOURS = {
    "white": "#fff", "#ffffff": "#fff", "rgb(255,255,255)": "#fff",
    "black": "#000", "#000000": "#000", "rgb(0,0,0)": "#000",
}  # fmt: skip

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_CONDITION = re.compile(r"@(?!layer|media\s+(?:screen|all)\s*\{)[a-z-][^{};@]*\{")
_NESTED_END = re.compile(r"\}\s*\}")
_CLUE = re.compile(
    r""":(?=\s?[-01\#hinrtw])(?:
        (?<=display:)\s*none | (?<=opacity:)\s*0(?!\.) | (?<=font-size:)\s*[01](?![\d.re])
      | (?<=[^-]color:)\s*(?:transparent|white|\#fff) | (?<=height:)\s*[01](?![\d.re])
      | (?<=visibility:)\s*hidden | \s*(?:-999|-\d000|rect\(|inset\()
    )""",
    re.X,
)
_SUBJECT = re.compile(r"[.#][\w-]+$")
_SIMPLE = re.compile(r"[\w\s.#>-]{1,200}")
_NAMELESS = re.compile(r"[.#][\w-]+[ >]+(?:p|span|div)|(?:p|span|div)?\[data-[\w=\"'-]{1,60}\]")
_REST_OF_RULE = re.compile(r"(?![\w-])[^\s{},>]{0,100}+\s*(?:,[^{}]{0,500}+)?\{([^{}]{0,2000})")
_SHOWS = re.compile(r"display\s*:\s*(?!none|\s)|visibility\s*:\s*visible|opacity\s*:\s*1")


class Effect(Enum):
    """What declarations do to an element."""

    FOLDS = auto()  # It is gone with all that it holds, in a way that scripts often undo.
    BANISHES = auto()  # It is moved or clipped out of sight.
    FADES = auto()  # It is transparent, with no sign of an animation to bring it in.
    BLANKS = auto()  # Its text is unreadable, in a way that a child's own style can undo.
    WHITENS = auto()  # The same, unless something darker lies behind.


def effect_of(declarations: str) -> Effect | None:
    css = ";" + declarations.lower()
    is_flat = "overflow" in css and _CLIPS.search(css) and _FLAT.search(css)
    if _FOLDS.search(css) or (is_flat and "padding-" not in css):
        return Effect.FOLDS
    if _BANISHES.search(css):
        return Effect.BANISHES
    if "opacity" in css and _TRANSPARENT.search(css) and not _ANIMATED.search(css):
        return Effect.FADES
    if "font-size" in css and _TINY.search(css):
        return Effect.BLANKS
    colour = _colour(_COLOUR, css) if "color" in css else None
    if colour is None:
        return None
    if "background" in css:  # Gradient lettering is clear text over a clipped background.
        is_same = colour == _colour(_BACKGROUND, css) and not _CLEAR.fullmatch(colour)
        return Effect.BLANKS if is_same else None
    if _CLEAR.fullmatch(colour):
        return Effect.BLANKS
    return Effect.WHITENS if colour == "#fff" else None


def _colour(pattern: re.Pattern[str], declarations: str) -> str | None:
    found = pattern.search(declarations)
    if found is None:
        return None
    value = found[1].replace(" ", "")
    return None if value in ("inherit", "initial", "unset") else _SAME_COLOURS.get(value, value)


class Stylesheet:
    """Concealing rules, indexed by the `.class` or `#id` that ends their selector."""

    def __init__(self, sheets: list[str]) -> None:
        self._css = "".join(sheets)
        short = "".join([sheet for sheet in sheets if len(sheet) <= MAX_SHEET_LENGTH])
        self._displayed: dict[str, bool] = {}
        self.nameless: list[str] = []  # Selectors that end in neither, and fold what they match.
        self.rules: dict[str, list[tuple[str, str]]] = {}
        for selectors, declarations in _suspect_rules(_unconditional(_COMMENT.sub("", short))):
            if "none" not in declarations and effect_of(declarations) is None:
                continue
            for selector in map(str.strip, selectors.split(",")):
                if _SIMPLE.fullmatch(selector) and (subject := _SUBJECT.search(selector)):
                    self.rules.setdefault(subject[0], []).append((selector, declarations))
                elif _NAMELESS.fullmatch(selector) and _FOLDS.search(";" + declarations):
                    self.nameless.append(selector)

    def ever_displays(self, subject: str) -> bool:
        """Whether some rule, at some width or in some state, shows `subject` again."""
        if subject not in self._displayed:
            self._displayed[subject] = any(
                _SHOWS.search(declarations) and effect_of(declarations) is None
                for declarations in _declarations_for(subject, self._css)
            )
        return self._displayed[subject]


def _declarations_for(subject: str, css: str) -> Iterator[str]:
    position = 0
    while (start := css.find(subject, position)) >= 0:
        position = start + len(subject)
        if rule := _REST_OF_RULE.match(css, position):
            yield rule[1]


def _unconditional(css: str) -> str:
    """The sheet less its media queries and other conditional groups."""
    kept, position = [], 0
    while condition := _CONDITION.search(css, position):
        kept.append(css[position : condition.start()])
        close = css.find("}", condition.end())
        if close >= 0 and css.find("{", condition.end(), close) < 0:
            position = close + 1
        else:
            end = _NESTED_END.search(css, condition.end())
            position = end.end() if end else len(css)
    return "".join(kept) + css[position:]


def _suspect_rules(css: str) -> Iterator[tuple[str, str]]:
    # Parsing every rule is slow, so search for the few telling declarations and read outwards.
    end = 0
    for clue in islice(_CLUE.finditer(css), MAX_RULES):
        place = clue.start()
        opening = css.rfind("{", end, place)
        if opening < 0:
            continue
        start = max(end, css.rfind("}", end, opening) + 1)
        start = max(start, css.rfind("{", start, opening) + 1, css.rfind(";", start, opening) + 1)
        end = css.find("}", place) + 1 or len(css) + 1
        yield css[start:opening], css[opening + 1 : end - 1]
