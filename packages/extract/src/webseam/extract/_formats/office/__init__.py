"""Word, Excel, PowerPoint and EPUB files and their relatives, through the `documents` extra.

Telling them apart takes only the standard library, so that an install without the extra can say
what is missing. The modules that need it are imported when such a file comes.
"""

from importlib.util import find_spec

from webseam.extract._document import Document, UnsupportedFormat
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.office.archive import Archive, has_member
from webseam.extract._formats.source import Source

# Office files from before 2007, and encrypted ones of any age; then RTF.
_OTHER_SIGNATURES = (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf")


def is_docx(source: Source) -> bool:
    return has_member(source.data, r"word/document\d*\.xml")


def is_xlsx(source: Source) -> bool:
    return has_member(source.data, r"xl/workbook\.xml")


def is_pptx(source: Source) -> bool:
    return has_member(source.data, r"ppt/presentation\.xml")


def is_other(source: Source) -> bool:
    """EPUB, OpenDocument, and the older and rarer formats of Office."""
    manifests = r"META-INF/(container|manifest)\.xml|\[Content_Types\]\.xml"
    return source.data.startswith(_OTHER_SIGNATURES) or has_member(source.data, manifests)


def convert_docx(source: Source) -> Document:
    _require_extra("a Word file")
    from webseam.extract._formats.office.word import read_word

    return read_word(Archive(source.data), source.url)


def convert_xlsx(source: Source) -> Document:
    _require_extra("an Excel workbook")
    from webseam.extract._formats.office.workbook import read_workbook

    return read_workbook(Archive(source.data), source.url, Budget(source.seconds))


def convert_pptx(source: Source) -> Document:
    _require_extra("a PowerPoint deck")
    from webseam.extract._formats.office.slides import read_slides

    return read_slides(Archive(source.data), source.url)


def convert_other(source: Source) -> Document:
    _require_extra("an EPUB book or an Office file")
    from webseam.extract._formats.office.library import parse, write_document

    is_zip = not source.data.startswith(_OTHER_SIGNATURES)
    data = Archive(source.data).repacked() if is_zip else source.data
    return write_document(parse(data), source.url)


def _require_extra(what: str) -> None:
    if not find_spec("anydoc"):
        raise UnsupportedFormat(
            f"This is {what}, and reading it needs the `documents` extra. Install "
            "webseam[documents] from where you installed webseam."
        )
