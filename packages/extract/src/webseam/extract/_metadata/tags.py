"""What a page says about itself outside its visible text."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs
from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.page import Page
from webseam.extract._metadata.pagination import find_next_page
from webseam.extract._patterns import lazy_pattern
from webseam.extract._urls import Resolver
from webseam.text.invisible import one_line

MAX_TITLE_LENGTH = 300
MAX_META_TAGS = 200
MAX_RECORDS = 500
MAX_FOOTER_LENGTH = 1_000

Record = dict[str, Any]

_LANGUAGE = lazy_pattern(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8}){0,3})(?![^\s,;])", re.I)
_WORK = lazy_pattern(r"Article|Posting|Post|Blog|Report|Recipe|HowTo|Question|Review|Episode")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})  # As host names spell them.
_NOT_IN_NAMES = lazy_pattern(r"^the |[\W_]+")
_HOST = lazy_pattern(r"https?://(?:www\.)?([^/:?#]+)")
# The name that a site registered, with its suffix: "bbc.com" or "bbc.co.uk".
_REGISTERED = lazy_pattern(r"(?<![^.])([^.]+)(?:\.[^.]{1,3}\.[^.]{2}|\.[^.]+)$")
_PLAIN_FIELD = lazy_pattern(r'"(@type|datePublished|dateModified)"\s*:\s*"([^"]{1,50})"')
_WRAPPING = lazy_pattern(r"\s*(?:(?:/[/*]\s*)?(?:<!--|<!\[CDATA\[)(?:\s*\*/)?\s*)?")


@attrs.frozen(kw_only=True, slots=False)
class Metadata:
    """What a page states about itself in its tags and JSON-LD.

    Absent strings are empty, or None where they go into a `Document`.
    `meta` has the contents of the meta tags, by their names in lower case. `records` are the
    page's JSON-LD objects. `footer` has the lines of its last footer, which the walk may skip.
    """

    title: str
    social_title: str
    kind: str
    language: str | None
    canonical_url: str | None
    base: str | None
    next_page: str | None
    meta: dict[str, list[str]]
    records: list[Record]
    site_names: frozenset[str]
    footer: list[str]
    has_scripts: bool

    @cached_property
    def types(self) -> set[str]:
        return {name for record in self.records for name in types_of(record)}

    @cached_property
    def works(self) -> list[Record]:
        """The records that describe the page's content, and then those of the page itself."""
        typed = [(" ".join(types_of(record)), record) for record in self.records]
        works = [record for types, record in typed if _WORK.search(types)]
        return works[:1] + [record for types, record in typed if "Page" in types]

    @property
    def is_article(self) -> bool:
        return self.kind == "article" or any(map(_WORK.search, self.types))

    @property
    def is_dated_work(self) -> bool:
        """Whether it is surely an article. Many sites give every page that `kind`."""
        is_typed = any("Article" in name or "Posting" in name for name in self.types)
        return is_typed or "article:published_time" in self.meta

    def is_site_name(self, text: str) -> bool:
        return _letters(text) in self.site_names


def read_metadata(page: Page, url: str | None) -> Metadata:
    tree, scripts = page.tree, page.by_tag["script"]
    meta = _meta_tags(page.by_tag["meta"])
    sources = [s.text() for s in scripts if "ld+json" in (s.attributes.get("type") or "")]
    records = [record for source in sources for record in _records(source)][:MAX_RECORDS]
    # A tracking pixel in the head ends it, so what belongs there may stand in the body.
    bases = (element.attrs.get("href") for element in page.by_tag["base"])
    base = Resolver(url).link(next(filter(None, bases), None)) or url
    canonical_url = _canonical_url(tree, meta, base)
    return Metadata(
        title=_title(tree),
        social_title=_first(meta, "og:title", "twitter:title"),
        kind=_first(meta, "og:type"),
        language=_language(tree, meta, records),
        canonical_url=canonical_url,
        base=base,
        next_page=find_next_page(page),
        meta=meta,
        records=records,
        site_names=_site_names(meta, records, url or canonical_url),
        footer=_footer(page.by_tag["footer"]),
        has_scripts=len(scripts) > len(sources),
    )


