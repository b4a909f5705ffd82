"""The searches and reads of one app's request, within the offer and its key's limits."""

from collections.abc import Sequence

import attrs

from webseam.read import WebPage, WebReader
from webseam.text.invisible import visible
from webseam.tools._pages import Pages
from webseam.tools._search_cache import cached_search
from webseam.tools._search_text import search_hint
from webseam.tools._terms import Terms
from webseam.web import WebError, WebSearchResult
from webseam.web._runtime.deadline import deadline

from .._conversation.tally import Tally
from .._conversation.values import FETCH, SEARCH
from .._errors import GatewayError
from .._json import Json
from .._limits import Allowance
from .offer import Offer

_SHARE_FOR_SCANS = 0.7  # Of a read's time. The rest is for returning what has been recognised.
# Apps repeat a request after a 429 or a 5xx, so only what may pass gets one.
_STATUSES = {
    400: ("WEB_INVALID_ARGUMENTS", "WEB_INVALID_URL", "WEB_QUERY_TOO_LONG"),
    403: ("WEB_BLOCKED_URL", "WEB_REDIRECT_BLOCKED"),
    422: ("WEB_FETCH_TOO_LARGE", "WEB_UNSUPPORTED_CONTENT_TYPE", "WEB_UNREADABLE"),
    429: ("WEB_PROVIDER_RATE_LIMITED",),
    502: ("WEB_PROVIDER_ERROR", "WEB_BROWSER_FAILED", "WEB_INDEX_BUSY", "WEB_ABORTED"),
    504: ("WEB_TIMEOUT", "WEB_FETCH_TIMEOUT"),
}
_FAILED_DEPENDENCY = 424  # A provider is not set up, or has refused the operator's key.


@attrs.frozen
class AppWeb:
    """The web as one request may use it. Every failure is a `GatewayError`."""

    reader: WebReader
    offer: Offer
    allowance: Allowance
    tally: Tally
    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()

    async def search(
        self,
        query: str,
        *,
        recency: str | None,
        language: str | None = None,
        country: str | None = None,
        limit: int | None = None,
        seconds: float | None = None,
    ) -> tuple[WebSearchResult, str | None]:
        """Return the result, and a warning if it is old or is not all that was asked for."""
        if reason := self.offer.why_no_search():
            raise GatewayError(403, reason, code="not_offered")
        if not await self.allowance.take_search():
            message = "This key has used up its searches for the day."
            raise GatewayError(429, message, code="WEB_SEARCH_LIMIT")
        self.tally.uses[SEARCH] += 1
        settings = self.offer.settings
        options = attrs.asdict(self._terms(language, country)) | {
            "indexes": settings.sites,
            "recency": recency,
            "max_results": limit or settings.max_results,
            "timeout": min(seconds or settings.search_timeout, settings.search_timeout),
        }
        try:
            found, age = await cached_search(
                self.reader.web, query, options, settings.search_cache_seconds
            )
        except WebError as error:
            raise _refusal(error) from None
        found = attrs.evolve(found, truncated=False)  # An app expects no more than its limit.
        return found, search_hint(found, age, {query: found})

    async def read(
        self, url: str, *, full: bool, max_age: float | None, seconds: float | None
    ) -> WebPage:
        """Return the whole page, from a copy of at most `max_age` seconds."""
        if not self.offer.may_read:
            message = "Reading pages is turned off by fetch = false in the gateway's settings."
            raise GatewayError(403, message, code="not_offered")
        self.tally.uses[FETCH] += 1
        settings = self.offer.settings
        seconds = min(seconds or settings.fetch_timeout, settings.fetch_timeout)
        pages = Pages(
            reader=self.reader,
            terms=self._terms(),
            search_provider=self.offer.provider,
            sites=settings.sites,
        )
        options: Json = {"full": full, "ocr_seconds": _SHARE_FOR_SCANS * seconds}
        too_slow = f"Reading the page took over {seconds:g} s. Try again, or allow more time."
        try:
            async with deadline(seconds, WebError(too_slow, "WEB_FETCH_TIMEOUT")):
                page = await pages.read(url, fresh=max_age == 0, **options)
                if max_age and page.age > max_age:
                    return await pages.read(url, fresh=True, **options)
                return page
        except WebError as error:
            raise _refusal(error) from None

    def _terms(self, language: str | None = None, country: str | None = None) -> Terms:
        return Terms(
            provider=self.offer.provider,
            allowed_domains=tuple(self.allowed_domains),
            blocked_domains=tuple(self.blocked_domains),
            published_after=None,
            published_before=None,
            language=language,
            country=country,
        )


def error_body(error: GatewayError) -> Json:
    """Return Firecrawl's shape. It serves for SearXNG too, whose errors have only `error`."""
    return {"success": False, "error": error.message, "code": error.code}


def _refusal(error: WebError) -> GatewayError:
    statuses = (status for status, codes in _STATUSES.items() if error.code in codes)
    return GatewayError(next(statuses, _FAILED_DEPENDENCY), visible(error.message), code=error.code)
