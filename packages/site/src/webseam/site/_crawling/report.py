"""The count of what a crawl has done."""

from collections import Counter

import attrs

MAX_EXAMPLES = 3


@attrs.define(kw_only=True)
class CrawlReport:
    """A crawl fills this in as it goes, so it can be shown meanwhile and after an interruption.

    `skipped` and `failed` count addresses by reason, and `examples` has the first few for each
    reason. `stopped` says why the crawl ended before the site did. In an index, `resumed` counts
    the pages that an interrupted run had already read, and `removed` those that were gone. `kept`
    has the stored pages that now show a notice, and so keep their earlier text.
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
