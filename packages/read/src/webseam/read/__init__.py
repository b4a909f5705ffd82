"""A URL as Markdown, whole, with its metadata, sections and best passages."""

from ._blocking import BlockingWebReader
from ._page import Part, Passage, ReadFailure, WebPage
from ._reader import WebReader
from ._settings import ReadLimits

__all__ = [
    "BlockingWebReader",
    "Part",
    "Passage",
    "ReadFailure",
    "ReadLimits",
    "WebPage",
    "WebReader",
]
