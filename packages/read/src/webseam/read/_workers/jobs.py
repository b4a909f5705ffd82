"""What can be asked of a worker, with the types that go in and come out."""

from typing import TYPE_CHECKING, Any, get_args

import attrs

from webseam.extract import Document, Ocr, Picture, Scan
from webseam.text.invisible import one_line
from webseam.web import Download, WebError

from .._finding.pieces import Matches
from .._json import converter
from .._page import Part, Problem, WebPage, with_notice
from .._request import ReadRequest
from .._urls import file_name, site_of
from .pool import Workers

if TYPE_CHECKING:
    from webseam.web.routes import Post, Thread


async def convert(
    workers: Workers, content: bytes | str, *, url: str | None, with_text: bool, **options: Any
) -> Document:
    """Convert content in a worker. `options` are those of `extract_any`."""
    arguments = {"content": content, "url": url, "with_text": with_text, **options}
    arguments["seconds"] = workers.limits.convert_timeout
    value = await workers.run("convert", arguments, queue=site_of(url or ""), size=len(content))
    return converter.structure(value, Document)


async def convert_download(
    workers: Workers,
    download: Download,
    request: ReadRequest,
    ocr: Ocr,
    stands_for_page: bool = False,
) -> tuple[WebPage, tuple[Scan, ...]]:
    """The page that a download holds, with what its provider said of it, and its scans.

    Markdown that `stands_for_page` loses its hidden text even if the address names a file.
    """
    document = await convert(
        workers,
        download.content,
        url=None if request.file else download.url,  # A file's links stay as it has them.
        name=file_name(download.url) if request.file else None,
        with_text=False,
        content_type=download.content_type,
        requested_url="/" if stands_for_page else request.url,
        full=request.full,
        truncated=download.truncated,
        max_chars=download.max_chars,
        ocr=ocr,
    )
    return _page_of(download, document), document.scans


async def convert_thread(workers: Workers, download: Download, thread: "Thread") -> WebPage:
    """The page of a route's thread. A thread of the wrong shape is a `WebError` too."""
    try:
        posts = [_as_fields(post) for post in thread.posts]
        size = sum(len(post.body) for post in thread.posts)
    except (TypeError, ValueError, AttributeError) as error:
        raise WebError(f"The route gave a malformed post ({error}).") from None
    arguments = {"title": thread.title, "posts": posts, "url": download.url}
    value = await workers.run("posts", arguments, queue=site_of(download.url), size=size)
    facts = attrs.asdict(thread, filter=attrs.filters.exclude("title", "posts"))
    facts["author"] = thread.author and one_line(thread.author)
    return _page_of(download, attrs.evolve(converter.structure(value, Document), **facts))


def _as_fields(post: "Post") -> dict[str, Any]:
    """A post in built-in types, which a worker can load without importing the client."""
    byline = [(each, None) if isinstance(each, str) else tuple(each) for each in post.byline]
    return attrs.asdict(post, recurse=False) | {"byline": byline}


async def skim(workers: Workers, download: Download) -> WebPage | None:
    """The links and signs of an HTML page, or None if it has to be converted for them."""
    content, url = download.content, download.url
    arguments = {"content": content, "content_type": download.content_type, "url": url}
    value = await workers.run("skim", arguments, queue=site_of(url), size=len(content))
    return _page_of(download, converter.structure(value, Document)) if value else None


def _page_of(download: Download, document: Document) -> WebPage:
    shared = attrs.fields_dict(Document).keys() & attrs.fields_dict(WebPage).keys()
    fields = {name: getattr(document, name) for name in shared}
    # A hosted reader saw the whole page, and we see only what it made of it.
    if download.problem in get_args(Problem):
        fields["problem"] = download.problem
    fields["published_at"] = download.published_at or document.published_at
    page = WebPage(
        **fields,
        url=download.url,
        status_code=download.status_code,
        retry_after=download.retry_after,
        provider=download.provider,
    )
    return with_notice(page, download.notice) if download.notice else page


async def draw(workers: Workers, pdf: Download, number: int) -> Picture:
    arguments = {"data": pdf.content, "number": number}
    queue = f"draw {site_of(pdf.url)}"
    value = await workers.run("draw", arguments, queue=queue, size=len(pdf.content))
    return converter.structure(value, Picture)


async def part(
    workers: Workers, page: WebPage, start: int, stop: int, size: int, links: bool
) -> Part:
    bare = attrs.evolve(page, links=(), outline=(), anchors=(), definitions=())
    arguments = {"page": bare, "start": start, "stop": stop, "size": size, "links": links}
    # Each kind of job has its own line, so a page in hand never waits behind its site's backlog.
    value = await workers.run("part", arguments, queue=f"part {site_of(page.url)}")
    return converter.structure(value, Part)


async def matches(workers: Workers, page: WebPage, **options: Any) -> Matches:
    """A page's matches. `options` are those of `_views.matches`."""
    arguments = {"page": attrs.evolve(page, links=()), **options}
    queue = f"matches {site_of(page.url)}"
    value = await workers.run("matches", arguments, queue=queue, size=len(page.markdown))
    return converter.structure(value, Matches)


async def outside(workers: Workers, page: WebPage, html: Download) -> str:
    """The Markdown of what a page's HTML shows outside its main content."""
    options = {"content_type": html.content_type, "url": html.url, "max_chars": html.max_chars}
    arguments = {"main": page.markdown, "content": html.content, **options}
    queue = f"outside {site_of(page.url)}"
    return str(await workers.run("outside", arguments, queue=queue, size=len(html.content)))
