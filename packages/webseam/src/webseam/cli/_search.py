"""`webseam search`: what `web_search` finds, laid out for a person."""

from argparse import Namespace
from collections.abc import Sequence

from webseam.read import Passage
from webseam.text.invisible import one_line
from webseam.tools import ToolResult
from webseam.web import WebSearchResult, WebSearchSource, WebService
from webseam.web._providers.aiming import INDEX
from webseam.web._providers.site_operators import split_query

from ._running import load_tools, run_tool, warn_before
from ._terminal import wrapped, write, write_json


def search(args: Namespace) -> None:
    caches = {"search_cache_seconds": 0, "cache_seconds": 0} if args.fresh else {}
    tools = load_tools(args, search=True, fetch=True, max_results=args.max_results, **caches)
    query = " ".join(args.query)
    provider = args.provider or _index_if_named(tools.web, query, args.site)
    warn_before(tools.web, "search", provider)
    arguments = {"query": query, "site": args.site, "recency": args.recency}
    call = tools.call(
        "web_search",
        arguments,
        provider=provider,
        published_after=args.after,
        published_before=args.before,
        language=args.language,
        country=args.country,
        read=args.read or 0,
    )
    result = run_tool("Searching", tools, call)
    if args.json:
        write_json(result.data)
    elif result.search:
        _show_search(result.search, result)


def _index_if_named(web: WebService, query: str, site: str | None) -> str | None:
    """The index, if a site of it is named: its owner need not list that in `[tools] sites`."""
    named = {each.strip().casefold() for each in (site, *split_query(query).wanted) if each}
    is_indexed = named and named & set(map(str.casefold, web.reach(INDEX, ()).urls))
    return INDEX if is_indexed else None


def _show_search(found: WebSearchResult, result: ToolResult) -> None:
    if found.content:
        write("\n".join(wrapped(line, 0) for line in found.content.splitlines()), "\n")
    notices = {source["url"]: source.get("notice") for source in result.data["sources"]}
    for number, source in enumerate(found.sources, 1):
        passages = result.passages.get(source.url, ())
        _show_source(f"{number}. ", source, passages, notices[source.url])
    count = len(found.sources)
    summary = f"{count or 'No'} result{'' if count == 1 else 's'}"
    if found.content and not count:
        summary = "An answer without sources"
    origin = f" from {found.provider}" if found.provider else ""
    if found.within:
        origin += f", within {', '.join(found.within)}"
    write((f"{summary}{origin}{'; there were more' if found.truncated else ''}.", "dim"))
    if found.notice:
        write((wrapped(found.notice, 0), "dim"))
    if found.unapplied_filters:
        write((f"It could not apply: {', '.join(found.unapplied_filters)}.", "dim"))
    if age := result.data["age"]:
        write((f"These are a cached copy, {age:.0f} s old. --fresh searches again.", "dim"))


def _show_source(
    label: str, source: WebSearchSource, passages: Sequence[Passage], notice: str | None
) -> None:
    margin = " " * len(label)
    host = source.url.partition("//")[2].partition("/")[0]
    date = f"  {source.published_at[:10]}" if source.published_at else ""
    write(label, (one_line(source.title or host), "bold"), (date, "dim"))
    write(margin, (source.url, "cyan"))
    for line in (source.snippet or "").splitlines():  # Code from the index keeps its lines.
        write(wrapped(line, len(label)))
    if notice:
        write((wrapped(notice, len(label)), "dim"))
    for passage in passages:
        write()
        page = f"page {passage.page}" if passage.page else ""
        if place := ", ".join(filter(None, (one_line(passage.heading), page))):
            write(margin, (place, "bold"))
        for line in passage.text.splitlines():
            write(margin, ("│ ", "dim"), line)
    write()
