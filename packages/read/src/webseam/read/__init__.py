"""A URL as Markdown, whole, with its metadata, sections and best passages.

Each name loads on first use, since the worker processes import this package and need no client.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["BlockingWebReader", "Part", "Passage", "ReadFailure", "WebPage", "WebReader"]

_MODULES = {
    "BlockingWebReader": "_blocking",
    "Part": "_page",
    "Passage": "_page",
    "ReadFailure": "_many",
    "WebPage": "_page",
    "WebReader": "_reader",
}

if TYPE_CHECKING:
    from ._blocking import BlockingWebReader
    from ._many import ReadFailure
    from ._page import Part, Passage, WebPage
    from ._reader import WebReader
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
