"""Mark the paragraphs of a Word file that only their font shows to be code.

They get a style that anydoc knows for code, so that it keeps their white space.
"""

import re
from html import escape, unescape

from webseam.extract._formats.office.word_runs import PARAGRAPH_START, RUN, Styles

LEAST_SENTENCE_WORDS = 5

CODE_STYLE = (
    '<w:style w:type="paragraph" w:styleId="WebseamCode"><w:name w:val="Source Code"/></w:style>'
)
_CODE_BLOCK = '<w:p><w:pPr><w:pStyle w:val="WebseamCode"/></w:pPr><w:r>{}</w:r></w:p>'
_CODE_LINE = '<w:t xml:space="preserve">{}</w:t>'
_PARAGRAPH = re.compile(
    rf"<w:p(?: [^<>]*)?/>|{PARAGRAPH_START}(?P<rest>(?:(?!\s*</?w:p[ >/])[^>]*+>)*+)\s*</w:p>"
)
_RUN = re.compile(RUN)
_WRITTEN = re.compile(r"<w:t(?: [^<>]*)?>([^<]*)|<w:(tab|br|cr)\b")
_FONT = re.compile(r"""<w:rFonts [^<>]*w:ascii(?:Theme)?=["']([^"']*)""")
_FIXED_WIDTH = re.compile(r"mono\b|courier|consol|menlo|monaco|\bcode\b|cascadia", re.I)
# What a line of code cannot carry.
_MORE_THAN_TEXT = re.compile(
    r"<w:(?:numPr|outlineLvl|drawing|pict|object|sectPr|\w+noteReference|fldChar|moveFrom)\b|<m:"
    r"""|w:val=["'](?i:heading|title)"""
)
_CODE_SIGN = re.compile(r"^\s|[=_{}<>\\|]|^[$#]|\w\(|[a-z][./][a-z]| --?[a-z]|;$")


def with_code_marked(xml: str, styles: Styles, styles_xml: str) -> str:
    """The XML with each stretch of code as one paragraph of `CODE_STYLE`."""
    if not _FIXED_WIDTH.search(" ".join(_FONT.findall(xml + styles_xml))):
        return xml
    pieces: list[str] = []
    done = 0
    for stretch in _stretches(xml, styles):
        lines = "\n".join(text for _, text in stretch).split("\n")
        if _is_code(lines, is_typed="Courier" in _fonts(stretch, styles)):
            code = "<w:br/>".join(_CODE_LINE.format(escape(line)) for line in lines)
            pieces += xml[done : stretch[0][0].start()], _CODE_BLOCK.format(code)
            done = stretch[-1][0].end()
    return "".join([*pieces, xml[done:]])


_Line = tuple[re.Match[str], str]  # A paragraph, and its text.


def _stretches(xml: str, styles: Styles) -> list[list[_Line]]:
    """The runs of neighbouring paragraphs that are blank, or wholly in a font of fixed width."""
    stretches: list[list[_Line]] = []
    for paragraph in _PARAGRAPH.finditer(xml):
        text = _text_if_fixed(paragraph, styles)
        if text is None:
            continue
        between = xml[stretches[-1][-1][0].end() : paragraph.start()] if stretches else "<w:p"
        if not re.search(r"</?w:(?!bookmark)", between):
            stretches[-1].append((paragraph, text))
        elif text.strip():
            stretches.append([(paragraph, text)])
    return stretches


def _text_if_fixed(paragraph: re.Match[str], styles: Styles) -> str | None:
    if _MORE_THAN_TEXT.search(paragraph[0] + styles.named_in(paragraph["paragraph"], "pStyle")):
        return None
    line = ""
    for run in _RUN.finditer(paragraph["rest"] or ""):
        written = _WRITTEN.findall(run["content"])
        text = "".join(text or {"": "", "tab": "\t"}.get(sign, "\n") for text, sign in written)
        font = _FONT.search(styles.of_run(run["properties"], paragraph["paragraph"]))
        if text.strip() and not (font and _FIXED_WIDTH.search(font[1])):
            return None
        line += text
    return unescape(line)


def _fonts(stretch: list[_Line], styles: Styles) -> str:
    first = stretch[0][0]
    return first[0] + styles.named_in(first["paragraph"], "pStyle")


def _is_code(lines: list[str], *, is_typed: bool) -> bool:
    """Whether lines of fixed width are code. Sentences are not, and Courier needs signs of code."""
    lines = [line for line in lines if line.strip()]
    if sum(len(line) for line in lines if _is_sentence(line)) > sum(map(len, lines)) / 2:
        return False
    return not is_typed or sum(bool(_CODE_SIGN.search(line)) for line in lines) >= len(lines) / 3


def _is_sentence(line: str) -> bool:
    is_closed = line.rstrip().endswith((".", "!", "?", "。")) and line.strip()[0].isalpha()
    return is_closed and (len(line.split()) >= LEAST_SENTENCE_WORDS or not line.isascii())
