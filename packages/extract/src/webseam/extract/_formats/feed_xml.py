"""Parse a feed's XML as publishers really write it, so that one bad item costs no other.

Parsing starts at the root element, past any DTD, so no entity is ever declared or expanded.
Prefixes are dropped from tags without being looked up, since feeds often forget to declare them.
"""

import html
import re
from contextlib import suppress
from xml.etree.ElementTree import Element, SubElement, TreeBuilder
from xml.parsers import expat

from webseam.text.invisible import visible

MAX_PROLOGUE = 8_192
ITEM_TAGS = ("item", "entry")

_ROOTS = frozenset({"rss", "feed", "RDF"})
_FIRST_ELEMENT = re.compile(r"<!--.*?(?:-->|\Z)|<((?:[\w.-]+:)?[A-Za-z][\w.-]*)", re.S)
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w{1,32};)?", re.S)
_ITEM_START = re.compile(r"<(?:\w{1,20}:)?(item|entry)(?=[\s>])")
_CDATA_MARK = re.compile(r"<!\[CDATA\[|\]\]>")
_ATTRIBUTE = re.compile(r"""\s([\w:]{1,30})=["']([^"'<>]*)""")
_TEXT_FIELDS = (
    "title", "subtitle", "link", "guid", "id", "pubDate", "published", "updated", "date", "name",
    "creator", "encoded", "content", "description", "summary", "language", "enclosure",
)  # fmt: skip
_FIELD_START = re.compile(rf"<((?:\w{{1,20}}:)?({'|'.join(_TEXT_FIELDS)}))(\s[^<>]*)?>")


def parse_feed(xml: str) -> Element | None:
    """The root of an RSS, Atom or RDF feed. None if it is no feed, or broken and without items."""
    first = next((m for m in _FIRST_ELEMENT.finditer(xml, 0, MAX_PROLOGUE) if m[1]), None)
    if first is None or _local(first[1]) not in _ROOTS:
        return None
    xml = visible(xml[first.start() :])
    root = None if _has_runaway_text(xml) else _parse_element(xml)
    return _parse_by_item(xml, _local(first[1])) if root is None else root


def _has_runaway_text(xml: str) -> bool:
    """Whether character data that is never closed takes in whole items, as XML allows."""
    unclosed = (text for text in xml.split("<![CDATA[")[1:] if "]]>" not in text)
    return any(map(_ITEM_START.search, unclosed))


def _parse_element(xml: str) -> Element | None:
    """The element that `xml` begins with, if it is well formed. What follows it is ignored."""
    builder = TreeBuilder()
    opened: list[Element] = []
    closed: list[Element] = []
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, named: opened.append(builder.start(_local(tag), named))
    parser.EndElementHandler = lambda tag: closed.append(builder.end(_local(tag)))
    parser.CharacterDataHandler = builder.data
    with suppress(expat.ExpatError):
        parser.Parse(_AMPERSAND.sub(_repair_entity, xml), True)
    return opened[0] if opened and len(closed) == len(opened) else None


def _parse_by_item(xml: str, root_tag: str) -> Element | None:
    starts = list(_ITEM_START.finditer(xml))
    if not starts:
        return None
    channel = _salvage(xml[: starts[0].start()], "feed" if root_tag == "feed" else "channel")
    ends = [start.start() for start in starts[1:]]
    for start, end in zip(starts, [*ends, len(xml)], strict=True):
        source = xml[start.start() : end]
        item = _parse_element(source)
        channel.append(_salvage(source, start[1]) if item is None else item)
    if root_tag == "feed":
        return channel
    root = Element(root_tag)
    root.append(channel)
    return root


def _salvage(xml: str, tag: str) -> Element:
    """The fields of a broken element. Markup inside one is taken for HTML, closed or not."""
    element = Element(tag)
    position = 0
    while start := _FIELD_START.search(xml, position):
        attributes = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(start[0])}
        field = SubElement(element, "creator" if start[2] == "name" else start[2], attributes)
        position = start.end()
        if not start[0].endswith("/>"):
            end = xml.find(f"</{start[1]}>", position)
            source = xml[position:end] if end >= 0 else xml[position:]
            position += len(source)
            if "<" in source:
                field.set("type", "html")
            field.text = _CDATA_MARK.sub("", source) if "<" in source else html.unescape(source)
    return element


def _repair_entity(found: re.Match[str]) -> str:
    """A bare ampersand or an entity of HTML, of which feeds are full, as XML accepts it."""
    return found[0] if found[0][0] == "<" else html.escape(visible(html.unescape(found[0])))


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]
