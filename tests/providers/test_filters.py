"""Each filter goes to the vendor as it documents, or is named in the result."""

from datetime import date

import pytest

from webseam.web._providers import search_request
from webseam.web.http._vendors import conventions

AFTER, BEFORE, LANGUAGE, COUNTRY = "published_after", "published_before", "language", "country"
ALL = {AFTER: "2026-01-15", BEFORE: "2026-03-20", LANGUAGE: "fr", COUNTRY: "CA"}
US_DATES = {"search_after_date_filter": "01/15/2026", "search_before_date_filter": "03/20/2026"}
LONG = "潮" * 103

CASES = [
    # provider, filters, what is sent (None: nothing), what is not applied
    ("bocha", ALL, {"freshness": "2026-01-15..2026-03-20"}, [LANGUAGE, COUNTRY]),
    ("bocha", {}, {"freshness": None, "include": None, "exclude": None}, []),
    ("exa", ALL, {"startPublishedDate": "2026-01-15T00:00:00Z",
                  "endPublishedDate": "2026-03-20T23:59:59Z", "userLocation": "CA"}, [LANGUAGE]),
    ("perplexity", ALL, {"tools": [{"type": "web_search", "filters": US_DATES,
                                    "user_location": {"country": "CA"}}]}, [LANGUAGE]),
    ("perplexity search", ALL, {**US_DATES, "search_language_filter": ["fr"], "country": "CA"}, []),
    ("perplexity search", {LANGUAGE: "fil"}, {"search_language_filter": None}, [LANGUAGE]),
    ("deepseek", ALL, {"query": "tides after:2026-01-15 before:2026-03-20 lang:fr"}, [COUNTRY]),
    ("deepseek", {**ALL, "query": LONG}, {"query": f"{LONG} after:2026-01-15 lang:fr"},
                 [BEFORE, COUNTRY]),
    ("glm", ALL, {"search_recency_filter": "oneYear"}, [BEFORE, LANGUAGE, COUNTRY]),
    ("glm", {"recency": "day"}, {"search_recency_filter": "oneDay"}, []),
    ("glm", {AFTER: "2020-01-01"}, {"search_recency_filter": None}, [AFTER]),
    ("searxng", ALL, {"time_range": "year", "language": "fr-CA"}, [BEFORE]),
    ("searxng", {AFTER: "2026-03-25"}, {"time_range": "week"}, []),
    ("searxng", {AFTER: "2026-03-24"}, {"time_range": "month"}, []),
    ("searxng", {AFTER: "2020-01-01", COUNTRY: "CA"}, {"time_range": None, "language": None},
                [AFTER, COUNTRY]),
    ("brave", ALL, {"freshness": "2026-01-15to2026-03-20", "search_lang": "fr",
                    "country": "CA"}, []),
    ("brave", {}, {"freshness": None, "search_lang": None, "country": "ALL"}, []),
    ("brave", {"recency": "week"}, {"freshness": "2026-03-25to2026-04-01"}, []),
    ("brave", {BEFORE: "2026-03-20"}, {"freshness": "1970-01-01to2026-03-20"}, []),
    ("brave", {LANGUAGE: "ja"}, {"search_lang": "jp"}, []),
    ("brave", {LANGUAGE: "zh-TW"}, {"search_lang": "zh-hant", "country": "TW"}, []),
    ("brave", {LANGUAGE: "sw", COUNTRY: "KE"}, {"search_lang": None, "country": "ALL"},
              [LANGUAGE, COUNTRY]),
    ("tavily", ALL, {"start_date": "2026-01-15", "end_date": "2026-03-20", "language": "fr",
                     "country": "canada", "time_range": None}, []),
    ("tavily-keyless", {COUNTRY: "HK"}, {"country": None, "language": None}, [COUNTRY]),
    ("serper", ALL, {"tbs": "cdr:1,cd_min:01/15/2026,cd_max:03/20/2026",
                     "hl": "fr", "gl": "ca"}, []),
    ("serper", {LANGUAGE: "zh"}, {"hl": "zh-cn", "tbs": None, "gl": None}, []),
    ("ollama", ALL, {"query": "tides"}, list(ALL)),
]  # fmt: skip


@pytest.fixture(autouse=True)
def _first_of_april(monkeypatch):
    for module in (search_request, conventions):
        monkeypatch.setattr(module, "today", lambda: date(2026, 4, 1))


@pytest.mark.parametrize(("provider", "filters", "fields", "unapplied"), CASES)
async def test_a_filter_is_sent_or_named(provider, filters, fields, unapplied, search, site):
    name, _, surface = provider.partition(" ")
    settings = {"answer": False} if surface else None
    empty = {"results": [], "output": [], "data": {}}
    found = await search(name, empty, settings=settings, **filters)
    [heard] = site.heard
    sent = heard.json if heard.method == "POST" else heard.params
    assert {field: sent.get(field) for field in fields} == fields
    assert found.unapplied_filters == tuple(unapplied)


@pytest.mark.parametrize(
    ("recency", "model", "freshness", "unapplied"),
    [("week", None, 7, ()), ("day", None, 7, (AFTER,)), ("week", "qwen-max", None, (AFTER,))],
)
async def test_qwen_applies_only_a_window_that_it_has(
    recency, model, freshness, unapplied, search, site
):
    found = await search("qwen", "qwen.ok", settings={"model": model}, recency=recency)
    assert site.heard[0].json["parameters"]["search_options"].get("freshness") == freshness
    assert found.unapplied_filters == unapplied


async def test_a_date_in_prose_is_enforced_where_it_can_be_read(search):
    found = await search("serper", "serper.ok", published_after="2026-03-15")
    assert [source.title for source in found.sources] == ["Tide tables", "Storm tide expected"]
