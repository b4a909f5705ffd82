"""What `map`, `crawl` and `index` say of their run."""

from typing import TYPE_CHECKING

import attrs

from ._terminal import complain

if TYPE_CHECKING:
    from webseam.site import CrawlReport

_SHOWN = 3


def summarise(report: "CrawlReport", stores: bool) -> None:
    if report.resumed:
        complain(f"Went on from a run that had read {in_pages(report.resumed)}.")
    changes = attrs.asdict(report.changes) if stores else {}
    tally = "".join(f", {len(urls):,} {kind}" for kind, urls in changes.items())
    complain(f"{counts(report)}{tally}.")
    for kind, urls in changes.items():
        if urls and len(urls) != report.read:
            complain(f"  {len(urls):,} {kind}: {_some(urls, len(urls))}")
    for verb, reasons in (("skipped", report.skipped), ("failed", report.failed)):
        for reason, count in reasons.most_common():
            complain(f"  {count:,} {verb}, {reason}: {_some(report.examples[reason], count)}")
    if report.kept:
        complain(
            f"  {len(report.kept):,} left as before, as the new text looks like a notice (--force "
            f"stores it): {_some(report.kept, len(report.kept))}"
        )
    for note in report.notes:
        complain(note)
    if report.stopped:
        spared = " So nothing was removed." if stores and not report.removed else ""
        complain(f"Stopped early: {report.stopped}.{spared}")


def _some(urls: list[str], count: int) -> str:
    return ", ".join(urls[:_SHOWN]) + (", …" if count > _SHOWN else "")


def counts(report: "CrawlReport") -> str:
    # The spinner's thread calls this while the crawl adds reasons, and a copy is made at once.
    skipped, failed = (sum(list(each.values())) for each in (report.skipped, report.failed))
    return f"{in_pages(report.read)} read, {skipped:,} skipped, {failed:,} failed"


def in_pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count:,} pages"
