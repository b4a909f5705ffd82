"""A search as the text that a model reads. Nothing here depends on which provider answered."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from webseam.text.invisible import one_line
from webseam.web import WebSearchResult, WebSearchSource

from ._escaping import day, escaped, link, quoted

_FILTER_NAMES = {"published_after": "date", "published_before": "date"}


def search_text(found: WebSearchResult, passages: Mapping[str, Sequence[str]]) -> str:
    """`passages` are those of the pages that were read, by their sources' URLs."""
    paragraphs = []
    if found.content:
        paragraphs.append(f"Answer:\n{quoted(found.content)}")
    if found.sources:
        entries = (
            _entry(number, source, passages.get(source.url, ()))
            for number, source in enumerate(found.sources, 1)
        )
        paragraphs.append("Sources:\n" + "\n".join(entries))
    if hint := search_hint(found):
        paragraphs.append(hint)
    return "\n\n".join(paragraphs)


def search_hint(found: WebSearchResult) -> str | None:
    """What a model should know beside the sources."""
    sentences = []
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


def _entry(number: int, source: WebSearchSource, passages: Sequence[str]) -> str:
    bullet = f"{number}. "
    margin = " " * len(bullet)
    title = one_line(source.title or "") or _host(source.url)
    lines = [bullet + link(title, source.url)]
    if source.published_at:
        lines[0] += f" ({day(source.published_at)})"
    if snippet := escaped(source.snippet or ""):
        lines.append(margin + snippet)
    if passages:
        lines += [f"{margin}From the page:", quoted("\n\n".join(passages), margin)]
    return "\n".join(lines)


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url
