"""The main content of HTML pages, feeds and documents as Markdown, without the network.

The converters load on first use, so a process that only handles documents needs no parser.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from webseam.extract._document import (
    Anchor,
    Definition,
    Document,
    ExtractError,
    Heading,
    Ocr,
    Picture,
    Scan,
    UnsupportedFormat,
)

__all__ = [
    "Anchor",
    "Definition",
    "Document",
    "ExtractError",
    "Heading",
    "Ocr",
    "Picture",
    "Scan",
    "UnsupportedFormat",
    "extract",
    "extract_any",
    "extract_feed",
    "extract_pdf",
]

_CONVERTER_MODULES = {
    "extract": "html",
    "extract_any": "dispatch",
    "extract_feed": "feed",
    "extract_pdf": "pdf",
}

if TYPE_CHECKING:
    from webseam.extract._formats.dispatch import extract_any
    from webseam.extract._formats.feed import extract_feed
    from webseam.extract._formats.html import extract
    from webseam.extract._formats.pdf import extract_pdf
else:

    def __getattr__(name: str) -> object:
        if name not in _CONVERTER_MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}._formats.{_CONVERTER_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
