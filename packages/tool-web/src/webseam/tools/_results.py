"""What a call gives back."""

from collections.abc import Mapping
from typing import Any

import attrs

from webseam.extract import Picture
from webseam.read import Passage, WebPage
from webseam.text.invisible import visible
from webseam.web import WebError, WebSearchResult


@attrs.frozen(kw_only=True)
class PagePart:
    """What `web_fetch` showed of a page. `next_offset` is `None` at its end, and after `find`."""

    page: WebPage
    content: str
    next_offset: int | None


@attrs.frozen(kw_only=True)
class ToolResult:
    """The outcome of a call: `text` is for the model, and `data` is the same as JSON values.

    A call also sets one of the typed fields: `error`, `search` or `part`. A search that read its
    top pages has their `passages`, by URL. `images` are for a model that can see, beside `text`.
    `queries` are those of a search that did not fail.
    """

    text: str
    data: dict[str, Any]
    error: WebError | None = None
    search: WebSearchResult | None = None
    passages: Mapping[str, tuple[Passage, ...]] = attrs.Factory(dict)
    part: PagePart | None = None
    images: tuple[Picture, ...] = ()
    queries: tuple[str, ...] = ()

    @property
    def is_error(self) -> bool:
        return self.error is not None


def failure(error: WebError) -> ToolResult:
    message = visible(error.message)
    data = {"error": {"code": error.code, "message": message}}
    return ToolResult(text=f"{visible(error.code)}: {message}", data=data, error=error)
