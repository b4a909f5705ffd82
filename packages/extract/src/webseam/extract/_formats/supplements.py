"""Add what a page states in its metadata and an agent needs, where the visible text lacks it."""

import re

from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._markdown.blocks import render
from webseam.extract._metadata.structured import stated_content, stated_offer
from webseam.extract._metadata.tags import Metadata
from webseam.extract._urls import Resolver
from webseam.text.escaping import escape
from webseam.text.invisible import one_line

# JSON-LD is out of a reader's sight, so it only stands in for content shorter than this.
THIN_CONTENT = 600

_AMOUNT = re.compile(r"\d+")
_STOCK = re.compile(r"stock|sold out|availab|pre-?order|ausverkauft|lieferbar|有货|缺货|在庫")


def missing_content(metadata: Metadata, content: str) -> tuple[str, str]:
    """The page's JSON-LD as Markdown and as text, if it holds more than the visible `content`."""
    html = stated_content(metadata.records) if len(content) < THIN_CONTENT else ""
    if not html:
        return "", ""
    layout = walk(parse(html))
    missing = [index for index, block in enumerate(layout.blocks) if block.text not in content]
    text = layout.text(missing)
    if len(text) <= len(content):
        return "", ""
    return render(layout, missing, Resolver(metadata.base)), text


def missing_offer(metadata: Metadata, title: str | None, markdown: str) -> str:
    """A product's price and availability, which scripts often fill in."""
    price, availability = map(one_line, stated_offer(metadata.records, title or ""))
    amount = _AMOUNT.search(price)
    facts = []
    if amount and re.search("[1-9]", price) and not _shows_amount(markdown, amount[0]):
        facts.append(f"Price: {price[:40]}")
    if availability and not _STOCK.search(markdown.lower()):
        facts.append(f"Availability: {availability[:40]}")
    return "  \n".join(map(escape, facts))


def _shows_amount(markdown: str, amount: str) -> bool:
    digits = r"[,. ]?".join(amount[:9])
    return bool(re.search(rf"[$€£¥₹] ?{digits}\b|\b{digits}(?:[.,]\d\d\b| ?[€元円])", markdown))


def missing_next_page(metadata: Metadata, markdown: str) -> str:
    address = Resolver(metadata.base).link(metadata.next_page)
    if address is None or address == metadata.base or f"({address})" in markdown:
        return ""
    return f"[Next page]({address})"
