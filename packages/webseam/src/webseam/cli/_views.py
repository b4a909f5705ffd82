"""Results laid out for a person."""

import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence

from webseam.read import Passage, WebPage
from webseam.text.invisible import one_line
from webseam.web import ProviderStatus, WebSearchResult, WebSearchSource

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


def show_search(found: WebSearchResult, passages: Mapping[str, Sequence[Passage]]) -> None:
    if found.content:
        write("\n".join(_wrapped(line, 0) for line in found.content.splitlines()), "\n")
    for number, source in enumerate(found.sources, 1):
        _show_source(f"{number}. ", source, passages.get(source.url, ()))
    count = len(found.sources)
    summary = f"{count or 'No'} result{'' if count == 1 else 's'}"
    if found.content and not count:
        summary = "An answer without sources"
    origin = f" from {found.provider}" if found.provider else ""
    write((f"{summary}{origin}{'; there were more' if found.truncated else ''}.", "dim"))
    if found.unapplied_filters:
        write((f"It could not apply: {', '.join(found.unapplied_filters)}.", "dim"))


def _show_source(label: str, source: WebSearchSource, passages: Sequence[Passage]) -> None:
    margin = " " * len(label)
    host = source.url.partition("//")[2].partition("/")[0]
    date = f"  {source.published_at[:10]}" if source.published_at else ""
    write(label, (one_line(source.title or host), "bold"), (date, "dim"))
    write(margin, (source.url, "cyan"))
    if source.snippet:
        write(_wrapped(source.snippet, len(label)))
    for passage in passages:
        write()
        if passage.heading:
            write(margin, (one_line(passage.heading), "bold"))
        for line in passage.text.splitlines():
            write(margin, ("│ ", "dim"), line)
    write()


def show_outline(page: WebPage) -> None:
    summary = f"{len(page.outline) or 'No'} headings in {len(page.markdown)} characters"
    if page.status_code >= 400:
        summary += f" (HTTP {page.status_code})"
    write((page.url, "cyan"), (f"  {summary}", "dim"))
    width = len(str(len(page.markdown)))
    for heading in page.outline:
        indent = "  " * heading.level
        write((f"{heading.offset:{width}}", "dim"), indent, one_line(heading.title))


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
