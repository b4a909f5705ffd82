"""The part of SearXNG's API that apps use."""

import re

from webseam.web import WebSearchSource
from webseam.web._providers.search_request import RECENCY_DAYS

from .._json import Json, Malformed, present, string
from .web import AppWeb

_ENGINE = "webseam"
_ANY = ("", "all", "any", "anytime", "auto", "none")
_SCRIPT_OR_AREA = re.compile(r"[-_](?:[a-z]{4}|\d{3})(?![a-z\d])")  # As in zh-Hans-CN and es-419.

CONFIG = {"engines": [{"name": _ENGINE, "enabled": True, "categories": ["general", "web"]}]}


async def search(web: AppWeb, fields: Json) -> Json:
    query, recency = string(fields, "q"), _choice(fields, "time_range")
    if not query.strip():
        raise Malformed("`q` is required, in the query string or a URL-encoded form")
    if _choice(fields, "format") not in (None, "json"):
        raise Malformed("`format` must be json")
    if recency and recency not in RECENCY_DAYS:
        raise Malformed(f"`time_range` must be one of {', '.join(RECENCY_DAYS)}")
    # LangChain would return an answer in place of the results.
    reply = {"query": query, "results": [], "answers": [], "infoboxes": [], "suggestions": []}
    if not _is_first_page(fields):
        return reply
    language = _SCRIPT_OR_AREA.sub("", _choice(fields, "language") or "")
    found, warning = await web.search(query, recency=recency, language=language or None)
    results = [_result(source, rank) for rank, source in enumerate(found.sources, 1)]
    return reply | present(results=results, warning=warning)


def _choice(fields: Json, name: str) -> str | None:
    value = string(fields, name).strip().lower()
    return None if value in _ANY else value


def _is_first_page(fields: Json) -> bool:
    number = _choice(fields, "pageno") or "1"
    if not re.fullmatch("[0-9]{1,9}", number):
        raise Malformed("`pageno` must be a whole number")
    return int(number) <= 1


def _result(source: WebSearchSource, rank: int) -> Json:
    return present(
        url=source.url,
        title=source.title or source.url,
        content=source.snippet or "",
        score=1 / rank,  # Open WebUI sorts by it.
        engine=_ENGINE,
        engines=[_ENGINE],
        category="general",
        publishedDate=source.published_at,
    )
