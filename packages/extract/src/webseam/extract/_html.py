"""From HTML to a document."""

from webseam.extract._document import Document
from webseam.extract._markdown import render, with_title
from webseam.extract._metadata import find_headline, read_metadata
from webseam.extract._reader import parse, read
from webseam.extract._urls import Resolver


def extract(html: str | bytes, *, url: str | None = None, full: bool = False) -> Document:
    """The main content of a page, or with `full` all that is visible on it."""
    if isinstance(html, bytes):
        from w3lib.encoding import html_to_unicode

        html = html_to_unicode(None, html, url=url)[1]
    tree = parse(html)
    metadata = read_metadata(tree, url)
    page = read(tree)
    headline = find_headline(page, metadata)
    title = (metadata.title or None) if headline is None else page.blocks[headline].text
    shown = [index for index in range(len(page.blocks)) if index != headline]
    return Document(
        title=title,
        markdown=with_title(title, render(page, shown, Resolver(metadata.base))),
        text="\n\n".join(block.text for block in page.blocks if block.text),
    )
