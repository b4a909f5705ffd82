"""Search through a SearXNG instance of your own, which needs no key."""

import re
from collections.abc import Iterator

import attrs

from webseam.text.invisible import one_line
from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import (
    HttpCall,
    HttpReply,
    HttpSearch,
    Json,
    http_url,
    recency,
    structure,
    with_site_operators,
)

# SearXNG reads words such as !images, :fr, <3 and !!g as commands, even between quotes.
_COMMAND = re.compile(r"(?<!\S)(?:!!|[!:]\w|<\d+(?!\S))\S*")
_PHRASE_OR_COMMAND = re.compile(rf'(?P<phrase>"[^"]*")|{_COMMAND.pattern}')


@attrs.frozen
class _Hit:
    url: str = ""
    title: str | None = None
    content: str | None = None
    publishedDate: Json = None


@attrs.frozen
class _Link:
    url: str = ""


@attrs.frozen
class _Infobox:
    infobox: str | None = None
    id: str = ""
    content: str | None = None
    urls: list[_Link] = attrs.Factory(list)


@attrs.frozen
class _Answer:
    answer: str
    url: str = ""


@attrs.frozen
class _Reply:
    results: list[_Hit]
    answers: list[Json] = attrs.Factory(list)
    infoboxes: list[_Infobox] = attrs.Factory(list)
    unresponsive_engines: list[Json] = attrs.Factory(list)


@attrs.frozen(kw_only=True)
class SearxngSearch(HttpSearch):
    id = "searxng"
    setup = "Set WEBSEAM_SEARXNG_BASE_URL to the address of your instance."
    search_filters = ("published_after", "language", "country")
    base_url: str = attrs.field(default="", converter=http_url, repr=False)  # May hold a password.

    def available(self) -> bool:
        return bool(self.base_url)

    def build(self, request: WebSearchRequest) -> HttpCall:
        query = with_site_operators(request, lambda query: len(query) <= 400)
        params = {"q": _PHRASE_OR_COMMAND.sub(_as_words, query), "format": "json"}
        if window := recency(request):
            params["time_range"] = window
        if request.language:
            params["language"] = "-".join(filter(None, (request.language, request.country)))
        return HttpCall("GET", self.base_url.removesuffix("/search") + "/search", params=params)

    def unapplied(self, request: WebSearchRequest) -> Iterator[str]:
        if not recency(request):
            yield "published_after"
        if not request.language:
            yield "country"  # It can only be joined to a language.

    def parse(self, body: Json) -> WebSearchResult:
        reply = structure(body, _Reply)
        answers = _answers(reply.answers)
        sources = [*map(_from_infobox, reply.infoboxes), *map(_from_hit, reply.results)]
        sources = [source for source in sources if source.url]
        if reply.unresponsive_engines and not sources and not answers:
            # The reply does not tell whether the other engines answered, and found nothing.
            silent = ", ".join(f"{name} ({why})" for name, why, *_ in reply.unresponsive_engines)
            raise WebError(
                f"SearXNG found nothing, and these engines did not answer: "
                f"{one_line(silent)[:500]}. Try other words first. If no search finds anything, "
                "enable other engines."
            )
        # An answer's page is a source, so that the domain lists bind the answer too.
        listed = {source.url for source in sources}
        cited = [WebSearchSource(url=a.url) for a in answers if a.url and a.url not in listed]
        content = "\n\n".join(dict.fromkeys(each.answer for each in answers))
        return WebSearchResult(content=content, sources=(*cited, *sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        if reply.status == 403:
            return WebError(
                "SearXNG refused to answer in JSON (HTTP 403), which is off by default. Add json "
                "to search.formats in its settings.yml, and restart it."
            )
        if reply.status == 429:
            return WebError(
                "SearXNG's limiter refused the search (HTTP 429); it allows few JSON requests. "
                "Set server.limiter to false in its settings.yml, or admit this address.",
                "WEB_PROVIDER_RATE_LIMITED",
            )
        return super().classify(reply)


def _as_words(found: re.Match[str]) -> str:
    """A command as a word: in quotes or, in a phrase that they would split, without its sign."""
    if found["phrase"]:
        return _COMMAND.sub(lambda command: command[0].lstrip("!:<"), found["phrase"])
    return found[0] if '"' in found[0] else f'"{found[0]}"'


def _answers(items: list[Json]) -> list[_Answer]:
    """The answers with text, which the weather lacks. Old versions send them as bare strings."""
    tables = [{"answer": item} if isinstance(item, str) else item for item in items]
    with_text = [each for each in tables if each.get("answer") and isinstance(each["answer"], str)]
    return structure(with_text, list[_Answer])


def _from_infobox(box: _Infobox) -> WebSearchSource:
    addresses = (box.id, *(link.url for link in box.urls))
    url = next((each for each in addresses if each.startswith(("http://", "https://"))), "")
    return WebSearchSource(url=url, title=box.infobox, snippet=box.content)


def _from_hit(hit: _Hit) -> WebSearchSource:
    return WebSearchSource(
        url=hit.url, title=hit.title, snippet=hit.content, published_at=hit.publishedDate
    )


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [SearxngSearch]
