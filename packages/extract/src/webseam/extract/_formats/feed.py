"""Read an RSS, Atom or RDF feed as a list of its items."""

import html
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from webseam.extract._document import Document
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._markdown.blocks import render, with_title
from webseam.extract._markdown.escape import escape, escape_start, heading
from webseam.extract._text import one_line, visible
from webseam.extract._urls import Resolver

MAX_ITEMS = 1_000
MAX_PROLOGUE = 8_192

_FIRST_ELEMENT = re.compile(r"<!--.*?(?:-->|\Z)|<((?:[\w.-]+:)?[A-Za-z][\w.-]*)", re.S)
_ROOTS = frozenset({"rss", "feed", "RDF"})
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w{1,32};)?", re.S)
_BODIES = ("encoded", "content", "description", "summary", "group/description")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def extract_feed(xml: str, *, url: str | None = None) -> Document | None:
    """A feed's first 1,000 items, each with its link, date and text. None if it is no feed."""
    root = _parse(xml)
    channel = None if root is None else root if root.tag == "feed" else root.find("channel")
    if root is None or channel is None:
        return None
    resolver = Resolver(Resolver(url).link(root.get(_XML_BASE)) or url)
    items = [element for element in root.iter() if element.tag in ("item", "entry")]
    title = _title(channel)
    parts = [_content(channel, resolver, "description", "subtitle")]
    for item in items[:MAX_ITEMS]:
        parts += _item(item, resolver)
    if len(items) > MAX_ITEMS:
        parts.append((f"(Only the first {MAX_ITEMS} of {len(items)} items were read.)", ""))
    return Document(
        title=title,
        markdown=with_title(title, *(markdown for markdown, _ in parts)),
        text="\n\n".join(text for _, text in parts if text),
    )


def _parse(xml: str) -> Element | None:
    """The feed's root, with namespaces removed. A feed that breaks off keeps what came before."""
    first = next((m for m in _FIRST_ELEMENT.finditer(xml, 0, MAX_PROLOGUE) if m[1]), None)
    if first is None or first[1].rpartition(":")[2] not in _ROOTS:
        return None
    # Parsing starts at the root, past any DTD, so no entity is ever declared or expanded.
    parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(["start"])
    parser.feed(_AMPERSAND.sub(_repair_entity, visible(xml[first.start() :])))
    elements = []
    try:
        for *_, element in parser.read_events():
            if isinstance(element, Element):
                element.tag = element.tag.rpartition("}")[2]
                elements.append(element)
    except ElementTree.ParseError:
        if not any(element.tag in ("item", "entry") for element in elements):
            return None
    return elements[0] if elements else None


def _repair_entity(found: re.Match[str]) -> str:
    """Feeds are full of bare ampersands and HTML's entities, which XML rejects."""
    return found[0] if found[0][0] == "<" else html.escape(visible(html.unescape(found[0])))


def _item(item: Element, resolver: Resolver) -> Iterator[tuple[str, str]]:
    """The parts of an item, each as Markdown and as text."""
    resolver = Resolver(base) if (base := resolver.link(item.get(_XML_BASE))) else resolver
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
