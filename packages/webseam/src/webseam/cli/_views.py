"""Results laid out for a person."""

import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from webseam.web import ProviderStatus

from ._terminal import Style, write


def _wrapped(text: str, indent: int) -> str:
    """Indented, and on a terminal also folded to its width."""
    width = min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else sys.maxsize
    margin = " " * indent
    return textwrap.fill(
        text,
        max(width, indent + 20),
        initial_indent=margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
    )


def show_search(data: Mapping[str, Any]) -> None:
    if data["content"]:
        write("\n".join(_wrapped(line, 0) for line in data["content"].splitlines()), "\n")
    for number, source in enumerate(data["sources"], 1):
        label, indent = f"{number}. ", len(f"{number}. ")
        host = source["url"].partition("//")[2].partition("/")[0]
        date = f"  {source['published_at'][:10]}" if source["published_at"] else ""
        write(label, (" ".join((source["title"] or host).split()), "bold"), (date, "dim"))
        write(" " * indent, (source["url"], "cyan"))
        if source["snippet"]:
            write(_wrapped(source["snippet"], indent))
        write()
    count = len(data["sources"])
    summary = f"{count or 'No'} result{'' if count == 1 else 's'}"
    source = f" from {data['provider']}" if data["provider"] else ""
    write((f"{summary}{source}{'; there were more' if data['truncated'] else ''}.", "dim"))


def show_providers(rows: Sequence[ProviderStatus], problems: Mapping[str, str | None]) -> None:
    width = max(len(row.id) for row in rows)
    for kind, title in (("search", "Search"), ("fetch", "Fetch"), ("plugin", "Broken plugins")):
        if not (group := [row for row in rows if row.kind == kind]):
            continue
        write((title, "bold"))
        for row in group:
            state, style = _state(row)
            detail = _wrapped(row.detail or "", width + 19).lstrip()
            write(f"  {row.id:{width}}  ", (state.ljust(15 if detail else 0), style), detail)
        if problem := problems.get(kind):
            write((_wrapped(problem, 2), "red"))
        write()


def _state(row: ProviderStatus) -> tuple[str, Style]:
    if row.failed:
        return "failed", "red"
    if row.usable:
        return "chosen" if row.chosen else "usable", "green"
    return "not set up" if row.installed else "not installed", "dim"
