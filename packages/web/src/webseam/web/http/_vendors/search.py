"""`HttpSearch`: all that search vendors have in common."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import attrs

from ..._errors import WebError
from ..._providers.search_request import unapplied_filters
from ..._runtime.deadline import deadline, time_left
from ..._types import WebSearchRequest, WebSearchResult
from .._call import HttpCall
from .base import HttpProvider
from .replies import Json
from .tidy import tidy

_RESULTS_FOR_A_PATH = 20


@attrs.frozen(kw_only=True)
class HttpSearch(HttpProvider):
    """The base of a provider that makes one JSON request per search.

    A subclass describes the request and parses the reply. This class sends it, follows no
    redirect, retries what is passing, gives failures their codes, and tidies the sources: text
    becomes plain and bounded, dates ISO 8601, empty fields `None`, and a source without an
    HTTP(S) URL is dropped. The subclass's fields are its settings.
    """

    max_query_length: ClassVar[int | None] = None
    search_filters: ClassVar[tuple[str, ...]] = ()
    """The request's filters that `build` can pass on, such as `language`."""
    cites_by_number: ClassVar[bool] = False
    """Whether `[2]` in the answer means the second source, and follows it as others are dropped."""

    @abstractmethod
    def build(self, request: WebSearchRequest) -> HttpCall:
        """Describe the request."""

    @abstractmethod
    def parse(self, body: Json) -> WebSearchResult:
        """Read a successful reply. A lookup that fails here becomes `WEB_PROVIDER_ERROR`."""

    def unapplied(self, request: WebSearchRequest) -> Iterable[str]:
        """Those of `search_filters` that `build` leaves out of this request, asked for or not."""
        return ()

    async def search(self, request: WebSearchRequest) -> WebSearchResult:
        if self.max_query_length and len(request.query) > self.max_query_length:
            raise WebError(
                f"The query is too long: it has {len(request.query)} characters, and {self.id} "
                f"accepts {self.max_query_length}. Shorten it to a few key words.",
                "WEB_QUERY_TOO_LONG",
            )
        late = WebError(f"{self.id} did not answer in time. Try again.", "WEB_TIMEOUT")
        call = self.build(_with_spare_results(request))
        async with deadline(time_left(), late):
            reply = await self._send(lambda: call, self._refusal)
        with self._parsing(reply, "a search result"):
            found = tidy(self.parse(reply.body), self.cites_by_number)
        unapplied = unapplied_filters(self, request, self.unapplied(request))
        return attrs.evolve(found, unapplied_filters=unapplied)


def _with_spare_results(request: WebSearchRequest) -> WebSearchRequest:
    """The request, for more results if it has a path, since most vendors keep only to a host."""
    if not any("/" in site for site in request.sites):
        return request
    return attrs.evolve(request, max_results=max(request.max_results or 0, _RESULTS_FOR_A_PATH))
