"""The commands `map`, `crawl` and `index`."""

import asyncio
import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import aclosing, nullcontext
from typing import TYPE_CHECKING

from ._loading import quick_imports
from ._running import require_extra, warn
from ._terminal import complain, waiting, write, write_json

if TYPE_CHECKING:
    from webseam.site import Crawler, CrawlReport

_KEPT_SHOWN = 3


def map_site(args: Namespace) -> None:
    urls = []

    async def work(crawler: "Crawler", report: "CrawlReport") -> None:
        async with aclosing(
            crawler.map(args.url, max_pages=args.max_pages, report=report)
        ) as found:
            async for url in found:
                if args.json:
                    urls.append(url)
                else:
                    write(url)
                    sys.stdout.flush()

    try:
        _run(args, work, prints=not args.json)
    finally:
        if urls:
            write_json({"urls": urls})


def crawl(args: Namespace) -> None:
    async def work(crawler: "Crawler", report: "CrawlReport") -> None:
        if args.out is not None:
            await crawler.save(
                args.url, args.out, max_pages=args.max_pages, report=report, force=args.force
            )
            return
        found = crawler.crawl(args.url, max_pages=args.max_pages, report=report)
        async with aclosing(found) as pages:
            async for page in pages:
                write_json(json.loads(page.to_json()), as_line=True)
                sys.stdout.flush()

    _run(args, work, prints=args.out is None)


def index(args: Namespace) -> None:
    require_extra("site")
    from webseam.site import SiteIndex

    async def work(crawler: "Crawler", report: "CrawlReport") -> None:
        await crawler.index(args.url, max_pages=args.max_pages, report=report, force=args.force)

    if args.url:
        _run(args, work, prints=False)
    elif args.remove:
        complain(f"Removed {_pages(SiteIndex.load(args.config).remove(args.remove))}.")
    else:
        known = SiteIndex.load(args.config)
        sites = known.sites()
        for site in sites:
            state = "unfinished" if site.is_unfinished else f"indexed {site.indexed_at}"
            write(site.url, (f"  {_pages(site.pages)}, {state}", "dim"))
        if not sites:
            complain(f"The index {known.path} has no sites. Add one with `webseam index URL`.")


def _run(
    args: Namespace, work: Callable[["Crawler", "CrawlReport"], Awaitable[None]], prints: bool
) -> None:
    """Show progress, unless what `prints` already does, and end with the count however it ends."""
    require_extra("site")
    with quick_imports():
        from webseam.site import Crawler, CrawlReport

    report = CrawlReport()
    local = {"allow_private": True} if args.allow_private else None

    async def run() -> None:
        async with Crawler.load(args.config, local=local) as crawler:
            warn(crawler.reader.web.warnings)
            await work(crawler, report)

    def progress() -> str:
        return f"{_counts(report)}, {report.waiting:,} to go"

    try:
        with nullcontext() if prints and sys.stdout.isatty() else waiting(progress):
            asyncio.run(run())
    except KeyboardInterrupt:
        report.stopped = "it was interrupted"
        raise
    finally:
        if report.read or report.resumed or report.skipped or report.failed:
            _summarise(report, is_index=args.command == "index")


def _summarise(report: "CrawlReport", is_index: bool) -> None:
    if report.resumed:
        complain(f"Went on from a run that had read {_pages(report.resumed)}.")
    removed = f", {report.removed:,} removed" if is_index else ""
    complain(f"{_counts(report)}{removed}.")
    for verb, reasons in (("skipped", report.skipped), ("failed", report.failed)):
        _explain(verb, reasons, report.examples)
    if report.kept:
        more = ", …" if len(report.kept) > _KEPT_SHOWN else ""
        complain(
            f"  {len(report.kept):,} left as before, as the new text looks like a notice (--force "
            f"stores it): {', '.join(report.kept[:_KEPT_SHOWN])}{more}"
        )
    if report.stopped:
        kept = " So nothing was removed from the index." if is_index else ""
        complain(f"Stopped early: {report.stopped}.{kept}")


def _explain(verb: str, reasons: Counter[str], examples: dict[str, list[str]]) -> None:
    for reason, count in reasons.most_common():
        more = ", …" if count > len(examples[reason]) else ""
        complain(f"  {count:,} {verb}, {reason}: {', '.join(examples[reason])}{more}")


def _counts(report: "CrawlReport") -> str:
    # The spinner's thread calls this while the crawl adds reasons, and a copy is made at once.
    skipped, failed = (sum(list(each.values())) for each in (report.skipped, report.failed))
    return f"{_pages(report.read)} read, {skipped:,} skipped, {failed:,} failed"


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count:,} pages"
