"""`BrowserFetch`: the settings, and one page's way from its URL to its rendered HTML."""

import asyncio
import os
import time
from typing import TYPE_CHECKING, Any

import attrs
from attrs.validators import ge, gt

from webseam.fetch.local import LocalFetch
from webseam.web import Download, WebError, WebFetchRequest
from webseam.web._keys import redacted_error

from ._background import in_background
from ._executable import find_executable, how_to_install

if TYPE_CHECKING:  # Every read asks whether the browser is usable, and few go on to use it.
    from ._browser import Browser

_SHARE_OF_TIMEOUT_FOR_SETTLING = 0.75  # The rest is for taking what is there by then.


@attrs.frozen(kw_only=True)
class BrowserFetch(LocalFetch):
    """Renders pages in Chromium. It has the settings of `[local]`, and these of `[browser]`."""

    id = "browser"
    shares_settings_with = "local"
    named_only = True

    executable: str = ""
    max_pages: int = attrs.field(default=4, validator=gt(0))
    max_wait: float = attrs.field(default=10, validator=gt(0))
    max_requests: int = attrs.field(default=1000, validator=gt(0))
    max_total_bytes: int = attrs.field(default=50_000_000, validator=gt(0))
    idle_seconds: float = attrs.field(default=60, validator=ge(0))

    # By process: a forked child must leave its parent's browser alone.
    _browsers: dict[int, Any] = attrs.field(init=False, repr=False, eq=False, factory=dict)

    @property
    def setup(self) -> str:
        return how_to_install(self.executable)

    @property
    def note(self) -> str:
        return "Renders pages in Chromium, under the rules of [local]."

    def available(self) -> bool:
        return find_executable(self.executable) is not None

    async def download(self, request: WebFetchRequest) -> Download:
        """The page as HTML once its scripts have run, or a reply that is not HTML as it came."""
        url = self.admit(request, request.url)
        try:
            page = await in_background(self._render(request, url))
        except WebError as error:
            raise redacted_error(error, self.redact) from None
        # A script can fetch an echo of any origin's headers, and show it or put it in a URL.
        if isinstance(page.content, str):
            page = attrs.evolve(page, content=self.redact(page.content))
        return attrs.evolve(page, url=self.redact(page.url))

    async def aclose(self) -> None:
        if os.getpid() in self._browsers:
            await in_background(self._close())

    def _browser(self) -> "Browser":
        from ._browser import Browser

        process = os.getpid()
        if process not in self._browsers:
            self._browsers[process] = Browser(self.executable, self.max_pages, self.idle_seconds)
        browser: Browser = self._browsers[process]
        return browser

    async def _render(self, request: WebFetchRequest, url: str) -> Download:
        from ._render import render
        from ._traffic import Budget, Traffic

        budget = Budget(self.max_requests, self.max_total_bytes)
        browser = self._browser()
        async with browser.turns:
            settle_by = time.monotonic() + self.timeout * _SHARE_OF_TIMEOUT_FOR_SETTLING
            try:
                async with asyncio.timeout(self.timeout), browser.tab() as tab:
                    return await render(
                        tab,
                        Traffic(tab, self, request, budget),
                        url,
                        user_agent=self.user_agent,
                        max_chars=self.max_chars,
                        max_wait=self.max_wait,
                        settle_by=settle_by,
                    )
            except TimeoutError:
                raise WebError(
                    f"The page was not rendered within {self.timeout:g} s: its server is slow, or "
                    "a script of its never ends. Try again, use another source, or raise "
                    "[local] timeout.",
                    "WEB_FETCH_TIMEOUT",
                ) from None

    async def _close(self) -> None:
        await self._browser().stop()
        await LocalFetch.aclose(self)
