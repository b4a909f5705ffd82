"""Mend a Word file's runs, since anydoc would keep hidden text and flatten raised text.

The XML is edited as text, since a parser would rename the prefixes that the format relies on.
"""

import re

from webseam.extract._formats.office.scripts import shifted

LEAST_HALF_POINTS = 4
MAX_STYLE_DEPTH = 20

TEXT = re.compile(r"(<w:t(?: [^<>]*)?>)([^<]*)")
# The properties of a tracked change, which follow a run's own, are what it once had.
RUN = (
    r"(?P<start><w:r(?: [^<>]*)?(?<!/)>\s*"
    r"(?:<w:rPr>(?P<properties>(?:(?!\s*</?w:rPr)[^>]*+>)*+))?)"
    r"(?P<content>(?:(?!\s*</?w:[rp][ >])[^>]*+>)*+)"
)
PARAGRAPH_START = (
    r"<w:p(?: [^<>]*)?(?<!/)>\s*"
    r"(?:<w:pPr>(?P<paragraph>(?:(?!\s*</?w:(?:[rp]Pr|p>))[^>]*+>)*+))?"
)
_HOLDER_START = (
    r"<w:(?P<holder>tbl|tc|txbxContent)(?: [^<>]*)?(?<!/)>\s*"
    r"(?P<looks><w:t(?:bl|c)Pr>(?:(?!\s*</w:t(?:bl|c)Pr>|\s*<w:p[ >])[^>]*+>)*+)?"
)
_PIECE = re.compile(rf"{RUN}|{PARAGRAPH_START}|{_HOLDER_START}|</w:(?P<end>tbl|tc|txbxContent)>")
_STYLE = re.compile(
    r"""<w:style [^<>]*w:styleId=["']([^"']*)(.*?)(?=</w:style>|<w:style |\Z)""", re.DOTALL
)
_VANISH = re.compile(r"""<w:vanish(?: w:val=["'](\w+)["'])?\s*/?>""")
_NEAR_WHITE = re.compile(r"(?:f[5-9a-f]){3}", re.I)
_SHADING = re.compile(
    r"""<w:highlight w:val=["'](?!none|white)|<w:shd [^<>]*w:val=["'](?!clear|nil)"""
    r"""|<w:shd [^<>]*w:fill=["'](?!auto|(?i:ffffff))"""
)
_PAINTED_PAGE = re.compile(r"""<w:background (?![^<>]*(?i:ffffff))|behindDoc=["'](?:1|true)""")
_OFF = ("0", "false", "off")


def value_of(name: str, properties: str) -> str:
    """The value of the first property with this name, or nothing."""
    found = re.search(rf"""<w:{name} (?:[^<>]* )?w:val=["']([^"']*)""", properties)
    return found[1] if found else ""


class Styles:
    """Gives an element's properties as XML, followed by those that it takes from its style."""

    def __init__(self, xml: str) -> None:
        own = dict(_STYLE.findall(xml))
        self._whole: dict[str, str] = {}
        for name, body in own.items():
            chain = [body]
            while len(chain) < MAX_STYLE_DEPTH and (
                base := own.get(value_of("basedOn", chain[-1]))
            ):
                chain.append(base)
            self._whole[name] = "".join(chain)

    def named_in(self, properties: str | None, kind: str) -> str:
        return self._whole.get(value_of(kind, properties), "") if properties else ""

    def of_run(self, run: str | None, paragraph: str | None) -> str:
        return (run or "") + self.named_in(run, "rStyle") + self.named_in(paragraph, "pStyle")


class Mender:
    """Mends the parts of one file. `had_hidden_text` tells whether any text went."""

    def __init__(self, styles: Styles) -> None:
        self.had_hidden_text = False
        self._styles = styles
        self._paragraph = ""
        self._is_shaded = [False]  # The page, and each table, cell or text box that is open.

    def mended(self, xml: str) -> str:
        self._is_shaded = [_PAINTED_PAGE.search(xml) is not None]
        return _PIECE.sub(self._read, xml)

    def _read(self, piece: re.Match[str]) -> str:
        if piece["start"]:
            return self._mended_run(piece)
        if piece["holder"]:
            looks = (piece["looks"] or "") + self._styles.named_in(piece["looks"], "tblStyle")
            is_shaded = piece["holder"] == "txbxContent" or _SHADING.search(looks) is not None
            self._is_shaded.append(is_shaded or self._is_shaded[-1])
        elif piece["end"]:
            self._is_shaded = self._is_shaded[:-1] or self._is_shaded
        else:
            self._paragraph = piece["paragraph"] or ""
        return piece[0]

    def _mended_run(self, run: re.Match[str]) -> str:
        properties = self._styles.of_run(run["properties"], self._paragraph)
        if not properties:
            return run[0]
        if self._is_hidden(properties):
            self.had_hidden_text |= any(text.strip() for _, text in TEXT.findall(run["content"]))
            return run["start"] + TEXT.sub(_without_words, run["content"])
        if (shift := value_of("vertAlign", properties)) in ("superscript", "subscript"):
            is_raised = shift == "superscript"
            return run["start"] + TEXT.sub(
                lambda text: text[1] + shifted(text[2], is_raised=is_raised), run["content"]
            )
        return run[0]

    def _is_hidden(self, properties: str) -> bool:
        if (vanish := _VANISH.search(properties)) and vanish[1] not in _OFF:
            return True
        size = value_of("sz", properties)
        if size.isdecimal() and int(size[:4]) < LEAST_HALF_POINTS:
            return True
        if self._is_shaded[-1] or not _NEAR_WHITE.fullmatch(value_of("color", properties)):
            return False
        return not _SHADING.search(properties + self._paragraph)


def _without_words(text: re.Match[str]) -> str:
    """A run's text emptied, unless it is a white space, which still parts the words around it."""
    return text[0] if text[2].isspace() else text[1]
