"""What a page says about itself outside its visible text."""

import json
from collections.abc import Iterator
from typing import Any

import attrs
from selectolax.lexbor import LexborHTMLParser

from webseam.extract._metadata.pagination import find_next_page
from webseam.extract._text import one_line
from webseam.extract._urls import Resolver

MAX_TITLE_LENGTH = 300
MAX_META_TAGS = 200
MAX_RECORDS = 500

Record = dict[str, Any]


@attrs.frozen(kw_only=True)
class Metadata:
    """`records` are the page's JSON-LD objects. Absent strings are empty."""

    title: str
    social_title: str
    kind: str
    base: str | None
    next_page: str | None
    records: list[Record]
    has_scripts: bool

    @property
    def types(self) -> set[str]:
        return {name for record in self.records for name in types_of(record)}


def read_metadata(tree: LexborHTMLParser, url: str | None) -> Metadata:
    meta = {node.attrs.get("property"): node for node in tree.tags("meta")[:MAX_META_TAGS][::-1]}
    social_title, kind = (
        one_line(meta[name].attrs.get("content") or "") if name in meta else ""
        for name in ("og:title", "og:type")
    )
    title = tree.css_first("title")
    is_titled = title is not None and title.parent is not None and title.parent.tag != "svg"
    base = tree.head.css_first("base[href]") if tree.head else None
    scripts = tree.tags("script")
    sources = [s.text() for s in scripts if s.attrs.get("type") == "application/ld+json"]
    return Metadata(
        title=one_line(title.text() if title and is_titled else "")[:MAX_TITLE_LENGTH],
        social_title=social_title[:MAX_TITLE_LENGTH],
        kind=kind,
        base=Resolver(url).link(base.attrs["href"] if base else None) or url,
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