def types_of(record: Record) -> set[str]:
    stated = record.get("@type")
    names = stated if isinstance(stated, list) else [stated]
    return {name.rpartition("/")[2] for name in names if isinstance(name, str)}


def language_tag(stated: str) -> str | None:
    """A language as BCP 47 writes it, such as `de` or `pt-BR`."""
    found = _LANGUAGE.match(stated.strip())
    if found is None or found[1].lower() in ("und", "zxx"):
        return None
    subtags = re.split("[-_]", found[2])[1:]
    cased = [tag.upper() if len(tag) == 2 else tag.title() for tag in subtags]
    return "-".join([found[1].lower(), *cased])


def _meta_tags(elements: list[LexborNode]) -> dict[str, list[str]]:
    meta: dict[str, list[str]] = {}
    for element in elements[:MAX_META_TAGS]:
        get = element.attributes.get
        name = get("property") or get("name") or get("http-equiv")
        if name and (content := get("content")):
            meta.setdefault(name.lower(), []).append(content)
    return meta


def _first(meta: dict[str, list[str]], *names: str) -> str:
    content = next((meta[name][0] for name in names if name in meta), "")
    return one_line(content)[:MAX_TITLE_LENGTH]


def _title(tree: LexborHTMLParser) -> str:
    title = tree.css_first("title:not(svg title)")
    return one_line(title.text())[:MAX_TITLE_LENGTH] if title else ""


def _language(
    tree: LexborHTMLParser, meta: dict[str, list[str]], records: list[Record]
) -> str | None:
    root = tree.root.attributes if tree.root else {}
    stated = (
        root.get("lang") or root.get("xml:lang"),
        _first(meta, "content-language", "dc.language", "og:locale", "language"),
        *(record.get("inLanguage") for record in records),
    )
    return next(filter(None, (language_tag(s) for s in stated if isinstance(s, str))), None)


def _canonical_url(
    tree: LexborHTMLParser, meta: dict[str, list[str]], base: str | None
) -> str | None:
    link = tree.css_first("link[rel=canonical i][href]")
    address = Resolver(base).link(link.attrs["href"] if link else meta.get("og:url", [""])[0])
    return address if address and _HOST.match(address) else None


def _site_names(
    meta: dict[str, list[str]], records: list[Record], url: str | None
) -> frozenset[str]:
    names = [_first(meta, "og:site_name"), _first(meta, "application-name")]
    names += [str(record.get("name", "")) for record in records if "WebSite" in types_of(record)]
    if host := _HOST.match(url or ""):
        names.append(host[1])
        if registered := _REGISTERED.search(host[1]):
            names += registered[0], registered[1]
    return frozenset(filter(None, map(_letters, names)))


def _footer(footers: list[LexborNode]) -> list[str]:
    """The lines of the last footer, if it is short. A long one is the site's."""
    text = footers[-1].text() if footers else ""
    return list(map(one_line, text.splitlines())) if len(text) <= MAX_FOOTER_LENGTH else []


def _letters(text: str) -> str:
    """A name as a host would spell it, so that "The Weir Trust" equals "weirtrust"."""
    letters = _NOT_IN_NAMES.sub("", text[:MAX_TITLE_LENGTH].lower())
    return letters if letters.isascii() else letters.translate(_UMLAUTS)


def _records(source: str) -> Iterator[Record]:
    """The top-level objects of one JSON-LD script, with graphs and main entities opened."""
    try:  # Whatever follows the first value is a slip, such as a semicolon.
        pending = [json.JSONDecoder(strict=False).raw_decode(_WRAPPING.sub("", source, 1))[0]]
    except (ValueError, RecursionError):  # Most often a quotation mark in a description.
        pending = [dict(reversed(_PLAIN_FIELD.findall(source)))]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            pending += (value.get("mainEntity"), value.get("@graph"))
