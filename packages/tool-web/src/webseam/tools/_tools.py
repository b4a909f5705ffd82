"""`WebTools`: takes a model's call, and gives back something that the model can act on."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Self

from webseam.read import WebReader
from webseam.web import HtmlBody, Settings, TextBody, WebError, WebFetchBody, WebService
from webseam.web._loadable import Loadable
from webseam.web._policy.domains import checked_rules
from webseam.web._providers.aiming import not_indexed
from webseam.web._providers.failover import logged_refusal
from webseam.web._runtime.wrapping import WrapTransport

from ._arguments import checked_arguments
from ._definitions import SEARCH, SHARED_GUIDANCE, SchemaFormat, Tool, offered_tools
from ._fetching import Fetch, fetch
from ._folder_store import FolderStore
from ._manuals import with_files, with_manuals
from ._offsets import OffsetStore
from ._page_notices import content_notice
from ._pages import Pages
from ._results import ToolResult, failure
from ._searching import Search, search
from ._settings import ToolSettings
from ._terms import Terms


class WebTools(Loadable):
    """`web_search` and `web_fetch` over a `WebService`, which is closed with them.

    `settings` are those of `[tools]` and `[read]`. Without them the defaults hold. A program
    that runs once for each call names a folder in `offsets_in`, so that a later run can tell
    whether an offset came from other text.
    """

    def __init__(
        self, web: WebService, settings: Settings | None = None, *, offsets_in: Path | None = None
    ) -> None:
        self.web = web
        self._folder = FolderStore(Path(offsets_in)) if offsets_in else None
        self._settings = settings.table("tools", ToolSettings) if settings else ToolSettings()
        self._tools = {tool.name: tool for tool in offered_tools(self._settings)}
        self.reader = WebReader(web, settings)

    @classmethod
    def from_settings(
        cls, settings: Settings, *, wrap_transport: WrapTransport | None = None
    ) -> Self:
        """Use the installed plugins and settings that are already loaded."""
        return cls(WebService.from_settings(settings, wrap_transport=wrap_transport), settings)

    def schemas(
        self, format: SchemaFormat, *, provider: str | Sequence[str] | None = None
    ) -> list[dict[str, Any]]:
        """The tools that are switched on, whether or not a provider is usable.

        `web_search` names the indexed sites that calls with this `provider` can reach now.
        """
        return [tool.schema(format) for tool in self._described(provider)]

    @property
    def guidance(self) -> str:
        """A few sentences for the system prompt."""
        sentences = [tool.guidance for tool in self._described(None)]
        return " ".join([*sentences, SHARED_GUIDANCE]) if sentences else ""

    @property
    def warnings(self) -> list[str]:
        """The service's warnings, and what is amiss with `[tools] sites`."""
        try:
            missing = self.web.reach(None, self._settings.sites).missing
        except WebError as error:
            return [*self.web.warnings, error.message]
        return [*self.web.warnings, *(not_indexed(name).message for name in missing)]

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str,
        *,
        provider: str | Sequence[str] | None = None,
        allowed_domains: Sequence[str] = (),
        blocked_domains: Sequence[str] = (),
        published_after: date | str | None = None,
        published_before: date | str | None = None,
        language: str | None = None,
        country: str | None = None,
        read: int = 0,
        max_chars: int | None = None,
        search_provider: str | Sequence[str] | None = None,
    ) -> ToolResult:
        """Run a tool on a model's arguments, parsed or not. Only cancellation is raised.

        The domain lists bind every hop and cache hit, and can only narrow those of the settings.
        A search takes the filters of `WebService.search`, and reads `read` pages unless the model
        gives a number. `max_chars` lowers `[tools] page_chars` for a fetch. A fetch opens the files
        of the indexes that a search reaches, so give it their `provider` as `search_provider`.
        """
        try:
            with logged_refusal("search" if name == SEARCH.name else "fetch"):
                values = checked_arguments(self._tool(name), arguments)
                domains = checked_rules(allowed_domains, blocked_domains)
            terms = Terms(
                provider=provider,
                allowed_domains=domains.allowed,
                blocked_domains=domains.blocked,
                published_after=published_after,
                published_before=published_before,
                language=language,
                country=country,
            )
            pages = Pages(
                reader=self.reader,
                terms=terms,
                search_provider=provider if name == SEARCH.name else search_provider,
                sites=self._settings.sites,
            )
            if name == SEARCH.name:
                call = Search(**{"read": read if self._settings.fetch else 0, **values})
                return await search(pages, self._offsets, self._settings, call)
            size = min(max_chars or self._settings.page_chars, self._settings.page_chars)
            values.setdefault("links", self._settings.links)
            page = Fetch(**values, size=size, timeout=self._settings.fetch_timeout)
            return await fetch(pages, self._offsets, page)
        except WebError as error:
            return failure(error)

    async def convert(
        self,
        body: WebFetchBody | bytes,
        *,
        url: str | None = None,
        full: bool = False,
        name: str | None = None,
        ocr_seconds: float | None = None,
    ) -> ToolResult:
        """Convert content that you already have, whole, under the same limits as a fetched page.

        The format of bytes is told from their start and from `name`, that of their file.
        """
        content = body if isinstance(body, bytes) else body.content
        usual_type = "text/html" if isinstance(body, HtmlBody) else None  # A PDF has a signature.
        media_type = body.media_type if isinstance(body, TextBody) else usual_type
        try:
            document = await self.reader.convert(
                content,
                content_type=media_type,
                name=name,
                url=url,
                full=full,
                ocr_seconds=ocr_seconds,
            )
        except WebError as error:
            return failure(error)
        data = {
            "title": document.title,
            "author": document.author,
            "published_at": document.published_at,
            "modified_at": document.modified_at,
            "language": document.language,
            "markdown": document.markdown,
            "text": document.text,
            "page_count": document.page_count,
            "notice": content_notice(document),
        }
        return ToolResult(text=document.markdown, data=data, images=document.images)

    async def aclose(self) -> None:
        """Stop the worker processes and close the service."""
        await self.reader.aclose()

    @property
    def _offsets(self) -> OffsetStore:
        store = self.web.store
        return self._folder if self._folder and not store.shared else store

    def _described(self, provider: str | Sequence[str] | None) -> list[Tool]:
        try:
            reach = self.web.reach(provider, self._settings.sites)
        except WebError:  # A search of the index will say what is wrong with it.
            return list(self._tools.values())
        return [
            with_manuals(tool, reach) if name == SEARCH.name else with_files(tool, reach)
            for name, tool in self._tools.items()
        ]

    def _tool(self, name: str) -> Tool:
        if name not in self._tools:
            raise WebError(
                f"There is no tool {str(name)[:100]!r}. Available: "
                f"{', '.join(self._tools) or 'none'}.",
                "WEB_UNKNOWN_TOOL",
            )
        return self._tools[name]
