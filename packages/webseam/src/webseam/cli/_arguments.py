"""The commands and their flags."""

import argparse
import re
from collections.abc import Callable
from typing import Any, NoReturn

from ._terminal import printable


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A shortened flag would stop working as soon as a later one began alike.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"webseam {version('webseam')}")
        parser.exit()


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="webseam", description="Web search and web reading for any language model.")
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    config_help = (
        "the settings file (default: $WEBSEAM_CONFIG, or config.toml in your config folder)"
    )
    top.add_argument("--config", metavar="FILE", help=config_help)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        sub.add_argument("--config", metavar="FILE", default=argparse.SUPPRESS, help=config_help)
        return sub

    search = command("search", "search the web")
    search.add_argument("query", nargs="+", metavar="QUERY")
    search.add_argument("--max-results", type=_between(1, 100), metavar="N", help="default: 8")

    fetch = command("fetch", "read a page, PDF or feed as Markdown")
    fetch.add_argument("url", type=_url, metavar="URL")
    fetch.add_argument("--offset", type=_between(0, 10**12), metavar="N", help="start reading here")
    fetch.add_argument("--find", metavar="TEXT", help="show only the passages that match best")
    fetch.add_argument(
        "--allow-private", action="store_true", help="allow this machine and its network"
    )

    extract = command("extract", "convert a saved page, PDF or feed to Markdown")
    extract.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    extract.add_argument("--url", type=_url, help="where it came from, to make its links absolute")

    providers = command("providers", "show what is installed, usable and chosen")

    mcp = command("mcp", "serve the tools over MCP")
    mcp.add_argument("--http", action="store_true", help="use streamable HTTP instead of stdio")

    serve = command("serve", "run the gateway, which gives any model hosted-style search")
    serve.add_argument("--upstream", metavar="BASE_URL", help="the model's OpenAI-style API")
    serve.add_argument(
        "--tool-mode", choices=("native", "text"), help="text is for models without tool calling"
    )

    for sub in (search, fetch):
        sub.add_argument("--provider", metavar="ID", help="a provider, or several with commas")
    for sub in (fetch, extract):
        sub.add_argument("--full", action="store_true", help="keep the whole page, menus included")
    for sub in (search, fetch, extract, providers):
        sub.add_argument("--json", action="store_true", help="print JSON")
    for sub, port in ((mcp, 8000), (serve, 8080)):
        sub.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
        sub.add_argument("--port", type=_between(0, 65535), metavar="N", help=f"default: {port}")
    return top


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(written: str) -> int:
        if not low <= int(written) <= high:
            raise argparse.ArgumentTypeError(f"expected a number from {low} to {high}")
        return int(written)

    return number


def _url(pasted: str) -> str:
    """Complete a URL as an address bar would."""
    url = pasted.strip(" \t\r\n\xa0\u200b\ufeff")
    url = (url[1:-1] if url[:1] + url[-1:] in ("<>", '""', "''", "“”") else url).removeprefix("//")
    if re.match(r"(localhost|[\d.]+|\[[\da-f:.]+\])(:\d+)?([/?#]|$)", url, re.IGNORECASE):
        return f"http://{url}"
    return f"https://{url}" if re.match(r"[^\s/:.]+\.[^\s/:]+(:\d+)?([/?#]|$)", url) else url
