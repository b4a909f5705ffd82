"""What each vendor is sent, and what becomes of its replies."""

import functools
from importlib import import_module

import pytest

from webseam.web import WebSearchResult, WebService
from webseam.web.testing import check_search_provider

BASICS, TABLES = "https://example.org/tides/basics", "https://docs.example.org/tide-tables"
SECOND = "Tide tables"
ANSWER = "Tides come from the pull of the Moon and the Sun."
BEARER = {"authorization": "Bearer sk-test-key"}
SEARCH_API = {"answer": False}

REQUESTS = {
    "bocha": (
        "/v1/web-search",
        BEARER,
        {"query": "tides", "count": 5, "summary": True, "include": "a.org", "exclude": "b.org"},
    ),
    "exa": (
        "/search",
        {"x-api-key": "sk-test-key"},
        {"numResults": 5, "includeDomains": ["a.org"]},
    ),
    "perplexity": (
        "/v1/agent",
        BEARER,
        {
            "effort": "fast",
            "preset": None,
            "tools": [{"type": "web_search", "filters": {"search_domain_filter": ["a.org"]}}],
        },
    ),
    "deepseek": ("/v1/tools/search", BEARER, {"query": "tides site:a.org -site:b.org", "count": 5}),
    "tavily": (
        "/search",
        BEARER,
        {"max_results": 5, "include_domains": ["a.org"], "exclude_domains": ["b.org"]},
    ),
    "tavily-keyless": (
        "/search",
        {"x-tavily-access-mode": "keyless", "authorization": None},
        {"query": "tides", "include_published_date": True},
    ),
    "qwen": ("/api/v1/services/aigc/text-generation/generation", BEARER, {"model": "qwen-plus"}),
    "glm": (
        "/web_search",
        BEARER,
        {"search_engine": "search-prime", "search_intent": False, "search_domain_filter": "a.org"},
    ),
    "serper": (
        "/search",
        {"x-api-key": "sk-test-key"},
        {"q": "tides site:a.org -site:b.org", "num": 5},
    ),
    "ollama": ("/api/web_search", BEARER, {"query": "tides", "max_results": 5}),
    "searxng": ("/search", {}, {"q": "tides site:a.org -site:b.org", "format": "json"}),
    "brave": (
        "/res/v1/web/search",
        {"x-subscription-token": "sk-test-key", "accept": "application/json"},
        {"q": "tides site:a.org NOT site:b.org", "count": "5", "text_decorations": "false"},
    ),
}


def file_of(name, kind):
    if (name, kind) == ("perplexity", "ok"):
        kind = "answer"
    return f"{name.removesuffix('-keyless')}.{kind}"


@pytest.mark.parametrize("name", REQUESTS)
async def test_the_request_is_the_one_that_the_vendor_documents(name, search, site):
    path, headers, fields = REQUESTS[name]
    lists = {"allowed_domains": ["a.org"], "blocked_domains": ["b.org"]}
    await search(name, file_of(name, "ok"), max_results=5, **lists)
    [heard] = site.heard
    sent = heard.json if heard.method == "POST" else heard.params
    assert heard.path == path
    assert {name: heard.headers.get(name) for name in headers} == headers
    assert {name: sent.get(name) for name in fields} == fields


@pytest.mark.parametrize("name", REQUESTS)
async def test_every_vendor_is_told_of_a_site_and_held_to_it(name, search, site):
    found = await search(name, file_of(name, "ok"), query="tides site:example.org/tides")
    [heard] = site.heard
    sent = str(heard.json if heard.method == "POST" else heard.params)
    assert sent.count("example.org") == 1
    assert ("site:example.org/tides" in sent) == ("site:" in sent)
    assert {source.url for source in found.sources} >= {BASICS}
    assert all(source.url.startswith("https://example.org/tides/") for source in found.sources)


RESULTS = {
    # answer, start of the first snippet, its date, the second title
    "exa":        (None,   "How tides work The Moon",    "2026-03-14T00:00:00.000Z",  None),
    "perplexity": (ANSWER, "The Moon and the Sun",       "2026-03-14",                None),
    "deepseek":   (None,   "The Moon and the Sun",       "2026-03-14T08:30:00+00:00", SECOND),
    "tavily":     (ANSWER, "The Moon and the Sun",       "2026-03-14T08:30:00+00:00", SECOND),
    "qwen":       (ANSWER, "",                           None,                        SECOND),
    "glm":        (None,   "The Moon and the Sun",       "2026-03-14",                SECOND),
    "searxng":    (None,   "The Moon and the Sun",       "2026-03-14T08:30:00",       SECOND),
    "brave":      (None,   "The Moon & the Sun cause t", "2026-03-14T08:30:00",       SECOND),
    "serper":     (None,   "The Moon and the Sun",       "2026-03-14",                SECOND),
    "ollama":     (None,   "How tides work The Moon",    None,                        None),
}  # fmt: skip


