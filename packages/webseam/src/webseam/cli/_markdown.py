"""Markdown as a terminal shows it."""

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown
from rich.segment import Segment, Segments

from webseam.web.text import visible

_MAX_COLUMNS = 100


def render(text: str) -> None:
    console = Console()
    # Addresses are written out, so that no link can hide where it leads.
    markdown = Markdown(text, hyperlinks=False, code_theme="ansi_dark")
    # Tags stay text, where the usual parser would drop them, and a line stays a line.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.parsed = parser.parse(text)
    for token in markdown.parsed:
        for child in token.children or ():
            if child.type == "softbreak":
                child.type = "hardbreak"
    options = console.options.update_width(min(console.width, _MAX_COLUMNS))
    # An entity may have spelled an invisible character.
    segments = (Segment(visible(s.text), s.style) for s in console.render(markdown, options))
    console.print(Segments(segments), end="")
