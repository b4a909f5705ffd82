"""The commands and their flags."""

import argparse
import os
import re
from collections.abc import Callable
from typing import Any, NoReturn

_CONFIG_HELP = "the settings file (default: $WEBSEAM_CONFIG, or config.toml in your config folder)"
_ON_EVERY_COMMAND = ("--config", "--verbose")
_THIS_NETWORK = re.compile(r"(localhost|[\d.]+|\[[\da-f:.]+\])(:\d+)?([/?#]|$)", re.IGNORECASE)
_BARE_HOST = re.compile(r"[^\s/:.]+\.[^\s/:]+(:\d+)?([/?#]|$)")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # A shortened flag would stop working as soon as a later one began alike.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        from webseam.text.invisible import visible

        super().error(visible(message))


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"webseam {version('webseam')}")
        parser.exit()


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="webseam", description="Web search and web reading for any language model.")
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    _shared(top, *_ON_EVERY_COMMAND)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, add_flags, run) in _COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        command.set_defaults(run=f"webseam.cli.{run}")
        add_flags(command)
        for flag in _ON_EVERY_COMMAND:
            # A default here would undo the same flag before the command.
            command.add_argument(flag, **_SHARED_FLAGS[flag], default=argparse.SUPPRESS)
    return top


def _search(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("query", nargs="+", metavar="QUERY")
    add("--site", help="only this domain, address prefix or indexed site's name")
    add("--max-results", type=_between(1, 100), metavar="N", help="default: 8")
    add("--after", metavar="DATE", help="published on or after this day, as 2026-01-31")
    add("--before", metavar="DATE", help="published on or before this day")
    add("--recency", choices=("day", "week", "month", "year"), help="published in the last one")
    add("--language", metavar="xx", help="a language's code, such as de")
    add("--country", metavar="XX", help="a country's code, such as CH")
    add("--read", type=_between(0, 5), metavar="N", help="add the best passages of the top N pages")
    _shared(command, "--fresh", "--provider", "--allow-private", "--json")


def _fetch(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("urls", nargs="+", type=_url, metavar="URL")
    add("--offset", type=_between(0, 10**12), metavar="N", help="start reading here")
    add("--find", metavar="TEXT", help="show only the passages that match best")
    add("--all", action="store_true", help="show every part of a long page")
    add("--outline", action="store_true", help="show only the headings, with their offsets")
    add(
        "--no-links",
        dest="links",
        action="store_false",
        default=None,
        help="drop the addresses of links and images",
    )
    _shared(command, "--full", "--fresh", "--provider", "--allow-private", "--json")


def _extract(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("file", metavar="FILE", help="a file, or - for standard input")
    add("--url", type=_url, help="where it came from, to make its links absolute")
    _shared(command, "--full", "--json")


def _map(command: argparse.ArgumentParser) -> None:
    command.add_argument("url", type=_url, metavar="URL")
    _crawling(command)
    _shared(command, "--json")


def _crawl(command: argparse.ArgumentParser) -> None:
    command.add_argument("url", type=_url, metavar="URL")
    output = command.add_mutually_exclusive_group().add_argument
    output("--out", metavar="DIR", help="mirror the site as Markdown files, instead of JSON lines")
    output("--chunks", action="store_true", help="print a line of JSON for each section")
    _crawling(command)
    _shared(command, "--force")


def _index(command: argparse.ArgumentParser) -> None:
    add = command.add_mutually_exclusive_group(required=True).add_argument
    add("url", nargs="?", type=_source, metavar="SOURCE", help="add or refresh a URL or a folder")
    add("--refresh", action="store_true", help="refresh every site, as it was set up")
    add("--list", action="store_true", help="show the sites in the index")
    add("--remove", metavar="SITE", help="drop the site with this name, URL or folder")
    command.add_argument("--name", metavar="NAME", help="what searches and models call the site")
    _crawling(command)
    _shared(command, "--force", "--json")


def _models(command: argparse.ArgumentParser) -> None:
    command.add_argument("--multilingual", action="store_true", help="also those for any language")


def _providers(command: argparse.ArgumentParser) -> None:
    command.add_argument("--check", action="store_true", help="try everything that is set up")
    _shared(command, "--json")


def _mcp(command: argparse.ArgumentParser) -> None:
    command.add_argument("--http", action="store_true", help="use streamable HTTP instead of stdio")
    _listening(command, usual_port=8000)


def _serve(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--upstream", metavar="BASE_URL", help="the model's OpenAI-style API, if any")
    add("--tool-mode", choices=("native", "text"), help="text is for models without tool calling")
    _listening(command, usual_port=8080)


# What runs a command is imported only then. One that can fail in part returns its exit status.
_COMMANDS: dict[str, tuple[str, Callable[[argparse.ArgumentParser], None], str]] = {
    "search": ("search the web", _search, "_search:search"),
    "fetch": ("read pages, documents or feeds as Markdown", _fetch, "_fetch:fetch"),
    "extract": ("convert a saved page, document or feed to Markdown", _extract, "_extract:extract"),
    "map": ("list the addresses of the pages under a URL", _map, "_site:map_site"),
    "crawl": ("read every page under a URL", _crawl, "_site:crawl"),
    "index": (
        "keep a site or folder in the index that --provider site searches",
        _index,
        "_site:index",
    ),
    "models": ("download the models that rank by meaning", _models, "_models:models"),
    "providers": ("show what is installed, usable and chosen", _providers, "_providers:providers"),
    "mcp": ("serve the tools over MCP", _mcp, "_servers:mcp"),
    "serve": (
        "run the gateway, which gives any model or app web search",
        _serve,
        "_servers:gateway",
    ),
}
_SHARED_FLAGS: dict[str, dict[str, Any]] = {
    "--config": {"metavar": "FILE", "help": _CONFIG_HELP},
    "--verbose": {"action": "store_true", "help": "log each query and request to stderr"},
    "--provider": {"metavar": "ID", "help": "a provider, or several with commas"},
    "--fresh": {"action": "store_true", "help": "take nothing from a cache"},
    "--full": {"action": "store_true", "help": "keep the whole page, menus included"},
    "--allow-private": {"action": "store_true", "help": "read from this machine and its network"},
    "--force": {"action": "store_true", "help": "go ahead even if much of the site would be lost"},
    "--json": {"action": "store_true", "help": "print JSON"},
}


def _shared(command: argparse.ArgumentParser, *flags: str) -> None:
    for flag in flags:
        command.add_argument(flag, **_SHARED_FLAGS[flag])


def _crawling(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--include", action="append", metavar="GLOB", help="keep these pages, as in '/api/*'")
    add("--exclude", action="append", metavar="GLOB", help="never request these addresses")
    add("--max-pages", type=_between(1, 10**7), metavar="N", help="default: 10000")
    _shared(command, "--allow-private")


def _listening(command: argparse.ArgumentParser, usual_port: int) -> None:
    add = command.add_argument
    add("--host", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=_between(0, 65535), metavar="N", help=f"default: {usual_port}")


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(written: str) -> int:
        if not low <= int(written) <= high:
            raise argparse.ArgumentTypeError(f"expected a number from {low} to {high}")
        return int(written)

    return number


def _source(pasted: str) -> str:
    """A folder as it was typed, or a completed URL."""
    if pasted.startswith((".", "~")) or not (url := _url(pasted)).startswith("http"):
        return pasted
    if "://" not in pasted and url != pasted and os.path.isdir(pasted):  # noqa: PTH112
        raise argparse.ArgumentTypeError(
            f"{pasted} may be a folder or a site: give ./{pasted} or {url}"
        )
    return url


def _url(pasted: str) -> str:
    """Complete a URL as an address bar would."""
    url = pasted.strip(" \t\r\n\xa0\u200b\ufeff")
    if url[:1] + url[-1:] in ("<>", '""', "''", "“”"):
        url = url[1:-1]
    url = url.removeprefix("//")
    if _THIS_NETWORK.match(url):
        return f"http://{url}"
    return f"https://{url}" if _BARE_HOST.match(url) else url