@pytest.mark.parametrize("name", RESULTS)
async def test_the_example_reply_becomes_sources(name, search):
    answer, snippet, date, title = RESULTS[name]
    found = await search(name, file_of(name, "ok"))
    first, second, *_ = found.sources
    assert (found.content, first.url, second.url) == (answer, BASICS, TABLES)
    assert (first.title, first.published_at) == ("How tides work", date)
    assert (second.title, second.published_at) == (title, None)
    assert first.snippet.startswith(snippet) if snippet else first.snippet is None


@pytest.mark.parametrize("name", RESULTS)
async def test_the_empty_reply_is_an_empty_result(name, search):
    settings = SEARCH_API if name == "perplexity" else None
    found = await search(name, f"{name}.empty", settings=settings)
    assert found == WebSearchResult(provider=name)


def error(**fields):
    return {"error": fields}


FAILURES = [
    ("bocha",          401, "bocha.error",                      "AUTH",         "BOCHA_API_KEY"),
    ("bocha",          403, {"code": "403"},                    "NO_CREDIT",    "credit"),
    ("bocha",          200, {"code": 429},                      "RATE_LIMITED", "rate"),
    ("bocha",          200, {"code": 400, "msg": "No query"},   "ERROR",        "No query"),
    ("exa",            401, "exa.error",                        "AUTH",         "EXA_API_KEY"),
    ("exa",            402, {"tag": "NO_MORE_CREDITS"},         "NO_CREDIT",    "credit"),
    ("exa",            403, {"tag": "PROHIBITED_CONTENT"},      "ERROR",        "content policy"),
    ("exa",            403, {"tag": "FEATURE_DISABLED"},        "ERROR",        "plan"),
    ("serper",         403, "serper.error",                     "AUTH",         "SERPER_API_KEY"),
    ("serper",         400, {"message": "Not enough credits"},  "NO_CREDIT",    "credit"),
    ("serper",         400, {"message": "Not allowed"},         "ERROR",        "Not allowed"),
    ("ollama",         401, "ollama.error",                     "AUTH",         "OLLAMA_API_KEY"),
    ("ollama",         200, b"",                                "NO_CREDIT",    "usage"),
    ("perplexity",     401, "perplexity.error",                 "AUTH",         "PERPLEXITY_"),
    ("perplexity",     401, error(type="insufficient_quota"),   "NO_CREDIT",    "credit"),
    ("perplexity",     200, error(message="Overloaded"),        "ERROR",        "Overloaded"),
    ("perplexity",     200, {"status": "failed", "output": []}, "ERROR",        "failed"),
    ("deepseek",       400, "deepseek.error",                   "ERROR",        "128 characters"),
    ("tavily",         401, "tavily.error",                     "AUTH",         "TAVILY_API_KEY"),
    ("tavily",         432, {},                                 "NO_CREDIT",    "credit"),
    ("tavily",         422, {"detail": [{"msg": "bad"}]},       "ERROR",        ": bad"),
    ("tavily-keyless", 429, error(message="Pay now!"),          "RATE_LIMITED", "TAVILY_API_KEY"),
    ("qwen",           401, "qwen.error",                       "AUTH",         "region"),
    ("qwen",           400, {"code": "Arrearage"},              "NO_CREDIT",    "credit"),
    ("qwen",           429, {"code": "Throttling.RateQuota"},   "RATE_LIMITED", "rate"),
    ("qwen",           400, {"message": "url error, check"},    "ERROR",        "QWEN_SURFACE"),
    ("qwen",           400, {"message": "Non-streaming mode"},  "ERROR",        "=responses"),
    ("qwen",           200, {"code": "X", "message": "Unfit"},  "ERROR",        "Unfit"),
    ("glm",            429, "glm.error",                        "NO_CREDIT",    "credit"),
    ("glm",            200, error(code="1000"),                 "AUTH",         "bigmodel.cn"),
    ("glm",            200, {"success": False, "msg": "Down"},  "ERROR",        "Down"),
    ("glm",            429, error(code="1302"),                 "RATE_LIMITED", "rate"),
    ("glm",            200, {"search_result": [{"link": ""}]},  "ERROR",        "GLM_ENGINE"),
    ("searxng",        400, "searxng.error",                    "ERROR",        "No query"),
    ("searxng",        403, b"<h1>Forbidden</h1>",              "ERROR",        "search.formats"),
    ("searxng",        429, b"Too Many Requests",               "RATE_LIMITED", "limiter"),
    ("brave",          422, "brave.error",                      "AUTH",         "BRAVE_API_KEY"),
    ("brave",          422, error(detail="Bad count"),          "ERROR",        "Bad count"),
    ("brave",          429, error(code="QUOTA_LIMITED"),        "NO_CREDIT",    "credit"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "status", "answer", "code", "phrase"), FAILURES)
