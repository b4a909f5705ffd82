"""What a page says about itself outside its visible text."""

import json
from collections.abc import Iterator
from typing import Any

import attrs
from selectolax.lexbor import LexborHTMLParser

from webseam.extract._paging import find_next_page
from webseam.extract._text import one_line
from webseam.extract._urls import Resolver

MAX_TITLE_LENGTH = 300
MAX_RECORDS = 500

Record = dict[str, Any]


@attrs.frozen(kw_only=True)
class Metadata:
    """`records` are the page's JSON-LD objects. Absent strings are empty."""

    title: str
    social_title: str
    description: str
    kind: str
    base: str | None
    next_page: str | None
    records: list[Record]
    has_scripts: bool


def read_metadata(tree: LexborHTMLParser, url: str | None) -> Metadata:
    meta = {
        attributes.get("property") or attributes.get("name"): attributes.get("content") or ""
        for attributes in (node.attributes for node in reversed(tree.tags("meta")))
    }
    titles = (t.text() for t in tree.tags("title") if t.parent and t.parent.tag in ("head", "body"))
    bases = (Resolver(url).link(base.attrs.get("href")) for base in tree.tags("base"))
    scripts = tree.tags("script")
    sources = [s.text() for s in scripts if s.attrs.get("type") == "application/ld+json"]
    return Metadata(
        title=one_line(next(titles, ""))[:MAX_TITLE_LENGTH],
        social_title=one_line(meta.get("og:title", ""))[:MAX_TITLE_LENGTH],
        description=one_line(meta.get("description") or meta.get("og:description", "")),
        kind=meta.get("og:type", ""),
        base=next(filter(None, bases), url),
        next_page=find_next_page(tree),
        records=[record for source in sources for record in _records(source)][:MAX_RECORDS],
        has_scripts=len(scripts) > len(sources),
    )


def _records(source: str) -> Iterator[Record]:
    """The top-level objects of one JSON-LD script, with graphs and main entities opened."""
    try:
        pending = [json.loads(source.strip().removesuffix(";"), strict=False)]
    except (ValueError, RecursionError):
        return
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            pending += (value.get("mainEntity"), value.get("@graph"))


def types_of(record: Record) -> set[str]:
    stated = record.get("@type")
    names = stated if isinstance(stated, list) else [stated]
    return {name.rpartition("/")[2] for name in names if isinstance(name, str)}
