"""The results of several queries as one."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from webseam.text.invisible import one_line
from webseam.web import WebSearchResult, WebSearchSource
from webseam.web._providers.citations import renumber_citations


def merged(found: Mapping[str, WebSearchResult], limit: int) -> WebSearchResult:
    """Every query's first source, then every second one and so on, with each URL once."""
    results = found.values()
    by_url: dict[str, WebSearchSource] = {}
    for source in chain(*zip_longest(*(each.sources for each in results))):
        if source:
            by_url.setdefault(source.url, source)
    shown = list(by_url)[:limit]
    answers = (
        f"### {one_line(query)}\n\n{_answer(each, shown)}"
        for query, each in found.items()
        if each.content
    )
    return WebSearchResult(
        content="\n\n".join(answers) or None,
        sources=tuple(by_url[url] for url in shown),
        truncated=len(shown) < len(by_url) or any(each.truncated for each in results),
        provider=", ".join(_distinct(each.provider for each in results)),
        unapplied_filters=_distinct(chain(*(each.unapplied_filters for each in results))),
        notice=" ".join(_distinct(each.notice for each in results if each.sources)) or None,
        within=_distinct(chain(*(each.within for each in results))),
    )


def _answer(found: WebSearchResult, shown: Sequence[str]) -> str:
    """An answer whose `[2]` still points at the source that it meant."""
    urls = [source.url for source in found.sources] if found.cites_by_number else []
    targets = {n: shown.index(url) + 1 if url in shown else url for n, url in enumerate(urls, 1)}
    return renumber_citations(found.content or "", targets)


def _distinct(texts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
