"""Parse HTML as a browser would, but with the content of `noscript` as elements."""

import re
from html import escape
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from webseam.extract._document import ExtractError
from webseam.extract._dom.page import Page
from webseam.extract._dom.streaming import with_segments_placed

# Converting takes about 1 kB for each element, and 2.5 kB for one that is a block of text.
MAX_ELEMENTS = 400_000
MAX_PROLOGUE = 2_000

_START_TAG = re.compile("<[a-zA-Z]")
_XHTML_NAMESPACE = "http://www.w3.org/1999/xhtml"
# In HTML these stay open, and swallow or restyle all that follows.
_SELF_CLOSED = re.compile(
    r"<(script|style|title|textarea|iframe|noscript|object|video|audio|canvas|select|button"
    r"""|div|span|pre|code|em|strong|a|b|i)(?:/|\s[^<>]*+(?<=["'\s]/))>"""
)
_CDATA = re.compile(r"(<(?:pre|code|p|td)\b[^<>]*>[^<>]*)<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)


def first_elements(html: str) -> tuple[str, str | None]:
    """The page up to `MAX_ELEMENTS`, and a notice if that is not all of it."""
    may_be_over = len(html) > len("<p>") * MAX_ELEMENTS and html.count("<") > MAX_ELEMENTS
    tags = _START_TAG.finditer(html) if may_be_over else ()
    if surplus := next(islice(tags, MAX_ELEMENTS, None), None):
        return html[: surplus.start()], f"Only the first {MAX_ELEMENTS:,} elements were read."
    return html, None


def parse(html: str) -> Page:
    if _XHTML_NAMESPACE in html[:MAX_PROLOGUE] or html.startswith("<?xml"):
        html = _from_xhtml(html)
    try:
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        if _ends_in_fallback_frame(tree):
            # An unclosed frame swallowed the page, which a browser running scripts never sees.
            tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
            tree.strip_tags(["noscript"])
        return with_segments_placed(Page(tree))
    except SelectolaxError as error:
        raise ExtractError(
            "The HTML parser gave up on this page, most likely for lack of memory. "
            "Try another source."
        ) from error


def _from_xhtml(xhtml: str) -> str:
    html = _SELF_CLOSED.sub(lambda found: f"{found[0][:-2]}></{found[1]}>", xhtml)
    if "<![CDATA[" in html:
        html = _CDATA.sub(lambda found: found[1] + escape(found[2]), html)
    return html


def _ends_in_fallback_frame(tree: LexborHTMLParser) -> bool:
    node = tree.body
    while node is not None and node.tag != "iframe":
        node = node.last_child
    return node is not None and "</noscript>" in node.text()
