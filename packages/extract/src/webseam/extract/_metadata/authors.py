"""Find who wrote a page.

A person's full name in the page's metadata wins. A handle or a group there wins if the page shows
it too, and otherwise yields to a full name that is shown. The site's own name comes last, and only
on an article: many sites put it on every page, but a person's site has the person's name.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.layout import Block
from webseam.extract._metadata.dates import dates_in
from webseam.extract._metadata.names import (
    credited,
    is_full_name,
    name_beside_date,
    names_after_label,
    names_in_field,
)
from webseam.extract._metadata.tags import Metadata, Record
from webseam.extract._metadata.vicinity import Line, Vicinity
from webseam.extract._patterns import lazy_pattern

MAX_AUTHORS = 10
MAX_MARKED = 12
MAX_BYLINE_LENGTH = 160
MAX_CREDITS_LENGTH = 80
MAX_BOX_LENGTH = 3_000
LARGE_PAGE = 60  # In blocks.
DATE_REACH = 3  # In blocks. A name that nothing marks is an author's only this near a date.

_META_NAMES = (
    "citation_author", "author", "article:author", "parsely-author", "sailthru.author",
    "dc.creator", "dcterms.creator", "dc.author", "byl", "authors", "article:author_name",
    "og:author", "og:article:author", "cxenseparse:author", "shareaholic:article_author_name",
)  # fmt: skip
# The classes are asked for by parts that are the same in each spelling, and then checked.
_MARKED = (
    "a[rel~=author], [itemprop~=author], "
    "[class]:is([class*=uthor], [class*=utor], [class*=yline], .username)"
)
_MARKED_CLASS = lazy_pattern(r"author(?!i[tzs])|autor(?:in|en)?(?![a-z])|byline|username", re.I)
_NAME_WITHIN = "[itemprop=name], [rel~=author], .fn, [class*=name i]"
_PERSON_ADDRESS = lazy_pattern(
    r"[/?](?:authors?|autor(?:en|in|innen)?|auteur|contributors?|writers?|staff|people|profiles?"
    r"|users?|u|members?)[/=][^/]|/@\w|memberlist|member\.php|profile\.php"
)
_EAST_ASIAN = lazy_pattern("[\u3040-\ud7af]")
_HIRAGANA = lazy_pattern("[\u3041-\u3096]")
_DATELINE = lazy_pattern(r".{0,40}?(?:[记記]者.{2,20}?[）)】]|기자 ?=)")
_SIGN_OFF = lazy_pattern(
    r"(?:written|posted|published|geschrieben|verfasst|veröffentlicht|erstellt|wurde am)\b.{0,40}"
    r"\b(?:by|von) |^(?:author|autor(?:in|en)?|text|auteur|作者|著者|автор|текст) ?[:：]"
)


def find_authors(
    tree: LexborHTMLParser, metadata: Metadata, vicinity: Vicinity, *, is_dated: bool
) -> list[str]:
    """The names of the page's authors, by the order of trust above."""
    handles: list[str] = []
    site: list[str] = []
    for found in _stated(metadata):
        names, own_name = _apart_from_site(found, metadata)
        if any(map(is_full_name, names)):
            return names if vicinity.is_near(names[0]) else _signed(vicinity) or names
        handles, site = handles or names, site or own_name
    if names := _credited(vicinity):  # These sites mostly state their editor as the author.
        return handles if names[0] in handles else names[:MAX_AUTHORS]
    if handles and vicinity.is_near(handles[0]):
        return handles
    # Searching is dear, and a large page with no date and no hint by its headline has no byline.
    may_be_signed = is_dated or len(vicinity.blocks) < LARGE_PAGE or _has_hint(vicinity)
    for found in filter(None, _shown(tree, vicinity) if may_be_signed else ()):
        names, own_name = _apart_from_site(found, metadata)
        if names and (not handles or any(map(is_full_name, names))):
            return names
        site = site or own_name
    return handles or (site if site and metadata.is_article else [])


def _has_hint(vicinity: Vicinity) -> bool:
    """Whether the markup or the words around the headline speak of an author."""
    blocks = [vicinity.blocks[line.place] for line in vicinity.near]
    hints = " ".join(f"{block.box.names} {block.inlines} {block.text}" for block in blocks).lower()
    return any(hint in hints for hint in ("author", "autor", "byline", "user", "by ", "von "))


def _signed(vicinity: Vicinity) -> list[str]:
    """The names in a line that opens with "By". Metadata may name whoever uploaded the text."""
    lines = (
        line.text for line in vicinity.near if line.text[:4].lower().startswith(("by ", "von "))
    )
    return next((names for names in map(names_after_label, lines) if names), [])


def _credited(vicinity: Vicinity) -> list[str]:
    """The writers that a line by the headline credits, or the dateline that opens the text."""
    lines = [line.text for line in vicinity.near] + [vicinity.opening]
    lines = [line for line in lines if not line.isascii() and _EAST_ASIAN.search(line)]
    is_japanese = any(map(_HIRAGANA.search, lines))
    credits = (credited(_credits_in(line), is_japanese=is_japanese) for line in lines)
    return next(filter(None, credits), [])


def _credits_in(line: str) -> str:
    if len(line) <= MAX_CREDITS_LENGTH:
        return line
    found = _DATELINE.match(line)
    return found[0] if found else ""


def _apart_from_site(found: list[str], metadata: Metadata) -> tuple[list[str], list[str]]:
    """The names that are not the site's, and the one that is."""
    names = list(dict.fromkeys(found))[:MAX_AUTHORS]
    site = [name for name in names if metadata.is_site_name(name)]
    return [name for name in names if name not in site], site[:1]


