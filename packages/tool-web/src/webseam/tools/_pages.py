"""What a model may read: the web, and the files that an index which it is offered holds."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

import attrs

from webseam.read import WebPage, WebReader
from webseam.web import WebError

from ._terms import Terms

# A plugin may know other schemes, and a model is not to ask it for those.
_WEB_URL = re.compile(r"\s*https?:", re.IGNORECASE)
_FILE_URL = re.compile(r"\s*file:", re.IGNORECASE)


def may_be_read(url: str) -> bool:
    return bool(_WEB_URL.match(url) or _FILE_URL.match(url))


@attrs.frozen(kw_only=True)
class Pages:
    """The pages of one call. `search_provider` and `sites` decide which indexes are offered."""

    reader: WebReader
    terms: Terms
    search_provider: str | Sequence[str] | None
    sites: Sequence[str]

    async def read(
        self, url: str, *, provider: str | Sequence[str] | None = None, **options: Any
    ) -> WebPage:
        """Read a web page or an indexed file. `options` are those of `WebReader.read`."""
        allowed, blocked = self.terms.allowed_domains, self.terms.blocked_domains
        if _WEB_URL.match(url):
            return await self.reader.read(
                url, provider=provider, allowed_domains=allowed, blocked_domains=blocked, **options
            )
        message = "That is not an HTTP(S) URL. Give one that starts with https://."
        if _FILE_URL.match(url):
            web, url = self.reader.web, url.strip()
            content = await asyncio.to_thread(
                web._indexed_file, url, self.search_provider, self.sites, allowed, blocked
            )
            if content is not None:
                return await self.reader._read_file(url, content, **options)
            message = f"{message} A file can be opened only if web_search has it."
        self.reader.web.choose("fetch", provider)  # With no provider, no other URL would do.
        raise WebError(message, "WEB_INVALID_URL")
