"""The count of what a crawl has done."""

from collections import Counter

import attrs


@attrs.define(kw_only=True)
class CrawlReport:
    """Filled in as a crawl goes, so that it can be shown meanwhile and after an interruption.

    `skipped` and `failed` count addresses by reason, and `examples` has the first few for each
    reason. `stopped` says why the crawl ended before the site did. In an index, `resumed` counts
    the pages that an interrupted run had already read, and `removed` those that were gone.
    """

    read: int = 0
    waiting: int = 0
    skipped: Counter[str] = attrs.Factory(Counter)
    failed: Counter[str] = attrs.Factory(Counter)
    examples: dict[str, list[str]] = attrs.Factory(dict)
    stopped: str | None = None
    resumed: int = 0
    removed: int = 0
