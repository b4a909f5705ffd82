"""A search as the text that a model reads. Nothing here depends on which vendor answered."""

from collections.abc import Mapping
from typing import Self
from urllib.parse import urlsplit

import attrs

from webseam.read import Passage, WebPage
from webseam.text.invisible import one_line
from webseam.web import WebError, WebSearchResult, WebSearchSource
from webseam.web._providers.aiming import INDEX
from webseam.web._providers.registry import provider_ids

from ._escaping import address, day, escaped, excerpt, link, quoted
from ._page_notices import age_to_tell, duration, is_from_elsewhere
from ._page_text import passage_texts

_FILTER_NAMES = {"published_after": "date", "published_before": "date"}
_MAX_QUERY_SHOWN = 100


@attrs.frozen
class Reading:
    """A source's best passages for the query, and what a model should know of them."""

    passages: tuple[Passage, ...]
    notice: str | None

    @classmethod
    def failed(cls, reason: str) -> Self:
        return cls((), f"The page was not read: {one_line(reason)}")

    @classmethod
    def of(cls, page: WebPage, passages: tuple[Passage, ...]) -> Self:
        """A page's reading, with a note if its passages are none, old or from another site."""
        if not passages:
            return cls((), "The page was read, and no passage of its main content matches.")
        notes = []
        if is_from_elsewhere(page):
            notes.append(f"The source redirects to another site, <{address(page.url)}>.")
        if seconds := age_to_tell(page.age):
            notes.append(f"The passages are from a cached copy, {duration(seconds)} old.")
        return cls(passages, " ".join(notes) or None)


def search_text(found: WebSearchResult, readings: Mapping[str, Reading], hint: str | None) -> str:
    """The text of a result. `readings` are by their sources' URLs."""
    paragraphs = []
    if found.content:
        paragraphs.append(f"Answer:\n{quoted(found.content)}")
    if found.sources:
        is_from_index = INDEX in provider_ids(found.provider)
        entries = (
            _entry(number, source, readings.get(source.url), is_exact=is_from_index)
            for number, source in enumerate(found.sources, 1)
        )
        paragraphs.append("Sources:\n" + "\n".join(entries))
    if hint:
        paragraphs.append(hint)
    return "\n\n".join(paragraphs)


def search_hint(
    found: WebSearchResult, age: float, outcomes: Mapping[str, WebSearchResult | WebError]
) -> str | None:
    """The notes that a model needs beside the sources. `outcomes` are those of each query."""
    sentences = []
    if seconds := age_to_tell(age):
        sentences.append(f"These results are a cached copy, {duration(seconds)} old.")
    for query, outcome in outcomes.items():
        if shortfall := _shortfall(outcome):
            sentences.append(shortfall if len(outcomes) == 1 else f"{named(query)}: {shortfall}")
    if found.notice and (found.sources or found.content):
        sentences.append(escaped(found.notice))
    if found.provider == INDEX and found.within and found.sources:
        sentences.append(
            f"Only the local index of {escaped(', '.join(found.within))} was searched."
        )
    if found.truncated:
        sentences.append(f"Only the first {len(found.sources)} sources are shown.")
    if found.unapplied_filters:
        names = dict.fromkeys(_FILTER_NAMES.get(name, name) for name in found.unapplied_filters)
        sentences.append(f"The search engine could not filter by {' or '.join(names)}.")
        if "date" in names:
            sentences.append("Sources that show no date may be from any time.")
    return " ".join(sentences) or None


def named(query: str) -> str:
    return f'Query "{escaped(query[:_MAX_QUERY_SHOWN])}"'


def _shortfall(outcome: WebSearchResult | WebError) -> str | None:
    """Why a query added nothing, if it did not."""
    if isinstance(outcome, WebError):
        return escaped(f"{outcome.code}: {outcome.message}")
    if outcome.sources or outcome.content:
        return None
    if outcome.notice:
        return escaped(outcome.notice)
    if outcome.within:
        sites = escaped(", ".join(outcome.within))
        return f"No results within {sites}. Try other words, or search without that site."
    return "No results. Try other or fewer words."


def _entry(number: int, source: WebSearchSource, reading: Reading | None, *, is_exact: bool) -> str:
    """A source. With `is_exact`, any code in its snippet is as the page has it."""
    bullet = f"{number}. "
    margin = " " * len(bullet)
    title = one_line(source.title or "") or _host(source.url)
    lines = [bullet + link(title, source.url)]
    if source.published_at:
        lines[0] += f" ({day(source.published_at)})"
    if reading and reading.notice and not reading.passages:
        lines.append(f"{margin}Note: {escaped(reading.notice)}")
    if snippet := (excerpt if is_exact else escaped)(source.snippet or ""):
        lines += [margin + line for line in snippet.split("\n")]
    if reading and reading.passages:
        passages = "\n\n".join(passage_texts(reading.passages))
        if reading.notice:
            lines.append(f"{margin}Note: {reading.notice}")
        lines += [f"{margin}From the page:", quoted(passages, margin)]
    return "\n".join(lines)


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url
