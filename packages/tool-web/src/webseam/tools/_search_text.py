"""A search as the text that a model reads. Nothing here depends on which provider answered."""

from collections.abc import Mapping
from urllib.parse import urlsplit

import attrs

from webseam.read import Passage, WebPage
from webseam.text.invisible import one_line
from webseam.web import WebSearchResult, WebSearchSource

from ._escaping import address, day, escaped, link, quoted
from ._page_text import age_to_tell, duration, is_from_elsewhere, passage_text

_FILTER_NAMES = {"published_after": "date", "published_before": "date"}


@attrs.frozen
class Reading:
    """A source's page, and its best passages for the query."""

    page: WebPage
    passages: tuple[Passage, ...]

    @property
    def notice(self) -> str | None:
        """A note if the passages are old, or from another site than the source's."""
        notes = []
        if is_from_elsewhere(self.page):
            notes.append(f"The source redirects to another site, <{address(self.page.url)}>.")
        if seconds := age_to_tell(self.page.age):
            notes.append(f"The passages are from a cached copy, {duration(seconds)} old.")
        return " ".join(notes) or None


def search_text(found: WebSearchResult, readings: Mapping[str, Reading], age: float = 0) -> str:
    """The text of a result that is `age` seconds old. `readings` are by their sources' URLs."""
    paragraphs = []
    if found.content:
        paragraphs.append(f"Answer:\n{quoted(found.content)}")
    if found.sources:
        entries = (
            _entry(number, source, readings.get(source.url))
            for number, source in enumerate(found.sources, 1)
        )
        paragraphs.append("Sources:\n" + "\n".join(entries))
    if hint := search_hint(found, age):
        paragraphs.append(hint)
    return "\n\n".join(paragraphs)


def search_hint(found: WebSearchResult, age: float) -> str | None:
    """The notes that a model needs beside the sources."""
    sentences = []
    if seconds := age_to_tell(age):
        sentences.append(f"These results are a cached copy, {duration(seconds)} old.")
    if not found.sources and not found.content:
        sentences.append("No results. Try other or fewer words.")
    if found.truncated:
        sentences.append(f"Only the first {len(found.sources)} sources are shown.")
    if found.unapplied_filters:
        names = dict.fromkeys(_FILTER_NAMES.get(name, name) for name in found.unapplied_filters)
        sentences.append(f"The search engine could not filter by {' or '.join(names)}.")
        if "date" in names:
            sentences.append("Sources that show no date may be from any time.")
    return " ".join(sentences) or None


def _entry(number: int, source: WebSearchSource, reading: Reading | None) -> str:
    bullet = f"{number}. "
    margin = " " * len(bullet)
    title = one_line(source.title or "") or _host(source.url)
    lines = [bullet + link(title, source.url)]
    if source.published_at:
        lines[0] += f" ({day(source.published_at)})"
    if snippet := escaped(source.snippet or ""):
        lines.append(margin + snippet)
    if reading and reading.passages:
        passages = "\n\n".join(map(passage_text, reading.passages))
        if reading.notice:
            lines.append(f"{margin}Note: {reading.notice}")
        lines += [f"{margin}From the page:", quoted(passages, margin)]
    return "\n".join(lines)


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url
