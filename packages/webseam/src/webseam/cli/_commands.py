"""What each command does."""

import asyncio
from argparse import Namespace
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from typing import Literal

import attrs

from webseam.tools import ToolResult, WebTools
from webseam.web import Settings, SettingsError, WebError, WebService

from ._terminal import complain, waiting, write, write_json
from ._views import show_providers, show_search


def search(args: Namespace) -> None:
    settings = Settings.load(args.config, tools={"search": True, "max_results": args.max_results})
    tools = WebTools.from_settings(settings)
    arguments = {"query": " ".join(args.query)}
    result = _run("Searching", tools, tools.call("web_search", arguments, provider=args.provider))
    (write_json if args.json else show_search)(result.data)


def fetch(args: Namespace) -> None:
    local = {"allow_private": True} if args.allow_private else None
    tools = WebTools.from_settings(Settings.load(args.config, tools={"fetch": True}, local=local))
    arguments = {name: getattr(args, name) for name in ("url", "offset", "find", "full")}
    result = _run("Fetching", tools, tools.call("web_fetch", arguments, provider=args.provider))
    if args.json:
        write_json(result.data)
    else:
        write(result.text.rstrip("\n"))


def extract(args: Namespace) -> None:
    from ._files import read_saved

    tools = WebTools(WebService(), Settings.load(args.config))
    body = read_saved(args.file, args.url)
    result = _run("Converting", tools, tools.convert(body, url=args.url, full=args.full))
    if args.json:
        write_json(result.data)
        return
    if result.data["notice"]:
        complain(f"Note: {result.data['notice']}")
    write(result.text.rstrip("\n"))


def providers(args: Namespace) -> None:
    settings = Settings.load(args.config)
    web = WebTools.from_settings(settings).web
    rows = web.providers()
    problems = {"search": _why_none(web, "search"), "fetch": _why_none(web, "fetch")}
    warnings = [warning for warning in web.warnings if all(warning != r.detail for r in rows)]
    for warning in warnings:
        complain(f"Warning: {warning}")
    if args.json:
        report = {"errors": problems, "warnings": warnings, "settings_file": str(settings.path)}
        write_json({"providers": [attrs.asdict(row) for row in rows], **report})
    else:
        show_providers(rows, problems)
        state = "" if settings.path.exists() else " (not there, and not needed)"
        write((f"Settings file: {settings.path}{state}", "dim"))


def mcp(args: Namespace) -> None:
    _require_extra("mcp")
    from webseam.mcp import serve

    if not args.http and (args.host or args.port is not None):
        raise SettingsError("--host and --port apply only to HTTP. Add --http.")
    serve(Settings.load(args.config, mcp={"host": args.host, "port": args.port}), http=args.http)


def gateway(args: Namespace) -> None:
    _require_extra("gateway")
    from webseam.gateway import serve

    flags = {name: getattr(args, name) for name in ("upstream", "tool_mode", "host", "port")}
    serve(Settings.load(args.config, gateway=flags))


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "search": search,
    "fetch": fetch,
    "extract": extract,
    "providers": providers,
    "mcp": mcp,
    "serve": gateway,
}


def _run(label: str, tools: WebTools, work: Awaitable[ToolResult]) -> ToolResult:
    async def finish() -> ToolResult:
        async with tools:
            return await work

    with waiting(label):
        result = asyncio.run(finish())
    for warning in tools.web.warnings:
        if not result.error or warning not in result.error.message:
            complain(f"Warning: {warning}")
    if result.error:
        raise result.error
    return result


def _why_none(web: WebService, kind: Literal["search", "fetch"]) -> str | None:
    try:
        web.choose(kind)
    except WebError as error:
        return f"{error.code}: {error.message}"
    return None


def _require_extra(name: str) -> None:
    if find_spec(f"webseam.{name}") is None:
        raise SettingsError(
            f"This command needs the extra webseam[{name}]. In a clone of webseam, run "
            f"`pip install packages/{name}`, or `uv tool install './packages/webseam[{name}]'`.",
            "WEB_EXTRA_MISSING",
        )
