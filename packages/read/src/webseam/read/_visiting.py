"""A crawler's read, which spares the download or the conversion of a page that has not changed."""

import hashlib
import re
import time
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import NamedTuple, Self

import attrs

from webseam.text.sniffing import HTML, sniff
from webseam.web import Download
from webseam.web._providers.dates import http_time
from webseam.web._types import Validators

from ._attempts import Attempts
from ._page import WebPage
from ._request import LOCAL
from ._scans import converted_again, has_unread, with_more_scans
from ._workers import jobs

NOT_MODIFIED = 304
GONE_STATUSES = (404, 410)

_RESTRICTION = re.compile(r"\b(noindex|nofollow|none)\b", re.IGNORECASE)
_FIT_TO_SEND = re.compile(r"[ -~]{1,1000}")


@attrs.frozen
class Edition:
    """What tells whether an address still gives the same reply."""

    validators: Validators
    digest: str

    @classmethod
    def of(cls, download: Download) -> Self:
        content, robots = download.content, _robots_header(download)
        digest = hashlib.sha256(ascii((download.url, download.content_type, robots)).encode())
        digest.update(content.encode(errors="replace") if isinstance(content, str) else content)
        return cls(_validators(download), digest.hexdigest()[:32])


class Visited(NamedTuple):
    page: WebPage | None
    """The page, or None if the reply is that of the edition which was given."""
    edition: Edition | None
    """Its edition, or None if the same reply could make another page, as scripts do."""


async def visit(
    attempts: Attempts,
    earlier: Edition | None,
    time_limit: AbstractAsyncContextManager[None],
    skims: bool,
    ocr_seconds: float,
) -> Visited:
    """Read a page unless it is as it was. With `skims`, HTML gives its links but no Markdown.

    A scan has `ocr_seconds` beyond the `time_limit`.
    """
    async with time_limit:
        download = await _download(attempts, earlier)
        if earlier and download.status_code == NOT_MODIFIED:
            return Visited(None, earlier)
        if (status := download.status_code) in GONE_STATUSES:  # No converter starts for a bad link.
            return Visited(WebPage(url=download.url, status_code=status, markdown=""), None)
        edition = Edition.of(download) if download.status_code == 200 else None
        if earlier and edition and edition.digest == earlier.digest:
            return Visited(None, edition)
        may_skim = skims and edition and not download.truncated and _is_html(download)
        if may_skim and (page := await jobs.skim(attempts.workers, download)):
            return Visited(_with_header(page, download), None)
        copy = await attempts.best(download)
    again = partial(converted_again, attempts.workers, attempts.request, copy)
    ocr = attrs.evolve(attempts.ocr, until=time.time() + ocr_seconds)
    copy = await with_more_scans(copy, again, ocr, just_once=False)
    is_final = copy.page.provider == LOCAL and not copy.page.problem and not has_unread(copy)
    return Visited(_with_header(copy.page, download), edition if is_final else None)


async def _download(attempts: Attempts, earlier: Edition | None) -> Download:
    if not earlier:
        return await attempts.download()
    download = await attempts.download(validators=earlier.validators)
    is_newly_restricted = download.status_code == NOT_MODIFIED and _robots_header(download)
    return await attempts.download() if is_newly_restricted else download


def _is_html(download: Download) -> bool:
    return sniff(download.content_type, download.content) == HTML


def _with_header(page: WebPage, download: Download) -> WebPage:
    if not (header := _robots_header(download)):
        return page
    return attrs.evolve(page, signs=attrs.evolve(page.signs, robots=(*page.signs.robots, header)))


def _robots_header(download: Download) -> str:
    header = download.headers.get("x-robots-tag", "")
    return header if _RESTRICTION.search(header) else ""


def _validators(download: Download) -> Validators:
    if _robots_header(download):  # A 304 would not show that it has been lifted.
        return Validators(download.url)
    etag, modified = (download.headers.get(name, "") for name in ("etag", "last-modified"))
    sent_at = http_time(download.headers.get("date", "")) or time.time()
    # A page may change again within the second that its date names (RFC 9110, 8.8.2.2).
    is_settled = (http_time(modified) or sent_at) + 1 <= sent_at
    return Validators(
        download.url,
        etag=etag if _FIT_TO_SEND.fullmatch(etag) else None,
        last_modified=modified if is_settled and _FIT_TO_SEND.fullmatch(modified) else None,
    )