def _stated(metadata: Metadata) -> Iterator[list[str]]:
    """The authors that each source in the metadata names, from the most trusted to the least."""
    for record in metadata.works:
        yield _names_of(record.get("author") or record.get("creator"), metadata.records)
    for name in _META_NAMES:
        if name in metadata.meta:
            yield [found for field in metadata.meta[name] for found in names_in_field(field)]
    # A card for social sites may have a fact labelled "Written by".
    label, fact = (metadata.meta.get(f"twitter:{name}1", [""])[0] for name in ("label", "data"))
    if label.lower().endswith((" by", " von", " par", " por", "author", "autor")):
        yield names_in_field(fact)


def _names_of(stated: Any, records: list[Record]) -> list[str]:
    """The names in a JSON-LD author: a name, a person, a reference to one, or a list of those."""
    names = []
    for author in stated[:MAX_AUTHORS] if isinstance(stated, list) else [stated]:
        if isinstance(author, dict) and "name" not in author and "@id" in author:
            author = next((r for r in records if r.get("@id") == author["@id"]), None)
        name = author.get("name") if isinstance(author, dict) else author
        for field in name[:MAX_AUTHORS] if isinstance(name, list) else [name]:
            names += names_in_field(field) if isinstance(field, str) else []
    return names


def _shown(tree: LexborHTMLParser, vicinity: Vicinity) -> Iterator[list[str]]:
    """The authors that the page shows: near the headline first, and marked before guessed."""
    elements = list(islice(filter(_is_marked, tree.css(_MARKED)), MAX_MARKED))
    marked = _by_rank(elements, vicinity)
    yield from (names for rank, names in marked if rank < len(vicinity.near))
    for line in vicinity.near:
        if len(line.text) <= MAX_BYLINE_LENGTH:
            yield names_after_label(line.text)
    for line in vicinity.near:
        names = _linked_people(vicinity.blocks[line.place]) or _portrayed(vicinity.blocks, line)
        if names and _is_beside_date(vicinity, line):
            yield names
    yield from map(_in_microdata, elements[:1])
    for line in vicinity.near:
        yield name_beside_date(line.text)
    for line in vicinity.beyond:
        if _signs_off(line.text) and vicinity.is_own(line):
            yield credited(line.text) or names_after_label(line.text)
    yield from (names for rank, names in marked if rank >= len(vicinity.near))


def _is_marked(element: LexborNode) -> bool:
    attributes = element.attributes
    is_author = "author" in f"{attributes.get('rel')} {attributes.get('itemprop')}"
    if not is_author and not _MARKED_CLASS.search(attributes.get("class") or ""):
        return False
    # A whole post may have its author as a class.
    return element.tag not in ("body", "article") and len(element.text()) < MAX_BOX_LENGTH


def _by_rank(elements: list[LexborNode], vicinity: Vicinity) -> list[tuple[int, list[str]]]:
    """The names in marked elements, by the rank of the line that shows them."""
    by_rank: dict[int, list[str]] = defaultdict(list)
    for element in elements:
        names = _names_within(element)
        if names and (rank := vicinity.rank(names[0])) is not None:
            by_rank[rank] += names
    return [(rank, _barest(by_rank[rank])) for rank in sorted(by_rank)]


def _names_within(element: LexborNode) -> list[str]:
    """The names in an element. A part marked as the name, or a link, may show where one ends."""
    whole = _names_in(element)
    inner = _names_in(element.css_first(_NAME_WITHIN))
    if not inner:
        inner = [name for name in _names_in(element.css_first("a")) if name in " ".join(whole)]
    return whole if not inner or inner[0] in whole else inner


def _names_in(element: LexborNode | None) -> list[str]:
    return names_in_field(" ".join(element.text(separator=" ").split())) if element else []


def _barest(names: list[str]) -> list[str]:
    """The names that hold no other. Nested elements give one both bare and with words around."""
    names = list(filter(is_full_name, names)) or names
    return [name for name in names if not any(other in name for other in names if other != name)]


def _in_microdata(element: LexborNode) -> list[str]:
    """The author that microdata names, unless it is that of a review, a comment or an answer."""
    item = element.parent
    while item is not None and item.is_element_node and "itemscope" not in item.attrs:
        item = item.parent
    kind = (item.attrs.get("itemtype") or "") if item and item.is_element_node else ""
    if element.attrs.get("itemprop") != "author" or kind.endswith(("Review", "Comment", "Answer")):
        return []
    name = element.css_first("[itemprop=name]") or element
    return names_in_field(name.attrs.get("content") or name.text())


def _linked_people(block: Block) -> list[str]:
    texts = (text for text, _, link in block.runs if link and _PERSON_ADDRESS.search(link))
    return [name for text in texts for name in names_in_field(text)]


def _portrayed(blocks: list[Block], line: Line) -> list[str]:
    """The name that is all of a line, if a picture just before it has that name too."""
    neighbours = blocks[max(0, line.place - 1) : line.place + 1]
    alts = (image.get("alt") or "" for block in neighbours for image in block.images)
    is_portrayed = any(line.text in alt for alt in alts)
    return [line.text] if is_portrayed and is_full_name(line.text) else []


def _is_beside_date(vicinity: Vicinity, line: Line) -> bool:
    neighbours = (other for other in vicinity.near if abs(other.place - line.place) <= DATE_REACH)
    return any(dates_in(other.text, "en") for other in neighbours)


def _signs_off(text: str) -> bool:
    may_have_label = " by " in text or " von " in text or ":" in text[:10] or "：" in text[:10]
    return may_have_label and _SIGN_OFF.search(text.lower()) is not None
