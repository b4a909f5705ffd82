"""Markdown as a terminal shows it, with nothing left out."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.segment import Segment, Segments
from rich.table import Table

from webseam.text.invisible import visible

_MAX_COLUMNS = 100
_MAX_NESTING = 20  # The parser drops what lies deeper, and all that follows it.


class _FoldingTable(TableElement):
    """Folds a word that is wider than its column, which would be cut short."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements = Markdown.elements | {"table_open": _FoldingTable}


def render(text: str) -> None:
    # Tags stay text, where the usual parser would drop them.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_NESTING})
    tokens = parser.enable(["table", "strikethrough"]).parse(text)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        print(text)
        return
    for token in tokens:
        token.children = token.children and list(_as_shown(token.children))
    # Addresses are written out, so that no link can hide where it leads.
    markdown = _Markdown("", hyperlinks=False, code_theme="ansi_dark")
    markdown.parsed = tokens
    console = Console()
    options = console.options.update_width(min(console.width, _MAX_COLUMNS))
    # An entity may have spelled an invisible character.
    segments = (Segment(visible(s.text), s.style) for s in console.render(markdown, options))
    console.print(Segments(segments), end="")


def _as_shown(inlines: list[Token]) -> Iterator[Token]:
    """The tokens, changed to keep line breaks and images' addresses, and give a bare URL once."""
    for token in inlines:
        if token.type == "softbreak":
            yield Token("hardbreak", "br", 0)
        elif token.type == "image":
            yield Token("text", "", 0, content=f"{token.content} ({token.attrs['src']})".lstrip())
        elif token.markup != "autolink":
            yield token
