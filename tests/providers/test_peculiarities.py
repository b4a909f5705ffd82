import asyncio
import threading
import time

import pytest

from tests.support.servers import reply
from webseam.search.glm import GlmSearch
from webseam.search.qwen import QwenSearch
from webseam.web import WebSearchRequest, WebSearchSource, WebService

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


FENCED = "```py\na[3]\n```\n~~~\na[3]\n~~~\n"
CITATIONS = [
    # the hosts of the results, max_results, the answer as written and as given
    ("aac", None, "So[2][3], x[9].",        "So[1][2], x[9]."),
    ("aac", None, "Use `a[3]` [3].",        "Use `a[3]` [2]."),
    ("aac", None, "``a ` b[3]`` `[3]",      "``a ` b[3]`` `[2]"),
    ("aac", None, f"{FENCED}So [3].",       f"{FENCED}So [2]."),
    ("aac", None, "So [3].\n```\na[3]",     "So [2].\n```\na[3]"),
    ("aac", None, "[web:3] and [2, 3]",     "[2] and [1][2]"),
    ("a-c", None, "Two [2]. Three [3].",    "Two. Three [2]."),
    ("abc", 2,    "One [1]. `b[3]` [3].",   "One [1]. `b[3]` <https://c.org/>."),
    ("aac", 1,    "Two [2][3].",            "Two [1] <https://c.org/>."),
]  # fmt: skip


@pytest.mark.parametrize(("hosts", "limit", "written", "given"), CITATIONS)
async def test_perplexity_citations_lead_to_their_sources(hosts, limit, written, given, search):
    urls = ["ftp://uncitable.org/" if host == "-" else f"https://{host}.org/" for host in hosts]
    hits = {
        "type": "search_results",
        "results": [{"id": n, "url": url} for n, url in enumerate(urls, 1)],
    }
    message = {"type": "message", "content": [{"type": "output_text", "text": written}]}
    found = await search("perplexity", {"output": [hits, message]}, max_results=limit)
    assert found.content == given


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


@pytest.mark.parametrize(
    ("host", "surface"),
    [
        ("dashscope.aliyuncs.com", "native"),
        ("ws1.cn-beijing.maas.aliyuncs.com", "native"),
        ("dashscope-intl.aliyuncs.com", "responses"),
        ("ws1.cn-hongkong.maas.aliyuncs.com", "responses"),
    ],
)
def test_qwen_uses_the_responses_surface_outside_china(host, surface):
    web = WebService.load(qwen={"api_key": "k", "base_url": f"https://{host}"})
    assert web.remove_search("qwen").surface == surface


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


@pytest.mark.parametrize(
    ("code", "ours", "advice", "attempts"),
    [
        ("1121", "AUTH", "Contact the vendor", 1),
        ("1313", "AUTH", "Appeal", 1),
        ("1309", "NO_CREDIT", "Renew", 1),
        ("1308", "NO_CREDIT", "resets", 1),
        ("1312", "RATE_LIMITED", "Try again", 3),
    ],
)
async def test_glm_tells_a_rate_from_its_other_429s(
    code, ours, advice, attempts, search, site, fails
):
    with fails(f"WEB_PROVIDER_{ours}", advice):
        await search("glm", {"error": {"code": code}}, 429)
    assert len(site.heard) == attempts


SUSPENDED = {"results": [], "unresponsive_engines": [["beta", "Suspended: CAPTCHA"]]}


async def test_searxng_blames_no_engine_alone_for_finding_nothing(search, fails):
    with fails("WEB_PROVIDER_ERROR", "found nothing", "beta (Suspended: CAPTCHA)", "other words"):
        await search("searxng", SUSPENDED)


async def test_a_searxng_answer_is_content_that_the_lists_bind(search):
    answers = [
        {"answer": "42", "url": "https://b.org/"},
        {"translations": []},
        "Old.",
        {"answer": "42"},
    ]
    found = await search("searxng", {**SUSPENDED, "answers": answers})
    assert (found.content, found.sources[0].url) == ("42\n\nOld.", "https://b.org/")
    found = await search("searxng", {**SUSPENDED, "answers": answers}, blocked_domains="b.org")
    assert (found.content, found.sources) == (None, ())


@pytest.mark.parametrize(
    "address", [{"id": "https://a.org/"}, {"urls": [{"url": "https://a.org/"}]}]
)
async def test_a_searxng_infobox_is_a_source(address, search):
    box = {"infobox": "Tide", "content": "The rise of the sea.", **address}
    found = await search("searxng", {**SUSPENDED, "infoboxes": [box]})
    assert found.sources == (
        WebSearchSource(url="https://a.org/", title="Tide", snippet="The rise of the sea."),
    )


QUERIES = {
    "!!g css !important :fr <3": '"!!g" css "!important" ":fr" "<3"',
    '"css !important rule" !images': '"css important rule" "!images"',
    '"a !!:fr <3 !! b"': '"a fr 3  b"',
    '"unclosed !images': '"unclosed "!images"',
    "<div> a <= b != c a<3 ::before &format=csv": "<div> a <= b != c a<3 ::before &format=csv",
}


@pytest.mark.parametrize(("query", "sent"), QUERIES.items())
async def test_searxng_takes_no_commands_from_the_query(query, sent, search, site):
    await search("searxng", "searxng.ok", query=query)
    assert site.heard[0].params == {"q": sent, "format": "json"}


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


async def test_bocha_gives_its_summaries_and_dates_in_beijings_time(search):
    first, second = (await search("bocha", "bocha.ok")).sources
    assert first.snippet.endswith("two high tides a day.")
    assert (second.title, second.snippet) == ("潮汐表", "示例港的高潮与低潮预报。")
    dates = [first.published_at, second.published_at]
    assert dates == ["2026-03-14T08:30:00+08:00", "2026-02-01T20:00:00+08:00"]


@pytest.mark.parametrize("answer", ["bocha.empty", {"code": 200, "data": {"webPages": None}}])
async def test_bocha_may_find_nothing(answer, search):
    assert not (await search("bocha", answer)).sources


async def test_bocha_is_sent_twenty_domains_at_most(search, site):
    allowed, blocked = ([f"{kind}{n}.org" for n in range(21)] for kind in "ab")
    await search("bocha", "bocha.empty", allowed_domains=allowed, blocked_domains=blocked)
    sent = site.heard[0].json
    assert ("include" in sent, sent["exclude"].split("|")) == (False, blocked[:20])
