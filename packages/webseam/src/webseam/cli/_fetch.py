"""`webseam fetch`: what `web_fetch` gives a model, for one URL or several."""

import asyncio
import sys
from argparse import Namespace
from collections import deque

import attrs

from webseam.read import WebPage
from webseam.text.invisible import one_line
from webseam.tools import ToolResult, WebTools
from webseam.web import WebError

from ._running import exit_status, load_tools, note, run_tool, warn_before
from ._terminal import complain, write, write_json, write_markdown

_URLS_AT_ONCE = 16


def fetch(args: Namespace) -> int:
    if args.outline and (args.find or args.offset is not None):
        message = "--outline shows the whole page's headings. Leave out --find and --offset."
        raise WebError(message, "WEB_INVALID_ARGUMENTS")
    tools = load_tools(args, fetch=True, page_chars=sys.maxsize if args.all else None)
    warn_before(tools.web, "fetch", args.provider)
    if len(args.urls) > 1:
        return asyncio.run(_fetch_several(tools, args))
    _show(run_tool("Fetching", tools, _call(tools, args.urls[0], args)), args)
    return 0


async def _call(tools: WebTools, url: str, args: Namespace) -> ToolResult:
    arguments = {name: getattr(args, name) for name in ("offset", "find", "full", "links", "fresh")}
    return await tools.call("web_fetch", {"url": url, **arguments}, provider=args.provider)


async def _fetch_several(tools: WebTools, args: Namespace) -> int:
    """Read side by side, and print in the order given. One failure costs one page."""
    status = 0
    waiting = deque(args.urls)
    calls: deque[asyncio.Task[ToolResult]] = deque()
    async with tools:
        for url in args.urls:
            while waiting and len(calls) < _URLS_AT_ONCE:
                calls.append(asyncio.create_task(_call(tools, waiting.popleft(), args)))
            result = await calls.popleft()
            if result.error:
                complain(f"{url}: {result.text}")
                status = max(status, exit_status(result.error))
                if args.json:
                    write_json({"url": url, **result.data}, as_line=True)
            else:
                _show(result, args)
    return status


def _show(result: ToolResult, args: Namespace) -> None:
    is_one_of_several = len(args.urls) > 1
    page = result.part.page if result.part else None
    if args.json:
        data = result.data
        if page and args.outline:
            data = {"url": page.url, "outline": [attrs.asdict(each) for each in page.outline]}
        write_json(data, as_line=is_one_of_several)
        return
    if page and args.outline:
        note(result)
        _show_outline(page)
    elif page and page.is_markdown:
        write_markdown(result.text.rstrip("\n"))
    else:
        write(result.text.rstrip("\n"))
    if is_one_of_several:
        write()


def _show_outline(page: WebPage) -> None:
    summary = f"{len(page.outline) or 'No'} headings in {len(page.markdown)} characters"
    if page.status_code >= 400:
        summary += f" (HTTP {page.status_code})"
    write((page.url, "cyan"), (f"  {summary}", "dim"))
    width = len(str(len(page.markdown)))
    for heading in page.outline:
        indent = "  " * heading.level
        write((f"{heading.offset:{width}}", "dim"), indent, one_line(heading.title))
