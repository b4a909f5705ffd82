"""Markdown as the benchmarks score it: what it says, without images, addresses and markup."""

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def plain(markdown):
    return LexborHTMLParser(_MARKDOWN.render(markdown)).text()
