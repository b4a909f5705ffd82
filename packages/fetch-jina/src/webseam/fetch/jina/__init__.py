"""Read pages through Jina Reader, with a key or without."""

import re

import attrs

from webseam.web import hookimpl
from webseam.web.http import HostedPage, HttpCall, HttpFetch, HttpReply, Json, http_url, structure

_MAX_SECONDS = 19  # From 20 up, Jina waits for an idle network, which some pages never have.
_STATUSES_ABOUT_THE_PAGE = (400, 413, 422, 451)
# The page's own status is told only so, among notes that are no failure.
_PAGE_STATUS = re.compile(r"^Target URL returned error (\d{3})\b", re.MULTILINE)
_CHALLENGE = "requiring CAPTCHA"
# Jina's own words advise on its headers, which whoever reads the page cannot set.
_NOTICES = {
    "cached snapshot": "This is a copy from Jina's cache, and the page may have changed since.",
    "not yet fully loaded": "Jina read the page before it had fully loaded.",
    "contains iframe": "Jina left out the page's frames.",
    "contains shadow DOM": "Jina left out the page's web components.",
}


@attrs.frozen
class _Data:
    content: str = ""
    title: str | None = None
    url: str | None = None
    warning: str = ""
    publishedTime: Json = None


@attrs.frozen(kw_only=True)
class JinaFetch(HttpFetch):
    id = "jina"
    key_variable = "JINA_API_KEY"
    needs_key = False
    api_key: str = attrs.field(default="", repr=False)
    base_url: str = attrs.field(default="https://r.jina.ai", converter=http_url)

    def build(self, url: str, seconds: float) -> HttpCall:
        headers = {
            "accept": "application/json",
            "x-base": "final",  # So that it tells the address after redirects.
            "x-timeout": str(max(1, min(int(seconds / 2), _MAX_SECONDS))),
        }
        if self.api_key:
            headers["authorization"] = f"Bearer {self.api_key}"
        return HttpCall("POST", f"{self.base_url}/", json={"url": url}, headers=headers)

    def parse(self, body: Json) -> HostedPage:
        data = structure(body["data"], _Data)
        told = _PAGE_STATUS.search(data.warning)
        status = int(told[1]) if told else 200
        notices = (notice for warning, notice in _NOTICES.items() if warning in data.warning)
        return HostedPage(
            markdown=data.content,
            title=data.title,
            url=data.url,
            status_code=status,
            published_at=_publication(data.publishedTime),
            notice=" ".join(notices) or None,
            problem="bot-challenge" if _CHALLENGE in data.warning else None,
        )

    def with_max_age(self, call: HttpCall, seconds: float) -> HttpCall:
        limit = {"x-cache-tolerance": str(int(seconds))} if seconds >= 1 else {"x-no-cache": "true"}
        return attrs.evolve(call, headers={**call.headers, **limit})

    def page_failure(self, reply: HttpReply) -> str | None:
        return reply.text_at("message") if reply.status in _STATUSES_ABOUT_THE_PAGE else None


def _publication(time: Json) -> str | None:
    """The date of publication, unless it is the `Last-Modified` that Jina gives for want of one."""
    return time if isinstance(time, str) and not time.endswith(" GMT") else None


@hookimpl
def webseam_fetch_providers() -> list[type[HttpFetch]]:
    return [JinaFetch]
