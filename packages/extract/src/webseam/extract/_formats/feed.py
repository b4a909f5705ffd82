"""Read an RSS, Atom or RDF feed as a list of its items."""

import html
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from webseam.extract._document import Document
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._formats.feed_xml import ITEM_TAGS, parse_feed
from webseam.extract._markdown.blocks import render, with_title
from webseam.extract._markdown.outline import index_markdown
from webseam.extract._metadata.tags import language_tag
from webseam.extract._urls import Resolver
from webseam.text.escaping import escape, escape_start, heading
from webseam.text.invisible import one_line

MAX_ITEMS = 1_000

_BODIES = ("encoded", "content", "description", "summary", "group/description")
_XML_BASE = "xml:base"


def extract_feed(xml: str, *, url: str | None = None) -> Document | None:
    """A feed's first 1,000 items, each with its link, date and text. None if it is no feed."""
    root = parse_feed(xml)
    if root is None:
        return None
    channel = root if root.tag == "feed" else root.find("channel")
    if channel is None:
        return None
    resolver = Resolver(Resolver(url).link(root.get(_XML_BASE)) or url)
    items = [element for element in root.iter() if element.tag in ITEM_TAGS]
    title = _title(channel)
    parts = [_content(channel, resolver, "description", "subtitle")]
    for item in items[:MAX_ITEMS]:
        parts += _item(item, resolver)
    is_cut = len(items) > MAX_ITEMS
    if is_cut:
        parts.append((f"(Only the first {MAX_ITEMS} of {len(items)} items were read.)", ""))
    markdown = with_title(title, *(markdown for markdown, _ in parts))
    outline, anchors = index_markdown(markdown)
    links = (_within(item, resolver).link(_link(item)) for item in items[:MAX_ITEMS])
    return Document(
        title=title,
        markdown=markdown,
        text="\n\n".join(text for _, text in parts if text),
        language=language_tag(_field(channel, "language") or root.get("xml:lang") or ""),
        links=tuple(dict.fromkeys(link for link in links if link and link.startswith("http"))),
        outline=outline,
        anchors=anchors,
        truncated=is_cut,
    )


def _within(item: Element, resolver: Resolver) -> Resolver:
    base = resolver.link(item.get(_XML_BASE))
    return Resolver(base) if base else resolver


def _item(item: Element, resolver: Resolver) -> Iterator[tuple[str, str]]:
    """The parts of an item, each as Markdown and as text."""
    resolver = _within(item, resolver)
    title, link = _title(item), resolver.link(_link(item))
    label = escape(title or "Untitled")
    yield heading(2, f"[{label}]({link})" if link else label), title or ""
    date = _field(item, "pubDate", "published", "updated", "date")
    author = _field(item, "author/name", "creator", "author")
    yield escape_start(escape(" · ".join(filter(None, (date, author))))), ""
    yield _content(item, Resolver(link) if link else resolver, *_BODIES)
    for element in (*item.findall("enclosure"), *item.findall("link[@rel='enclosure']")):
        if address := resolver.link(element.get("url") or element.get("href")):
            yield f"[Attachment]({address})", ""


def _link(item: Element) -> str | None:
    for link in item.findall("link"):
        if link.get("rel", "alternate") == "alternate" and (link.get("href") or link.text):
            return link.get("href") or link.text
    identifier = _field(item, "guid", "id")
    return identifier if identifier.startswith(("http://", "https://")) else None


def _field(parent: Element, *paths: str) -> str:
    texts = (one_line(found.text or "") for path in paths for found in parent.findall(path))
    return next(filter(None, texts), "")


def _title(parent: Element) -> str | None:
    if parent.find("title[@type]") is not None:
        return one_line(_content(parent, Resolver(None), "title")[1]) or None
    return one_line(html.unescape(_field(parent, "title"))) or None


def _content(parent: Element, resolver: Resolver, *paths: str) -> tuple[str, str]:
    sources = (_as_html(found, parent) for path in paths for found in parent.findall(path))
    source = next(filter(str.strip, sources), None)
    if source is None:
        return "", ""
    layout = walk(parse(source))
    everything = range(len(layout.blocks))
    return render(layout, everything, resolver, demote=2), layout.text(everything)


def _as_html(element: Element, parent: Element) -> str:
    if len(element) and element.tag == "content" and element.get("url"):
        return ""  # Media RSS describes a file in an element of the same name.
    if len(element):
        try:
            return "".join(
                [html.escape(element.text or "")]
                + [ElementTree.tostring(child, "unicode", method="html") for child in element]
            )
        except RecursionError:
            return html.escape(element.text or "")
    is_text = element.get("type", "text" if parent.tag in ("entry", "feed") else "html") == "text"
    return html.escape(element.text or "") if is_text else element.text or ""
