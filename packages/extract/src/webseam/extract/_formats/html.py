"""From HTML to a document: parse, walk, choose, write."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import attrs

from webseam.extract._document import Document
from webseam.extract._dom.links import find_links, link_references
from webseam.extract._dom.parser import first_elements, parse
from webseam.extract._dom.walk import walk
from webseam.extract._formats.omissions import prose_left_out
from webseam.extract._formats.supplements import missing_content, missing_next_page, missing_offer
from webseam.extract._markdown.blocks import MAX_MARKDOWN_LENGTH, Writer, with_title
from webseam.extract._markdown.contents import without_contents
from webseam.extract._markdown.navigation import Navigator
from webseam.extract._metadata.byline import find_byline
from webseam.extract._metadata.problems import MAX_CHALLENGE_LENGTH, diagnose
from webseam.extract._metadata.signs import read_signs
from webseam.extract._metadata.tags import read_metadata
from webseam.extract._metadata.titles import find_headline, page_title, without_mastheads
from webseam.extract._scoring.scorer import Scorer
from webseam.extract._scoring.weights import packaged_scorer
from webseam.extract._selection.choice import choose
from webseam.extract._urls import Resolver
from webseam.text.decoding import decode


def extract(html: str | bytes, *, url: str | None = None, full: bool = False) -> Document:
    """The main content of a page, or with `full` all that is visible on it, menus included.

    `url` makes links absolute. Bytes are decoded as a browser would. Crafted HTML can take the
    parser minutes and gigabytes, so convert untrusted pages in a process that can be limited.
    """
    if isinstance(html, bytes):
        html = decode(html, url=url)
    return convert(html.removeprefix("\ufeff"), url, packaged_scorer(), full=full)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A page makes thousands of objects and no cycles, so a search for those only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def convert(
    html: str, url: str | None, scorer: Scorer, *, full: bool = False, max_chars: int | None = None
) -> Document:
    """`extract` with the scorer given, so that it can be measured on sites it never saw.

    The Markdown is cut at `max_chars`, and in any case at `MAX_MARKDOWN_LENGTH`.
    """
    read, cut_notice = first_elements(html)
    page = parse(read)
    metadata = read_metadata(page, url)
    resolver = Resolver(metadata.base, page=url)
    references = link_references(page)
    signs = read_signs(page, references, resolver, metadata)
    layout = walk(page, furniture=full)
    headline = find_headline(layout, metadata)
    byline = find_byline(page.tree, layout, headline, metadata)
    choice = choose(layout, headline, metadata, byline, scorer)
    text = layout.text(choice.body)
    # Only a page with little text can be a challenge or a shell, or need its JSON-LD.
    content = text if len(text) > MAX_CHALLENGE_LENGTH else layout.text(choice.unframed)
    problem = diagnose(html, page.tree, metadata, content)
    stated, stated_text = missing_content(metadata, "" if problem else content)
    title = page_title(layout, headline, metadata)
    if full:
        shown = list(range(len(layout.blocks)))
        text = layout.text(shown)
    elif stated and problem:
        shown, text = [], ""
    elif choice.body or stated:
        shown = without_contents(layout, choice.shown, resolver)
        shown = without_mastheads(layout, shown, headline, title, metadata)
    else:  # There is no main content, so show what there is.
        whole = convert(html, url, scorer, full=True, max_chars=max_chars)
        return attrs.evolve(whole, text="", problem=problem)

    left_out = 0 if problem else prose_left_out(layout, choice.unframed, shown)
    top = title  # What opens the Markdown.
    if headline is not None and (title or "") in layout.blocks[headline].text:
        top = layout.blocks[headline].text
    elif headline is not None:  # The title is a stated one, and the headline follows it.
        shown, headline = sorted({*shown, headline}), None
    limit = min(max_chars or MAX_MARKDOWN_LENGTH, MAX_MARKDOWN_LENGTH)
    writer = partial(Writer, layout, shown, resolver, headline=headline)
    writing = writer(opening=with_title(top)).write(limit)
    if offer := missing_offer(metadata, title, writing.markdown + stated):
        writing = writer(opening=with_title(top, offer)).write(limit)
    writing = writing.followed_by(stated, missing_next_page(metadata, writing.markdown))
    navigator = Navigator(layout, writing, headline)
    notices = [notice for notice in (cut_notice, layout.notice, writing.notice) if notice]
    return Document(
        title=title,
        markdown=writing.markdown,
        text="\n\n".join(filter(None, (text, stated_text))),
        problem=None if stated else problem,
        author=byline.author,
        published_at=byline.published_at,
        modified_at=byline.modified_at,
        language=metadata.language,
        canonical_url=metadata.canonical_url,
        links=find_links(references, resolver),
        signs=signs,
        outline=navigator.outline(top),
        anchors=navigator.anchors(),
        definitions=navigator.definitions,
        left_out=left_out,
        truncated=bool(notices),
        notice=" ".join(notices) or None,
    )
