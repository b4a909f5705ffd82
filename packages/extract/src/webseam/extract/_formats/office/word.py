"""Word files: mend what anydoc would get wrong, and add the page headers and footers."""

import re
from collections.abc import Iterator
from html import unescape
from xml.parsers import expat

import attrs

from webseam.extract._document import Document
from webseam.extract._formats.office.archive import MAX_DOCUMENT_BYTES, Archive, damaged
from webseam.extract._formats.office.hidden import HIDDEN_NOTICE
from webseam.extract._formats.office.library import parse, write_document
from webseam.extract._formats.office.word_code import CODE_STYLE, with_code_marked
from webseam.extract._formats.office.word_runs import Mender, Styles
from webseam.text.invisible import one_line

_MAIN = r"word/document\d*\.xml"
_STYLES = "word/styles.xml"
_NO_STYLES = (
    '<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"></w:styles>'
)
_WRITTEN = re.compile(r"<w:t(?: [^<>]*)?>([^<]*)|</w:p>|<w:(?:p?tab|br)\b")
_SECOND_COPY = re.compile(r"<mc:Fallback>.*?(?:</mc:Fallback>|\Z)", re.DOTALL)
_PAGE_NUMBER = re.compile(r"\W*(?:(?:\w+\.? ?)?\d+(?: ?(?:\w+|/) ?\d+)?)?\W*")


def read_word(archive: Archive, url: str | None) -> Document:
    archive.check_size(MAX_DOCUMENT_BYTES)
    for name in archive.names(_MAIN):
        _check_whole(archive.read(name))
    styles_xml = _source(archive, _STYLES) or _NO_STYLES
    styles = Styles(styles_xml)
    mender = Mender(styles)
    parts = {_STYLES: styles_xml.replace("</w:styles>", f"{CODE_STYLE}</w:styles>")}
    for name in archive.names(rf"{_MAIN}|word/(foot|end)notes\.xml"):
        parts[name] = with_code_marked(mender.mended(_source(archive, name)), styles, styles_xml)
    data = archive.repacked({n: xml.encode(errors="surrogateescape") for n, xml in parts.items()})
    margins = list(dict.fromkeys(_margins(archive, mender)))
    document = write_document(parse(data), url, archive.title(), margins)
    notices = [HIDDEN_NOTICE] if mender.had_hidden_text else []
    if "<w:comment " in _source(archive, "word/comments.xml"):
        notices.append("Comments are left out.")
    return attrs.evolve(document, notice=" ".join(notices) or None)


def _margins(archive: Archive, mender: Mender) -> Iterator[str]:
    """A line for each page header and footer that says more than the page's number."""
    for kind in ("header", "footer"):
        for name in sorted(archive.names(rf"word/{kind}\d*\.xml")):
            xml = mender.mended(_SECOND_COPY.sub("", _source(archive, name)))
            pieces = (" " if found[1] is None else found[1] for found in _WRITTEN.finditer(xml))
            text = one_line(unescape("".join(pieces)))
            if text and not ("PAGE" in xml and _PAGE_NUMBER.fullmatch(text)):
                yield f"(Page {kind}: {text})"


def _check_whole(xml: bytes) -> None:
    """Refuse XML with a fault, up to which anydoc would read and say nothing of the rest."""
    try:
        expat.ParserCreate().Parse(xml, True)
    except expat.ExpatError as error:
        raise damaged() from error


def _source(archive: Archive, name: str) -> str:
    return archive.read(name).decode(errors="surrogateescape") if name in archive else ""
