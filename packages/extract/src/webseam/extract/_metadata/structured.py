"""Turn a page's JSON-LD into HTML, for what its visible text leaves out."""

from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from webseam.extract._metadata.tags import Record, types_of
from webseam.extract._patterns import lazy_pattern

MAX_ENTRIES = 200

_TAG = lazy_pattern(r"</?[a-zA-Z][^<>]{0,200}>")
_WORD_START = lazy_pattern(r"(?<=[a-z])(?=[A-Z])")
_DESCRIBED = frozenset(
    {"Product", "ProductGroup", "Recipe", "HowTo", "JobPosting", "Event", "Course"}
)
_REPLIES = ("acceptedAnswer", "suggestedAnswer", "comment")


def stated_title(records: list[Record]) -> str:
    """The name of the first record that carries content. No question names a list of them."""
    if any("FAQPage" in types_of(record) for record in records):
        records = [record for record in records if "Question" not in types_of(record)]
    titles = (_string(r.get("headline") or r.get("name")) for r in records if any(_content(r)))
    return unescape(next(titles, ""))


def stated_content(records: list[Record]) -> str:
    """Articles, threads, questions, products, recipes and lists, as HTML."""
    return "".join(dict.fromkeys("".join(_content(record)) for record in records))


def stated_offer(records: list[Record], title: str) -> tuple[str, str]:
    """The price and availability of the page's product. Either is empty if it is not stated.

    Of several products, the page's own is one that its title names.
    """
    products = [record for record in records if "Product" in types_of(record)]
    if len(set(map(_string, products))) > 1:
        products = [found for found in products if title and title in unescape(_string(found))]
    return _offer(products[0]) if products else ("", "")


def _content(record: Record) -> Iterator[str]:
    types = types_of(record)
    if "Question" in types:
        yield _element("h2", record.get("name"))
    body = record.get("articleBody") or record.get("text") or record.get("reviewBody")
    yield _prose(body or (record.get("description") if types & _DESCRIBED else None))
    if price := ", ".join(filter(None, _offer(record))):
        yield _element("p", f"Price: {price}")
    yield _list("ul", record.get("recipeIngredient"))
    yield _list("ol", record.get("recipeInstructions") or record.get("step"))
    yield _list("ul", record.get("additionalProperty"))
    if "ItemList" in types:
        yield _list("ul", record.get("itemListElement"))
    for key in _REPLIES:
        for reply in _entries(record.get(key)):
            if isinstance(reply, dict):
                is_chosen = key == "acceptedAnswer" and "suggestedAnswer" in record
                note = " (accepted answer)" if is_chosen else ""
                yield _element("p", _string(reply.get("author")) + note) + _prose(reply.get("text"))


def _offer(record: Record) -> tuple[str, str]:
    offer = next((o for o in _entries(record.get("offers")) if isinstance(o, dict)), {})
    amount = _string(offer.get("price")) or _string(offer.get("lowPrice"))
    availability = _string(offer.get("availability")).rpartition("/")[2]
    return (
        amount and f"{amount} {_string(offer.get('priceCurrency'))}".strip(),
        _WORD_START.sub(" ", availability).lower(),
    )


def _list(tag: str, value: Any) -> str:
    entries = [
        inner
        for entry in _entries(value)
        for inner in _entries(isinstance(entry, dict) and entry.get("itemListElement")) or [entry]
    ]
    items = "".join(f"<li>{_item(entry)}</li>" for entry in entries)
    return items and f"<{tag}>{items}</{tag}>"


def _item(entry: Any) -> str:
    if not isinstance(entry, dict):
        return _prose(entry)
    entry = entry["item"] if isinstance(entry.get("item"), dict) else entry
    parts = (_string(entry.get("text") or entry), _string(entry.get("value")), _offer(entry)[0])
    label = escape(unescape(": ".join(filter(None, parts))))
    address = None if "text" in entry else _string(entry.get("url"))
    return f'<a href="{escape(address)}">{label}</a>' if address else label


def _prose(value: Any) -> str:
    """A field of text as HTML. Sites put HTML, escaped HTML or plain lines in the same fields."""
    text = _string(value)
    for candidate in (text, unescape(text)):
        if _TAG.search(candidate) and "</" in candidate:
            return f"<div>{candidate}</div>"
    return "".join(_element("p", line) for line in text.splitlines())


def _element(tag: str, value: Any) -> str:
    text = _string(value).strip()
    return text and f"<{tag}>{escape(unescape(text))}</{tag}>"


def _entries(value: Any) -> list[Any]:
    return value[:MAX_ENTRIES] if isinstance(value, list) else [value] if value else []


def _string(value: Any) -> str:
    value = value[0] if isinstance(value, list) and value else value
    value = value.get("name") if isinstance(value, dict) else value
    return str(value) if isinstance(value, str | int | float) else ""
