"""Word files. anydoc would keep hidden text and flatten raised text, so runs are mended first.

The XML is edited as text, since a parser would rename the prefixes that the format relies on.
"""

import re
from xml.parsers import expat

import attrs

from webseam.extract._document import Document
from webseam.extract._formats.office.archive import MAX_DOCUMENT_BYTES, Archive, damaged
from webseam.extract._formats.office.library import parse, write_document
from webseam.extract._formats.office.scripts import shifted

# A run that has properties. Those of a tracked change, which follow its own, are what it once had.
_RUN = re.compile(
    r"(?P<start><w:r(?: [^<>]*)?>\s*<w:rPr>(?P<properties>(?:(?!</?w:rPr)[^>]*+>)*+))"
    r"(?P<content>(?:(?!\s*</?w:r[ >])[^>]*+>)*+)"
)
_TEXT = re.compile(r"(<w:t(?: [^<>]*)?>)([^<]*)")
_VANISH = re.compile(r"""<w:vanish(?: w:val=["'](\w+)["'])?\s*/?>""")
_SHIFT = re.compile(r"""<w:vertAlign w:val=["'](super|sub)script""")
_RUN_STYLE = re.compile(r"""<w:rStyle w:val=["']([^"']*)""")
_STYLE = re.compile(r"""<w:style [^<>]*w:styleId=["']([^"']*)(.*?)</w:style>""", re.DOTALL)
_MAIN = r"word/document\d*\.xml"
_OFF = ("0", "false", "off")


def read_word(archive: Archive, url: str | None) -> Document:
    archive.check_size(MAX_DOCUMENT_BYTES)
    for name in archive.names(_MAIN):
        _check_whole(archive.read(name))
    styles = dict(_STYLE.findall(_source(archive, "word/styles.xml")))
    mended = {
        name: _RUN.sub(lambda run: _mended(run, styles), _source(archive, name))
        for name in archive.names(rf"{_MAIN}|word/(foot|end)notes\.xml")
    }
    data = archive.repacked({n: xml.encode(errors="surrogateescape") for n, xml in mended.items()})
    document = write_document(parse(data), url, archive.title())
    has_comments = "<w:comment " in _source(archive, "word/comments.xml")
    return attrs.evolve(document, notice="Comments are left out." if has_comments else None)


def _check_whole(xml: bytes) -> None:
    """anydoc reads up to a fault, and says nothing of the rest."""
    try:
        expat.ParserCreate().Parse(xml, True)
    except expat.ExpatError as error:
        raise damaged() from error


def _source(archive: Archive, name: str) -> str:
    return archive.read(name).decode(errors="surrogateescape") if name in archive else ""


def _mended(run: re.Match[str], styles: dict[str, str]) -> str:
    style = _RUN_STYLE.search(run["properties"])
    properties = run["properties"] + (styles.get(style[1], "") if style else "")
    if (vanish := _VANISH.search(properties)) and vanish[1] not in _OFF:
        return run["start"] + _TEXT.sub(r"\1", run["content"])
    if shift := _SHIFT.search(properties):
        is_raised = shift[1] == "super"
        return run["start"] + _TEXT.sub(
            lambda text: text[1] + shifted(text[2], is_raised=is_raised), run["content"]
        )
    return run[0]
