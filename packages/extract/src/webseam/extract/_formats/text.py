"""Converters for what arrives as text: HTML, XML, Markdown, and text that is kept as it is."""

import re

import attrs

from webseam.extract._document import Document
from webseam.extract._formats.feed import extract_feed
from webseam.extract._formats.html import convert
from webseam.extract._formats.markdown import markdown_document
from webseam.extract._formats.source import Source
from webseam.extract._scoring.weights import packaged_scorer
from webseam.text.invisible import visible

# HTML that ran past the size limit may be a bomb of tags, each of which costs 2 kB to convert.
MAX_TAGS_WHEN_CUT = 60_000
FEED_ROOT_WITHIN = 2_000

_FIRST_TAGS = re.compile(f"(?:[^<]*+<){{{MAX_TAGS_WHEN_CUT}}}[^<]*+(?=<)")
_FEED_ROOT = re.compile(r"<(rss|feed|rdf:RDF)\b")


def convert_html(source: Source) -> Document:
    html, is_cut = source.text()
    if is_cut and (start := _FIRST_TAGS.match(html)):
        html = start[0]
    may_be_feed = _FEED_ROOT.search(html, 0, FEED_ROOT_WITHIN)
    feed = extract_feed(html, url=source.url) if may_be_feed else None
    document = feed or convert(
        html, source.url, packaged_scorer(), full=source.full, max_chars=source.max_chars
    )
    return _marked(document, is_cut)


def convert_xml(source: Source) -> Document:
    xml, is_cut = source.text()
    return _marked(extract_feed(xml, url=source.url) or _verbatim(xml), is_cut)


def convert_markdown(source: Source) -> Document:
    markdown, is_cut = source.text()
    markdown = visible(markdown.replace("\r\n", "\n").replace("\r", "\n"))
    return _marked(markdown_document(markdown, text=markdown, url=source.url), is_cut)


def convert_text(source: Source) -> Document:
    text, is_cut = source.text()
    return _marked(_verbatim(text), is_cut)


def _verbatim(text: str) -> Document:
    """Exact, down to its carriage returns, but for invisible characters."""
    text = "\r".join(map(visible, text.split("\r")))
    return Document(title=None, markdown=text, text=text, is_markdown=False)


def _marked(document: Document, is_cut: bool) -> Document:
    return attrs.evolve(document, truncated=True) if is_cut else document
