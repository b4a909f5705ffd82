import asyncio
import threading
import time

import pytest

from tests.support.servers import reply
from webseam.search.glm import GlmSearch
from webseam.search.qwen import QwenSearch
from webseam.web import WebSearchRequest, WebService

REQUEST = WebSearchRequest("tides", max_results=8, allowed_domains=("a.org",))


async def test_exa_sends_one_domain_list_and_at_most_100(search, site):
    await search("exa", "exa.ok", max_results=500, blocked_domains=["b.org"])
    await search("exa", "exa.ok", allowed_domains=["a.org"], blocked_domains=["b.org"])
    blocking, both = (heard.json for heard in site.heard)
    assert (blocking["numResults"], blocking["excludeDomains"]) == (100, ["b.org"])
    assert "excludeDomains" not in both


async def test_perplexity_without_an_answer_uses_the_search_api(search, site):
    found = await search(
        "perplexity", "perplexity.ok", settings={"answer": False}, blocked_domains=["b.org"]
    )
    assert (site.heard[0].path, found.content) == ("/search", None)
    assert site.heard[0].json["search_domain_filter"] == ["-b.org"]
    assert [source.published_at for source in found.sources] == ["2026-03-14", None]


async def test_perplexity_citations_follow_the_sources_once_repeats_are_gone(search):
    hits = [{"id": n, "url": f"https://{host}.org/"} for n, host in enumerate("aac", 1)]
    message = {"type": "message", "content": [{"type": "output_text", "text": "So[2][3], x[9]."}]}
    found = await search(
        "perplexity", {"output": [{"type": "search_results", "results": hits}, message]}
    )
    assert (found.content, found.sources[1].url) == ("So[1][2], x[9].", "https://c.org/")


async def test_deepseek_leaves_out_filters_that_do_not_fit(search, site):
    await search("deepseek", "deepseek.ok", query="潮" * 128, allowed_domains=["example.org"])
    assert site.heard[0].json["query"] == "潮" * 128


async def test_keyless_tavily_shares_the_base_url_but_never_the_key(site):
    site.add("/search", reply({"results": []}))
    async with WebService.load(tavily={"base_url": site.url, "api_key": "sk-test-key"}) as web:
        assert (await web.search("q")).provider == "tavily"
        await web.search("q", provider="tavily-keyless")
    assert ["authorization" in heard.headers for heard in site.heard] == [True, False]


@pytest.mark.parametrize(
    ("host", "model", "strategy"),
    [
        ("dashscope.aliyuncs.com", "qwen-plus", "turbo"),
        ("ws1.cn-beijing.maas.aliyuncs.com", "qwen-plus", "turbo"),
        ("dashscope-intl.aliyuncs.com", "qwen3-max", "agent"),
        ("ws1.ap-southeast-1.maas.aliyuncs.com", "qwen3-max", "agent"),
    ],
)
def test_qwen_asks_each_host_for_what_it_offers(host, model, strategy):
    call = QwenSearch(
        api_key="k", base_url=f"https://{host}/compatible-mode/v1/", surface="native"
    ).build(REQUEST)
    options = call.json["parameters"]["search_options"]
    assert call.url == f"https://{host}/api/v1/services/aigc/text-generation/generation"
    assert (call.json["model"], options["search_strategy"]) == (model, strategy)
    assert ("assigned_site_list" in options) == (strategy == "turbo")


async def test_qwen_reads_the_responses_surface(search, site):
    output = [
        {"type": "web_search_call", "action": {"sources": [{"url": "https://a.org/"}]}},
        {"type": "message", "content": [{"type": "output_text", "text": "The Moon."}]},
    ]
    found = await search("qwen", {"output": output}, settings={"surface": "responses"})
    assert (found.content, found.sources[0].url) == ("The Moon.", "https://a.org/")
    assert site.heard[0].path == "/compatible-mode/v1/responses"
    assert site.heard[0].json["store"] is False


def test_a_coding_plan_key_is_explained_and_no_fallback_hides_it(monkeypatch, fails):
    monkeypatch.setenv("DASHSCOPE_API_KEY", "sk-sp-0123456789")
    with fails("WEB_PROVIDER_CONFIGURED_UNAVAILABLE", "Coding Plan", "Model Studio key"):
        WebService.load().choose("search", "qwen")
    with fails("WEB_PROVIDER_UNAVAILABLE", "Coding Plan"):
        WebService.load().choose("search")


@pytest.mark.parametrize(
    ("engine", "sent", "count"),
    [
        (None, "search_pro_sogou", 10),
        ("search_std", "search_std", 8),
        ("search_pro_quark",) * 2 + (None,),
    ],
)
def test_glm_in_china_uses_an_engine_that_gives_links(engine, sent, count):
    china = GlmSearch(api_key="k", base_url="https://open.bigmodel.cn/api/paas/v4", engine=engine)
    body = china.build(REQUEST).json
    assert (body["search_engine"], body.get("count")) == (sent, count)


@pytest.mark.parametrize(("status", "answer"), [(200, {}), (500, {"error": {"code": "1703"}})])
async def test_glm_has_several_ways_to_find_nothing(status, answer, search):
    assert (await search("glm", answer, status)).sources == ()


async def test_searxng_with_all_engines_failing_is_an_error(search, fails):
    with fails("WEB_PROVIDER_ERROR", "alpha (timeout)"):
        await search("searxng", {"results": [], "unresponsive_engines": [["alpha", "timeout"]]})


async def test_searxng_takes_no_commands_from_the_query(search, site):
    await search("searxng", "searxng.ok", query="!!g css !important a<3 &format=csv")
    assert site.heard[0].params == {"q": '"!!g" css "!important" a<3 &format=csv', "format": "json"}


async def test_searxng_may_be_behind_a_password(search, site):
    base_url = f"http://me:secret@127.0.0.1:{site.port}/searx/search"
    await search("searxng", "searxng.ok", settings={"base_url": base_url})
    assert site.heard[0].path == "/searx/search"
    assert site.heard[0].headers["authorization"] == "Basic bWU6c2VjcmV0"


@pytest.mark.parametrize(
    "headers", [{"x_ratelimit_limit": "1, 0", "x_ratelimit_remaining": "0, 0"}, {}]
)
async def test_parallel_brave_searches_succeed_at_one_a_second(headers, site):
    lock, served = threading.Lock(), [0]

    def one_a_second(handler):
        with lock:
            if allowed := time.monotonic() - served[0] >= 1:
                served[0] = time.monotonic()
        body = {"web": {"results": [{"url": "https://a.org/"}]}} if allowed else {}
        reply(body, 200 if allowed else 429, **headers)(handler)

    site.add("*", one_a_second)
    async with WebService.load(brave={"api_key": "key", "base_url": site.url}) as web:
        found = await asyncio.gather(*(web.search(f"q{n}") for n in range(4)))
    assert [len(each.sources) for each in found] == [1] * 4


async def test_brave_tells_a_spent_month_from_a_busy_second(search, fails):
    headers = {"x_ratelimit_limit": "1, 2000", "x_ratelimit_remaining": "1, 0"}
    with fails("WEB_PROVIDER_NO_CREDIT"):
        await search("brave", {}, 429, headers=headers)
