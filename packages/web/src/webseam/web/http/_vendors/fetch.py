"""`HttpFetch`: all that hosted readers have in common.

- A URL that is private, holds credentials or is ruled out is refused before the vendor hears of it.
- The page's own status is a result. A page that the vendor could not read is an error that blames
  neither the key nor the vendor's address, and is not tried again.
"""

from abc import abstractmethod
from contextlib import suppress
from typing import ClassVar, NoReturn

import attrs

from webseam.text.escaping import heading, plain_line
from webseam.text.invisible import one_line

from ..._errors import WebError
from ..._policy.addresses import is_public
from ..._providers.dates import iso_date
from ..._runtime.deadline import deadline, time_left
from ..._types import TextBody, WebFetchRequest, WebFetchResult
from .._call import HttpCall
from .._transport.network import check_local_resolution, is_never_public
from .._urls import page_url, parse_target
from .base import FinalRefusal, HttpProvider
from .replies import HttpReply, Json

_MAX_URL = 8192
_MAX_CHARS = 5_000_000
_MAX_TITLE = 300
_USUAL_MAX_AGE = 900  # Seconds. Left to themselves, vendors give copies that are days old.


@attrs.frozen(kw_only=True)
class HostedPage:
    """What a vendor tells of a page.

    `url` is the address after redirects. `notice` is a sentence for whoever reads the page, and
    `problem` is `bot-challenge` if that is what the vendor was shown.
    """

    markdown: str = ""
    title: str | None = None
    url: str | None = None
    status_code: int = 200
    published_at: str | None = None
    notice: str | None = None
    problem: str | None = None


@attrs.frozen(kw_only=True)
class HttpFetch(HttpProvider):
    """The base of a provider that has a vendor read a page, by one JSON request.

    A subclass describes the request and parses the reply. This class guards the URL, sends as
    `HttpSearch` does, and bounds the page. Such a provider is used only when it is named.
    """

    named_only: ClassVar[bool] = True
    needs_key: ClassVar[bool] = True

    @abstractmethod
    def build(self, url: str, seconds: float) -> HttpCall:
        """Describe the request. `seconds` is the time left, for the vendor's own timeout."""

    @abstractmethod
    def parse(self, body: Json) -> HostedPage:
        """Read a successful reply. A lookup that fails here becomes `WEB_PROVIDER_ERROR`."""

    def with_max_age(self, call: HttpCall, seconds: float) -> HttpCall:
        """The call, changed to accept no older copy. Override this if the vendor can be told."""
        return call

    def page_failure(self, reply: HttpReply) -> str | None:
        """Why the vendor could not read the page, if the reply says that. It may be empty."""
        return None

    @property
    def note(self) -> str:
        return f"Used only when named. It sends each URL to {self.id}, which reads the page."

    def available(self) -> bool:
        return not self.needs_key or super().available()

    async def fetch(self, request: WebFetchRequest) -> WebFetchResult:
        late = WebError(f"{self.id} did not read the page in time. Try again.", "WEB_FETCH_TIMEOUT")
        max_age = _USUAL_MAX_AGE if request.max_age is None else request.max_age
        async with deadline(time_left(), late):
            url = await self._admit(request)
            reply = await self._send(
                lambda: self.with_max_age(self.build(url, time_left()), max_age),
                lambda reply: self._unread(url, reply) or self._refusal(reply),
            )
        with self._parsing(reply, "a page"):
            page = self.parse(reply.body)
            markdown = _under_its_title(page)
        with suppress(WebError):  # Then the vendor has not told where the page was.
            url = page_url(page.url or url)
        request.check(url)
        notices = [page.notice] if page.notice else []
        if max_age == 0 and type(self).with_max_age is HttpFetch.with_max_age:
            notices.append(f"This may be an older copy: {self.id} cannot be asked for a fresh one.")
        return WebFetchResult(
            url=url,
            status_code=page.status_code,
            body=TextBody(markdown[:_MAX_CHARS], "text/markdown"),
            truncated=len(markdown) > _MAX_CHARS,
            published_at=iso_date(page.published_at),
            notice=" ".join(notices) or None,
            problem=page.problem,
        )

    async def _admit(self, request: WebFetchRequest) -> str:
        if len(request.url) > _MAX_URL:
            message = f"The URL is over {_MAX_URL:,} characters. Use a shorter one."
            raise WebError(message, "WEB_INVALID_URL")
        url = page_url(request.url)
        request.check(url)
        host = parse_target(url).origin.host
        if is_never_public(host):
            self._refuse(host)
        await check_local_resolution(host, self._guard)
        return url

    def _guard(self, host: str, address: str) -> None:
        if not is_public(address):
            self._refuse(host)

    def _refuse(self, host: str) -> NoReturn:
        raise WebError(
            f"{host} is not on the public internet, so its URL was not sent to {self.id}. Use a "
            "public URL, or the provider local.",
            "WEB_BLOCKED_URL",
        )

    def _unread(self, url: str, reply: HttpReply) -> WebError | None:
        if (reason := self.page_failure(reply)) is None:
            return None
        return FinalRefusal(
            f"{self.id} could not read <{url}>{self._quoted(reason)}. Use another source."
        )

    def _too_large(self) -> WebError:
        message = f"The page that {self.id} read is over 10 MB. Use a smaller source."
        return WebError(message, "WEB_FETCH_TOO_LARGE")


def _under_its_title(page: HostedPage) -> str:
    """The page's Markdown, made to open with its title, since a body has no field for one."""
    title = one_line((page.title or "")[:_MAX_TITLE])
    first_line = page.markdown.lstrip()[:_MAX_TITLE].partition("\n")[0]
    is_there = first_line.startswith("# ") and first_line[2:].strip() in title
    if is_there or not title or not first_line:
        return page.markdown
    return f"{heading(1, plain_line(title))}\n\n{page.markdown}"
