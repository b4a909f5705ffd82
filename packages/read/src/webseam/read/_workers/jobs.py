"""What can be asked of a worker, with the types that go in and come out."""

from typing import Any

import attrs

from webseam.extract import Document
from webseam.web import Download

from .._page import Part, Passage, WebPage, converter, page_of
from .._urls import site_of
from .pool import Workers


async def convert(
    workers: Workers, content: bytes | str, *, url: str | None, with_text: bool, **options: Any
) -> Document:
    """`options` are those of `extract_any`."""
    arguments = {"content": content, "url": url, "with_text": with_text, **options}
    arguments["seconds"] = workers.limits.convert_timeout
    value = await workers.run("convert", arguments, queue=site_of(url or ""), size=len(content))
    return converter.structure(value, Document)


async def convert_download(workers: Workers, download: Download, full: bool) -> WebPage:
    document = await convert(
        workers,
        download.content,
        url=download.url,
        with_text=False,
        content_type=download.content_type,
        full=full,
        truncated=download.truncated,
        max_chars=download.max_chars,
    )
    return page_of(
        document,
        url=download.url,
        status_code=download.status_code,
        retry_after=download.retry_after,
        provider=download.provider,
    )


async def part(
    workers: Workers, page: WebPage, start: int, stop: int, size: int, links: bool
) -> Part:
    bare = attrs.evolve(page, outline=(), anchors=(), definitions=())
    value = await _view(workers, "part", bare, start=start, stop=stop, size=size, links=links)
    return converter.structure(value, Part)


async def passages(
    workers: Workers, page: WebPage, query: str, budget: int, links: bool
) -> tuple[Passage, ...]:
    value = await _view(workers, "passages", page, query=query, budget=budget, links=links)
    return converter.structure(value, tuple[Passage, ...])


async def _view(workers: Workers, job: str, page: WebPage, **arguments: object) -> Any:
    # Each kind of job has its own line, so a page in hand never waits behind its site's backlog.
    queue = f"{job} {site_of(page.url)}"
    arguments["page"] = attrs.evolve(page, links=())
    return await workers.run(job, arguments, queue=queue, size=len(page.markdown))
