"""From HTML to a document: parse, read, choose, render."""

import attrs

from webseam.extract._document import Document
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._formats.supplements import missing_content, missing_next_page, missing_offer
from webseam.extract._markdown.blocks import render, with_title
from webseam.extract._metadata.problems import diagnose
from webseam.extract._metadata.tags import read_metadata
from webseam.extract._metadata.titles import find_headline, page_title
from webseam.extract._scoring.scorer import Scorer, packaged_scorer
from webseam.extract._selection.choice import choose
from webseam.extract._urls import Resolver


def extract(html: str | bytes, *, url: str | None = None, full: bool = False) -> Document:
    """The main content of a page, or with `full` all that is visible on it, menus included.

    `url` makes links absolute. Bytes are decoded as a browser would. Crafted HTML can take the
    parser minutes and gigabytes, so convert untrusted pages in a process that can be limited.
    """
    if isinstance(html, bytes):
        from w3lib.encoding import html_to_unicode  # Slow to import, and seldom needed.

        html = html_to_unicode(None, html, url=url)[1]
    return convert(html.removeprefix("\ufeff"), url, packaged_scorer(), full=full)


def convert(html: str, url: str | None, scorer: Scorer, *, full: bool = False) -> Document:
    """`extract` with the scorer given, so that it can be measured on sites it never saw."""
    tree = parse(html)
    metadata = read_metadata(tree, url)
    layout = walk(tree, furniture=full)
    headline = find_headline(layout, metadata)
    choice = choose(layout, headline, metadata, scorer)
    content = layout.text(choice.unframed)
    problem = diagnose(html, metadata, content)
    stated, stated_text = missing_content(metadata, "" if problem else content)
    if full:
        body = shown = list(range(len(layout.blocks)))
    elif stated and problem:
        body = shown = []
    elif choice.body or stated:
        body, shown = choice.body, choice.shown
    else:  # There is no main content, so show what there is.
        return attrs.evolve(convert(html, url, scorer, full=True), text="", problem=problem)

    title = page_title(layout, headline, metadata)
    markdown = render(layout, (i for i in shown if i != headline), Resolver(metadata.base))
    offer = missing_offer(metadata, markdown + stated)
    next_page = missing_next_page(metadata, markdown)
    return Document(
        title=title,
        markdown=with_title(title, offer, markdown, stated, next_page),
        text="\n\n".join(filter(None, (layout.text(body), stated_text))),
        problem=None if stated else problem,
    )
