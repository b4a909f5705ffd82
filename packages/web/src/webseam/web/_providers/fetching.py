"""Asking one fetch provider, and checking what it gives."""

from typing import Any, assert_never
from urllib.parse import urljoin

import attrs

from .._types import (
    Download,
    HtmlBody,
    PdfBody,
    TextBody,
    WebFetchBody,
    WebFetchProvider,
    WebFetchRequest,
    WebFetchResult,
)


async def fetch_from(provider: WebFetchProvider, request: WebFetchRequest) -> WebFetchResult:
    page = await provider.fetch(request)
    if not isinstance(page.body, WebFetchBody):
        raise TypeError("a body must be an HtmlBody, a TextBody or a PdfBody")
    request.check(page.url)  # For providers that cannot check their own redirects.
    return attrs.evolve(page, provider=provider.id)


async def download_from(provider: Any, request: WebFetchRequest) -> Download:
    if not offers(provider, "download"):
        return _as_download(await fetch_from(provider, request))
    download = await provider.download(request)
    if not isinstance(download, Download) or not isinstance(download.content, bytes | str):
        raise TypeError("download() must give a Download of bytes or text")
    request.check(download.url)
    return attrs.evolve(download, provider=provider.id)


async def robots_from(provider: Any, request: WebFetchRequest) -> Download:
    """The robots.txt of the site of `request.url`, by the provider's own means if it has any."""
    if hasattr(provider, "download_robots"):
        reply: Download = await provider.download_robots(request)
        return reply
    url = urljoin(request.url, "/robots.txt")
    request.check(url)
    return await download_from(provider, attrs.evolve(request, url=url, may_leave_site=True))


def offers(provider: Any, method: str) -> bool:
    """Tell whether a method is there, and gets round no `fetch` or `download` that overrides it."""
    for owner in (provider, *type(provider).__mro__):
        members = getattr(owner, "__dict__", {})
        if callable(members.get(method)):
            return True
        if "fetch" in members or callable(members.get("download")):
            break
    return False


def _as_download(page: WebFetchResult) -> Download:
    return Download(
        url=page.url,
        status_code=page.status_code,
        content=page.body.content,
        content_type=_media_type(page.body),
        truncated=page.truncated,
        retry_after=page.retry_after,
        provider=page.provider,
        notice=page.notice,
        problem=page.problem,
        published_at=page.published_at,
    )


def _media_type(body: WebFetchBody) -> str:
    match body:
        case HtmlBody():
            return "text/html"
        case TextBody():
            return body.media_type
        case PdfBody():
            return "application/pdf"
        case _:
            assert_never(body)
