"""What each command does. One that can fail in part returns its exit status."""

from argparse import Namespace
from collections.abc import Callable
from typing import Literal

import attrs

from webseam.tools import WebTools
from webseam.web import SettingsError, WebError, WebService

from ._fetch import fetch
from ._files import read_saved
from ._running import load_settings, note, require_extra, run_tool, warn
from ._site import crawl, index, map_site
from ._terminal import write, write_json
from ._views import show_providers, show_search


def search(args: Namespace) -> None:
    table = {"search": True, "fetch": True, "max_results": args.max_results}
    tools = WebTools.from_settings(load_settings(args, tools=table))
    arguments = {"query": " ".join(args.query), "recency": args.recency}
    call = tools.call(
        "web_search",
        arguments,
        provider=args.provider,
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
        show_search(result.search, result.passages)


def extract(args: Namespace) -> None:
    tools = WebTools(WebService(), load_settings(args))
    call = tools.convert(read_saved(args.file), name=args.file, url=args.url, full=args.full)
    result = run_tool("Converting", tools, call)
    if args.json:
        write_json(result.data)
        return
    note(result)
    write(result.text.rstrip("\n"))


def providers(args: Namespace) -> None:
    settings = load_settings(args)
    web = WebTools.from_settings(settings).web
    rows = web.providers()
    problems = {"search": _why_none(web, "search"), "fetch": _why_none(web, "fetch")}
    details = {row.detail for row in rows}
    warnings = [warning for warning in web.warnings if warning not in details]
    warn(warnings)
    if args.json:
        report = {"errors": problems, "warnings": warnings, "settings_file": str(settings.path)}
        write_json({"providers": [attrs.asdict(row) for row in rows], **report})
    else:
        show_providers(rows, problems)
        state = "" if settings.path.exists() else " (not there, and not needed)"
        write((f"Settings file: {settings.path}{state}", "dim"))


def mcp(args: Namespace) -> None:
    require_extra("mcp")
    from webseam.mcp import serve

    if not args.http and (args.host or args.port is not None):
        raise SettingsError("--host and --port apply only to HTTP. Add --http.")
    serve(load_settings(args, mcp={"host": args.host, "port": args.port}), http=args.http)


def gateway(args: Namespace) -> None:
    require_extra("gateway")
    from webseam.gateway import serve

    flags = {name: getattr(args, name) for name in ("upstream", "tool_mode", "host", "port")}
    serve(load_settings(args, gateway=flags))


COMMANDS: dict[str, Callable[[Namespace], int | None]] = {
    "search": search,
    "fetch": fetch,
    "extract": extract,
    "map": map_site,
    "crawl": crawl,
    "index": index,
    "providers": providers,
    "mcp": mcp,
    "serve": gateway,
}


def _why_none(web: WebService, kind: Literal["search", "fetch"]) -> str | None:
    try:
        web.choose(kind)
    except WebError as error:
        return f"{error.code}: {error.message}"
    return None
