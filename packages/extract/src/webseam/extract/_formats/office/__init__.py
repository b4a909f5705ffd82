"""Word, Excel, PowerPoint and EPUB files and their relatives, through the `documents` extra.

Telling them apart takes only the standard library, so that an install without the extra can say
what is missing. The modules that need it are imported when such a file comes.
"""

from importlib.util import find_spec

import attrs

from webseam.extract._document import Document, MissingExtra
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.office.archive import Archive, has_member
from webseam.extract._formats.office.hidden import HIDDEN_NOTICE, shown_opendocument, shown_rtf
from webseam.extract._formats.source import Source, not_a_document
from webseam.text.sniffing import ZIP

_MANIFESTS = r"META-INF/(container|manifest)\.xml|\[Content_Types\]\.xml"


def convert_office(source: Source) -> Document:
    data, is_zip = source.data, source.data.startswith(ZIP)
    if is_zip and has_member(data, r"word/document\d*\.xml"):
        _require_extra("a Word file")
        from webseam.extract._formats.office.word import read_word

        return read_word(Archive(data), source.url)
    if is_zip and has_member(data, r"xl/workbook\.xml"):
        _require_extra("an Excel workbook")
        from webseam.extract._formats.office.workbook import read_workbook

        return read_workbook(Archive(data), source.url, Budget(source.seconds))
    if is_zip and has_member(data, r"ppt/presentation\.xml"):
        _require_extra("a PowerPoint deck")
        from webseam.extract._formats.office.slides import read_slides

        return read_slides(Archive(data), source.url)
    if is_zip and not has_member(data, _MANIFESTS):
        raise not_a_document()
    _require_extra("an EPUB book or an Office file")
    from webseam.extract._formats.office.library import parse, write_document

    if is_zip:
        archive = Archive(data)
        shown = shown_opendocument(archive)
        data = shown or archive.repacked()
    else:
        shown = shown_rtf(data) if data.startswith(b"{") else None
    document = write_document(parse(shown or data), source.url)
    return attrs.evolve(document, notice=HIDDEN_NOTICE) if shown else document


def _require_extra(what: str) -> None:
    if not find_spec("anydoc"):
        raise MissingExtra(f"This is {what}, and reading it needs the `documents` extra.")