async def test_a_refusal_gets_the_right_code(name, status, answer, code, phrase, search, fails):
    with fails(f"WEB_PROVIDER_{code}", phrase) as caught:
        await search(name, answer, status)
    assert "Pay now" not in caught.value.message


@pytest.mark.parametrize(
    ("name", "query"),
    [("deepseek", "潮" * 129), ("brave", "a " * 51), ("tavily", "a" * 1501)],
    ids=len,
)
async def test_a_query_that_is_too_long_is_refused_unsent(name, query, search, site, fails):
    with fails("WEB_QUERY_TOO_LONG", "Shorten"):
        await search(name, {}, query=query)
    assert not site.heard


@pytest.mark.parametrize(
    ("variable", "name"),
    [
        ("BOCHA_API_KEY", "bocha"),
        ("EXA_API_KEY", "exa"),
        ("PERPLEXITY_API_KEY", "perplexity"),
        ("DEEPSEEK_API_KEY", "deepseek"),
        ("TAVILY_API_KEY", "tavily"),
        ("DASHSCOPE_API_KEY", "qwen"),
        ("ZAI_API_KEY", "glm"),
        ("ZHIPUAI_API_KEY", "glm"),
        ("BRAVE_API_KEY", "brave"),
        ("BRAVE_SEARCH_API_KEY", "brave"),
        ("SERPER_API_KEY", "serper"),
        ("OLLAMA_API_KEY", "ollama"),
        ("WEBSEAM_SEARXNG_BASE_URL", "searxng"),
    ],
)
def test_one_variable_is_all_the_set_up(variable, name, monkeypatch):
    monkeypatch.setenv(variable, "http://vendor.test")
    assert WebService.load().choose("search") == (name,)


HIT = [{"url": BASICS}]
QWEN = {"choices": [{"message": {"content": ""}}], "search_info": {"search_results": HIT}}
CONFORMING = {
    "bocha": ("BochaSearch", {}, {"data": {"webPages": {"value": HIT}}}, "bocha.empty"),
    "exa": ("ExaSearch", {}, {"results": HIT}, "exa.empty"),
    "perplexity": (
        "PerplexitySearch",
        {},
        {"output": [{"type": "search_results", "results": HIT}]},
        {"output": []},
    ),
    "perplexity search": ("PerplexitySearch", SEARCH_API, {"results": HIT}, "perplexity.empty"),
    "deepseek": ("DeepSeekSearch", {}, {"results": HIT}, "deepseek.empty"),
    "tavily": ("TavilySearch", {}, {"results": HIT}, "tavily.empty"),
    "tavily keyless": ("TavilyKeylessSearch", {}, {"results": HIT}, "tavily.empty"),
    "qwen": ("QwenSearch", {}, {"output": QWEN}, "qwen.empty"),
    "qwen responses": (
        "QwenSearch",
        {"surface": "responses"},
        {"output": [{"type": "web_search_call", "action": {"sources": HIT}}]},
        {"output": [{"type": "message", "content": [{"type": "output_text", "text": "Guess."}]}]},
    ),
    "glm": ("GlmSearch", {}, {"search_result": [{"link": BASICS}]}, "glm.empty"),
    "searxng": ("SearxngSearch", {}, {"results": HIT}, "searxng.empty"),
    "brave": ("BraveSearch", {}, {"web": {"results": HIT}}, "brave.empty"),
    "serper": ("SerperSearch", {}, {"organic": [{"link": BASICS}]}, "serper.empty"),
    "ollama": ("OllamaSearch", {}, {"results": HIT}, "ollama.empty"),
}


@pytest.mark.parametrize("name", CONFORMING)
def test_every_provider_conforms(name, example):
    cls, settings, sparse, empty = CONFORMING[name]
    provider = getattr(import_module(f"webseam.search.{name.split()[0]}"), cls)
    check_search_provider(
        functools.partial(provider, **settings), sparse=sparse, empty=example(empty)
    )
