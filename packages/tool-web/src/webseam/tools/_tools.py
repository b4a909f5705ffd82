"""`WebTools`: takes a model's call, and gives back something that the model can act on."""

import asyncio
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs

from webseam.web import Settings, WebError, WebFetchBody, WebService

from . import _wording as wording
from ._definitions import FETCH, SEARCH, SHARED_GUIDANCE, SchemaFormat
from ._page_view import show_page
from ._reader import Ask, Reader
from ._settings import ToolSettings

# A fragment names a place in the same download, unless it is the route of a scripted page.
_ANCHOR = re.compile("#[^#/!]*$")
_MAX_FIND_QUERY = 1000


@attrs.frozen(kw_only=True)
class ToolResult:
    """`text` is for the model, and `data` is the same result as JSON values for a program."""

    text: str
    data: dict[str, Any]
    error: WebError | None = None

    @property
    def is_error(self) -> bool:
        return self.error is not None


class WebTools:
    """`web_search` and `web_fetch` over a `WebService`, which is closed with them.

    `settings` are those of `[tools]`. Without them the defaults hold.
    """

    def __init__(self, web: WebService, settings: Settings | None = None) -> None:
        self.web = web
        self._settings = settings.table("tools", ToolSettings) if settings else ToolSettings()
        switches = ((SEARCH, self._settings.search), (FETCH, self._settings.fetch))
        self._tools = {tool.name: tool for tool, on in switches if on}
        self._reader = Reader(web, self._settings)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """Use the installed plugins and the user's settings; see `Settings.load`."""
        return cls.from_settings(Settings.load(config, **overrides))

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use the installed plugins and settings that are already loaded."""
        return cls(WebService.from_settings(settings), settings)

    def schemas(self, format: SchemaFormat) -> list[dict[str, Any]]:
        """The tools that are switched on, whether or not a provider is usable."""
        return [tool.schema(format) for tool in self._tools.values()]

    @property
    def guidance(self) -> str:
        """A few sentences for the system prompt."""
        sentences = [tool.guidance for tool in self._tools.values()]
        return " ".join([*sentences, SHARED_GUIDANCE]) if sentences else ""

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str,
        *,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Sequence[str] = (),
        blocked_domains: Sequence[str] = (),
    ) -> ToolResult:
        """Run a tool on a model's arguments, parsed or not. Only cancellation is raised.

        The domain lists bind every hop and cache hit, and can only narrow those of the settings.
        """
        allowed, blocked = _entries(allowed_domains), _entries(blocked_domains)
        try:
            if name not in self._tools:
                raise WebError(
                    f"There is no tool {str(name)[:100]!r}. Available: "
                    f"{', '.join(self._tools) or 'none'}.",
                    "WEB_UNKNOWN_TOOL",
                )
            values = self._tools[name].arguments(arguments)
            if name == SEARCH.name:
                return await self._search(values["query"], provider, allowed, blocked)
            providers = self.web.choose("fetch", provider)
            ask = Ask(_ANCHOR.sub("", values.pop("url").strip()), providers, allowed, blocked)
            return await self._fetch(ask, **values)
        except WebError as error:
            return _failure(error)

    async def convert(
        self, body: WebFetchBody, *, url: str | None = None, full: bool = False
    ) -> ToolResult:
        """Convert content that you already have, whole, under the same limits as a fetched page."""
        try:
            document = await self._reader.convert(body, url, full, with_text=True)
        except WebError as error:
            return _failure(error)
        data = {
            "title": document.title,
            "markdown": document.markdown,
            "text": document.markdown if document.text is None else document.text,
            "page_count": document.page_count,
            "notice": wording.content_notice(document),
        }
        return ToolResult(text=document.markdown, data=data)

    async def aclose(self) -> None:
        """Stop the worker processes and close the service."""
        try:
            await self._reader.aclose()
        finally:
            await self.web.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _search(
        self,
        query: str,
        provider: str | Sequence[str] | None,
        allowed: Sequence[str],
        blocked: Sequence[str],
    ) -> ToolResult:
        found = await self.web.search(
            query,
            max_results=self._settings.max_results,
            provider=provider,
            allowed_domains=allowed,
            blocked_domains=blocked,
            timeout=self._settings.search_timeout,
        )
        data = attrs.asdict(found) | {"sources": [attrs.asdict(s) for s in found.sources]}
        return ToolResult(text=wording.search_text(found), data=data)

    async def _fetch(
        self, ask: Ask, offset: int = 0, find: str = "", full: bool = False
    ) -> ToolResult:
        if len(find) > _MAX_FIND_QUERY:
            raise WebError(
                f"find is over {_MAX_FIND_QUERY:,} characters. Give a few words.",
                "WEB_INVALID_ARGUMENTS",
            )
        try:
            async with asyncio.timeout(seconds := self._settings.fetch_timeout):
                page, document = await self._reader.read(ask, full)
                size = self._settings.page_chars
                text, data = await asyncio.to_thread(
                    show_page, page, document, offset, find, full, size
                )
                return ToolResult(text=text, data=data)
        except TimeoutError:
            raise WebError(
                f"Reading the page took over {seconds:g} s ([tools] fetch_timeout). Try again, "
                "or use another source.",
                "WEB_FETCH_TIMEOUT",
            ) from None


def _entries(domains: Sequence[str] | None) -> tuple[str, ...]:
    return tuple(domains.split(",") if isinstance(domains, str) else domains or ())


def _failure(error: WebError) -> ToolResult:
    data = {"error": {"code": error.code, "message": wording.visible(error.message)}}
    return ToolResult(text=wording.error_text(error), data=data, error=error)
