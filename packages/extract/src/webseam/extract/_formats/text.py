"""Converters for what arrives as text: HTML, XML, Markdown, and text that is kept as it is.

Each imports what it needs when it is called, so that a text file does not wait for the scorer.
"""

import re

import attrs

from webseam.extract._document import Document
from webseam.extract._formats.source import Source
from webseam.text.invisible import visible
from webseam.text.sniffing import HTML, XML

FEED_ROOT_WITHIN = 2_000


def convert_html(source: Source) -> Document:
    from webseam.extract._formats.html import convert
    from webseam.extract._scoring.weights import packaged_scorer

    html, is_cut = source.text(HTML)
    may_be_feed = re.search(r"<(rss|feed|rdf:RDF)\b", html[:FEED_ROOT_WITHIN])
    document = (may_be_feed and _feed(html, source.url)) or convert(
        html, source.url, packaged_scorer(), full=source.full, max_chars=source.max_chars
    )
    return _marked(document, is_cut)


def convert_xml(source: Source) -> Document:
    xml, is_cut = source.text(XML)
    return _marked(_feed(xml, source.url) or _verbatim(xml), is_cut)


def convert_markdown(source: Source) -> Document:
    from webseam.extract._formats.markdown import markdown_document

    markdown, is_cut = source.text()
    markdown = visible(markdown.replace("\r\n", "\n").replace("\r", "\n"))
    if source.stands_for_page and ("<" in markdown or "]:" in markdown):
        from webseam.extract._formats.markdown_hidden import without_hidden

        markdown = without_hidden(markdown)
    return _marked(markdown_document(markdown, text=markdown, url=source.url), is_cut)


def convert_text(source: Source) -> Document:
    text, is_cut = source.text()
    return _marked(_verbatim(text), is_cut)


def _feed(xml: str, url: str | None) -> Document | None:
    from webseam.extract._formats.feed import extract_feed

    return extract_feed(xml, url=url)


def _verbatim(text: str) -> Document:
    """The text exactly, down to its carriage returns, but for invisible characters."""
    text = "\r".join(map(visible, text.split("\r")))
    return Document(title=None, markdown=text, text=text, is_markdown=False)


def _marked(document: Document, is_cut: bool) -> Document:
    return attrs.evolve(document, truncated=True) if is_cut else document
