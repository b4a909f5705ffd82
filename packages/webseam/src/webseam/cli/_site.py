"""The commands `map`, `crawl` and `index`."""

import asyncio
import json
import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable
from contextlib import aclosing, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from webseam.web import WebError

from ._arguments import _url
from ._loading import quick_imports
from ._running import require_extra, warn
from ._site_summary import counts, in_pages, summarise
from ._terminal import complain, waiting, write, write_json

if TYPE_CHECKING:
    from webseam.site import Crawler, CrawlReport, IndexedSite, SiteIndex


def map_site(args: Namespace) -> None:
    urls = []

    async def work(crawler: "Crawler", report: "CrawlReport") -> None:
        async with aclosing(crawler.map(args.url, report=report, **_choices(args))) as found:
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
        from webseam.site import chunks_of

        if args.out is not None:
            await crawler.save(
                args.url, args.out, report=report, force=args.force, **_choices(args)
            )
            return
        async with aclosing(crawler.crawl(args.url, report=report, **_choices(args))) as pages:
            async for page in pages:
                lines = (
                    map(attrs.asdict, chunks_of(page))
                    if args.chunks
                    else [json.loads(page.to_json())]
                )
                for line in lines:
                    write_json(line, as_line=True)
                sys.stdout.flush()

    _run(args, work, prints=args.out is None)


def index(args: Namespace) -> int | None:
    require_extra("site")
    from webseam.site import SiteIndex

    async def work(crawler: "Crawler", report: "CrawlReport") -> None:
        options = {"name": args.name, "force": args.force, **_choices(args)}
        await crawler.index(args.url, report=report, **options)

    if args.url:
        report = _run(args, work, prints=False)
        site = SiteIndex.load(args.config).find(args.url)
        if site and site.pages == len(report.changes.added):
            complain(f"Search it with: webseam search --site {site.name} QUERY")
        if args.json:
            write_json(attrs.asdict(report.changes))
    elif args.name or any(_choices(args).values()):
        raise WebError(
            "--name, --include, --exclude and --max-pages are for one site. Give its SOURCE.",
            "WEB_INVALID_ARGUMENTS",
        )
    elif args.refresh:
        return _refresh(args, SiteIndex.load(args.config))
    else:
        (_remove if args.remove else _list)(args, SiteIndex.load(args.config))
    return None


def add_vectors(args: Namespace) -> None:
    """Give the index, if there is one, the vectors that it lacks."""

    async def work(crawler: "Crawler", report: "CrawlReport") -> None:
        await crawler.embed(report=report)

    report = _run(Namespace(**vars(args), allow_private=False), work, prints=False)
    if report.embedded:
        write(f"The index has gained the vectors of {in_pages(report.embedded)}.")
    if report.unembedded:
        raise WebError(" ".join(report.notes))


def _refresh(args: Namespace, known: "SiteIndex") -> int:
    """Do every site, though some fail."""
    changes: dict[str, list[str]] = {"added": [], "changed": [], "removed": []}
    failures = []
    sites = _sites(known)

    async def work(site: "IndexedSite", crawler: "Crawler", report: "CrawlReport") -> None:
        await crawler.refresh(site, report=report, force=args.force)

    for site in sites:
        complain(f"{site.name} ({site.url})")
        try:
            report = _run(
                args, partial(work, site), prints=False, allow_private=site.setup.allow_private
            )
        except WebError as error:
            complain(f"{error.code}: {error.message}")
            failures.append(site.name)
        else:
            for kind, urls in attrs.asdict(report.changes).items():
                changes[kind] = sorted({*changes[kind], *urls})
    if args.json:
        write_json(changes)
    if failures:
        complain(f"{len(failures):,} of {len(sites):,} not refreshed: {', '.join(failures)}.")
        return 1
    return 0


def _remove(args: Namespace, known: "SiteIndex") -> None:
    from webseam.site import Changes

    changes = Changes()
    site = args.remove if known.find(args.remove) else _url(args.remove)
    complain(f"Removed {in_pages(known.remove(site, changes=changes))}.")
    if args.json:
        write_json(attrs.asdict(changes))


def _list(args: Namespace, known: "SiteIndex") -> None:
    from webseam.site._setup import usual_name

    sites = _sites(known)
    if args.json:
        write_json({"sites": [attrs.asdict(site) for site in sites]})
        return
    for site in sites:
        state = "unfinished" if site.is_unfinished else f"indexed {site.indexed_at}"
        details = [in_pages(site.pages), state]
        details += [f"--name {site.name}"] if site.name != usual_name(site.url, ()) else ()
        details += (f"--include {glob}" for glob in site.setup.include)
        details += (f"--exclude {glob}" for glob in site.setup.exclude)
        write(site.url, (f"  {', '.join(details)}", "dim"))


def _sites(known: "SiteIndex") -> list["IndexedSite"]:
    if not (sites := known.sites()):
        complain(f"The index {known} has no sites. Add one with `webseam index URL`.")
    return sites


def _choices(args: Namespace) -> dict[str, Any]:
    """The flags that say which pages are wanted, as far as they were given."""
    names = ("include", "exclude", "max_pages")
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def _run(
    args: Namespace,
    work: Callable[["Crawler", "CrawlReport"], Awaitable[None]],
    prints: bool,
    allow_private: bool = False,
) -> "CrawlReport":
    """Show progress, unless what `prints` already does, and end with the count however it ends."""
    require_extra("site")
    with quick_imports():
        from webseam.site import Crawler, CrawlReport

    report = CrawlReport()
    local = {"allow_private": True} if args.allow_private or allow_private else None

    async def run() -> None:
        async with Crawler.load(args.config, local=local) as crawler:
            warn(crawler.reader.web.warnings)
            await work(crawler, report)

    def progress() -> str:
        if report.unembedded:
            return f"Adding vectors, {in_pages(report.unembedded)} to go. Words can be searched now"
        return f"{counts(report)}, {report.waiting:,} to go"

    try:
        with nullcontext() if prints and sys.stdout.isatty() else waiting(progress):
            asyncio.run(run())
    except KeyboardInterrupt:
        if report.unembedded:
            report.notes.append("Some pages lack vectors, which `webseam models` adds.")
        else:
            report.stopped = "it was interrupted"
        raise
    finally:
        if report.read or report.resumed or report.skipped or report.failed:
            summarise(report, stores=args.command == "index" or bool(getattr(args, "out", None)))
    return report
