"""The count of what a crawl has done."""

from bisect import insort
from collections import Counter

import attrs

from webseam.web import WebError

MAX_EXAMPLES = 3


@attrs.define(kw_only=True)
class Changes:
    """The addresses of the pages that a run has added to those stored, changed and removed."""

    added: list[str] = attrs.Factory(list)
    changed: list[str] = attrs.Factory(list)
    removed: list[str] = attrs.Factory(list)


@attrs.define(kw_only=True)
class CrawlReport:
    """A crawl fills this in as it goes, so it can be shown meanwhile and after an interruption.

    `skipped` and `failed` count addresses by reason, and `examples` has the first few for each
    reason. `stopped` says why the crawl ended before the site did. In an index, `resumed` counts
    the pages that an interrupted run had already read, and `removed` those that were gone. `kept`
    has the stored pages that now show a notice, and so keep their earlier text. `notes` are
    sentences on what the crawl decided. `embedded` counts the pages that got their vectors, and
    `unembedded` those still to go.
    """

    read: int = 0
    waiting: int = 0
    skipped: Counter[str] = attrs.Factory(Counter)
    failed: Counter[str] = attrs.Factory(Counter)
    examples: dict[str, list[str]] = attrs.Factory(dict)
    stopped: str | None = None
    resumed: int = 0
    removed: int = 0
    kept: list[str] = attrs.Factory(list)
    changes: Changes = attrs.Factory(Changes)
    notes: list[str] = attrs.Factory(list)
    embedded: int = 0
    unembedded: int = 0

    def count(self, url: str, reason: str, *, is_failure: bool = False) -> None:
        (self.failed if is_failure else self.skipped)[reason] += 1
        examples = self.examples.setdefault(reason, [])
        if len(examples) < MAX_EXAMPLES:
            examples.append(url)

    def count_stored(self, url: str, *, is_new: bool) -> None:
        insort(self.changes.added if is_new else self.changes.changed, url)

    def count_removed(self, urls: list[str]) -> None:
        self.changes.removed += urls
        self.removed += len(urls)

    def nothing_read(self, site: str) -> WebError:
        reason = next(filter(None, (self.stopped, *self.failed, *self.skipped)), "it has none")
        return WebError(
            f"No page under {site} could be read: {reason}. Check the address, or try again later.",
            "WEB_SITE_UNAVAILABLE",
        )
