"""The subsets of SearXNG's and Firecrawl's APIs, with no model."""

import asyncio
import logging
from contextlib import AsyncExitStack

import pytest

from tests.gateway.running import in_process, new_client
from tests.gateway.upstream import page_for
from tests.support.servers import NOWHERE, drip, in_turn, redirect, reply
from webseam.gateway._apps import firecrawl
from webseam.site import Crawler
from webseam.web import Settings

TEXT = "The Moon pulls the sea, and most coasts have two high tides a day. " * 8
PAGE = f"<title>Tides</title><nav><a href=/>Harbour menu</a></nav><main><p>{TEXT}</p></main>"
DEAD = f"http://{NOWHERE}"
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
POWERSHELL = "Mozilla/5.0 (Windows NT 10.0; Microsoft Windows 10.0.26100; en-US) PowerShell/7.5.0"
MARKDOWN = {"formats": ["markdown"]}
ASKS = {
    "/search":    ("GET",  {"params": {"q": "tides"}}),
    "/":          ("POST", {"data": {"q": "tides"}}),
    "/config":    ("GET",  {}),
    "/v2/search": ("POST", {"json": {"query": "tides"}}),
}  # fmt: skip


def plain(text, **headers):
    return reply(text, type="text/plain", **headers)


@pytest.fixture
async def serve(web):
    """Start a gateway with no upstream, and return a client of it. Keywords are settings."""

    async def start(**settings):
        usual = {"tavily": {"base_url": web.url}, "local": {"allow_private": True}}
        url = await stack.enter_async_context(in_process(Settings.load(**usual | settings)))
        return await stack.enter_async_context(new_client(base_url=url))

    async with AsyncExitStack() as stack:
        yield start


async def ask(app, path, **options):
    method, fields = ASKS[path]
    return await app.request(method, path, **fields, **options)


async def scrape(app, url, **fields):
    return await app.post("/v2/scrape", json={"url": url, **fields})


async def test_a_search_has_searxngs_shape_however_it_is_sent(serve, web):
    web.answer = "An answer, which LangChain would return in place of the results."
    app = await serve()
    fields = {"q": "潮 tides", "format": "json", "language": "auto", "time_range": "all"}
    fields |= {"engines": "", "pageno": "1", "safesearch": "1"}
    replies = [
        (await app.request(method, path, **{place: fields})).json()
        for path in ("/", "/search")
        for method, place in (("GET", "params"), ("POST", "params"), ("POST", "data"))
    ]
    usual = {"engine": "webseam", "engines": ["webseam"], "category": "general"}
    first = {"url": page_for("潮 tides"), "title": "About 潮 tides", "score": 1}
    second = {"url": "https://other.test/a_(b)", "title": "Elsewhere", "score": 0.5}
    results = [
        usual | first | {"content": "Fact about 潮 tides."},
        usual | second | {"content": "Other words."},
    ]
    empty = {"answers": [], "infoboxes": [], "suggestions": []}
    assert replies == [{"query": "潮 tides", "results": results, **empty}] * 6
    assert (await app.get("/config")).json()["engines"][0]["enabled"]


async def test_a_later_page_is_empty_and_costs_no_search(serve, web):
    found = await (await serve()).get("/search", params={"q": "tides", "pageno": 2})
    assert (found.json()["results"], web.queries) == ([], [])


@pytest.mark.parametrize("language", ["fr", "zh-Hans-CN", "es-419", "pt_BR"])
async def test_filters_reach_the_provider(language, serve, web):
    fields = {"q": "tides", "time_range": "week", "language": language}
    assert (await (await serve()).get("/search", params=fields)).json()["results"]
    assert "start_date" in web.requests[0]


async def test_no_text_is_null(serve, site):
    site.add("/search", reply({"results": [{"url": "https://example.org/"}]}))
    app = await serve(tavily={"base_url": site.url})
    [result] = (await ask(app, "/search")).json()["results"]
    [hit] = (await ask(app, "/v2/search")).json()["data"]["web"]
    assert (result["title"], result["content"]) == (hit["title"], hit["description"])
    assert hit == {"url": result["url"], "title": result["url"], "description": ""}


async def test_a_scrape_gives_the_whole_page_and_obeys_no_header(serve, site):
    app, url = await serve(), site.add("/tides", reply(PAGE))
    formats = [{"type": "markdown"}, "rawHtml"]
    data = (await scrape(app, url, formats=formats, headers={"x-a": "b"}, mobile=False)).json()[
        "data"
    ]
    assert TEXT.strip() in data["markdown"]
    assert "Harbour menu" not in data["markdown"]
    assert data["metadata"] == {"title": "Tides", "sourceURL": url, "url": url, "statusCode": 200}
    assert data["warning"] == "Not supported, and ignored: headers, formats other than markdown."
    assert "x-a" not in site.heard[-1].headers
    assert "Harbour menu" in (await scrape(app, url, onlyMainContent=False)).text
    long = await scrape(app, site.add("/long", plain(TEXT * 200)))
    assert long.json()["data"]["markdown"].strip() == (TEXT * 200).strip()


async def test_an_address_may_lack_its_scheme(serve, tls_site):
    url = tls_site.add("/tides", plain("Noon."))
    scraped = await scrape(await serve(), url.removeprefix("https://"))
    assert scraped.json()["data"]["metadata"]["url"] == url


async def test_a_missing_page_is_a_success_that_says_so(serve, site):
    data = (await scrape(await serve(), site.add("/gone", plain("Gone.", status=404)))).json()[
        "data"
    ]
    assert data["metadata"]["statusCode"] == 404
    assert data["markdown"].startswith("Note: The site answered with HTTP 404.")


async def test_max_age_bounds_a_copy_and_an_old_one_says_so(serve, site):
    kept = {"cache_control": "max-age=900"}
    pages = plain("One", age=120, **kept), plain("Two", **kept), plain("Three", **kept)
    app, url = await serve(), site.add("/log", in_turn(*pages))
    texts = [
        (await scrape(app, url, maxAge=age)).json()["data"]["markdown"].strip()
        for age in (None, 600_000, 60_000, 60_000, 0)
    ]
    old = "Note: This is a cached copy, 2 minutes old.\n\nOne"
    assert texts == [old, "One", "Two", "Two", "Three"]


async def read_hits(serve, site, urls, **options):
    site.add("/search", reply({"results": [{"url": url, "title": "T"} for url in urls]}))
    app = await serve(tavily={"base_url": site.url})
    body = {"query": "tides", "scrapeOptions": MARKDOWN | options}
    return (await app.post("/v2/search", json=body)).json()


async def test_a_search_reads_the_hits_that_it_can(serve, site, monkeypatch):
    monkeypatch.setattr(firecrawl, "MAX_PAGES_READ", 3)
    urls = [site.add("/1", plain("Noon.")), site.add("/2", plain("Gone.", status=404)), DEAD]
    found = await read_hits(serve, site, [*urls, site.add("/4", plain("More."))], timeout=60_000)
    read, gone, dead, unread = found["data"]["web"]
    assert (read["markdown"].strip(), read["metadata"]["sourceURL"]) == ("Noon.", urls[0])
    assert read["metadata"]["title"] == "T"
    assert "HTTP 404" in gone["warning"] and "not read" in dead["warning"]
    assert not any("markdown" in hit for hit in (gone, dead, unread))
    assert "first 3 pages" in found["warning"]


async def test_a_search_does_not_wait_for_a_slow_hit(serve, site):
    found = await read_hits(serve, site, [site.add("/slow", drip())], timeout=20)
    assert "took over" in found["data"]["web"][0]["warning"]


async def test_a_search_keeps_to_its_limit_and_domains(serve):
    app = await serve()
    for fields, title in [
        ({"limit": 1}, "About tides"),
        ({"includeDomains": ["other.test"]}, "Elsewhere"),
        ({"excludeDomains": ["other.test"], "scrapeOptions": {"formats": []}}, "About tides"),
    ]:
        found = await app.post("/v2/search", json={"query": "tides", **fields})
        assert [hit["title"] for hit in found.json()["data"]["web"]] == [title]


UNSUPPORTED = [
    ("/search",                     {},                                            "`q`"),
    ("/search?q=a&format=html",     {},                                            "json"),
    ("/search?q=a&time_range=hour", {},                                            "week"),
    ("/search?q=a&pageno=x",        {},                                            "pageno"),
    ("/search?q=a&language=french", {},                                            "language"),
    ("/search?q=%E9",               {},                                            "UTF-8"),
    ("/v2/search",                  {},                                            "query"),
    ("/v2/search",                  {"query": " "},                                "empty"),
    ("/v2/search",                  {"query": "a", "limit": 0},                    "limit"),
    ("/v2/search",                  {"query": "a", "tbs": "qdr:h"},                "qdr:d"),
    ("/v2/search",                  {"query": "a", "sources": ["images"]},         "web"),
    ("/v2/search",                  {"query": "a", "includeDomains": ["a b"]},     "a b"),
    ("/v2/scrape",                  {"url": 1},                                    "url"),
    ("/v2/scrape",                  {"url": "ftp://127.0.0.1/"},                   "HTTP(S)"),
    ("/v2/scrape",                  {"url": DEAD, "formats": ["html"]},            "markdown"),
    ("/v2/scrape",                  {"url": DEAD, "actions": [{"type": "x"}]},     "actions"),
    ("/v2/scrape",                  {"url": DEAD, "redactPII": True},              "redactPII"),
    ("/v2/scrape",                  {"url": DEAD, "timeout": "1"},                 "timeout"),
    ("/v2/crawl",                   {"url": DEAD},                                 "/v2/scrape"),
    ("/v1/scrape",                  {"url": DEAD},                                 "/v2/scrape"),
]  # fmt: skip


async def test_what_is_not_supported_is_a_400_that_names_it(serve, web):
    app = await serve()
    for path, body, cause in UNSUPPORTED:
        refusal = await app.post(path, json=body)
        assert (refusal.status_code, refusal.json()["success"]) == (400, False), (path, body)
        assert cause in refusal.json()["error"]
    assert web.queries == []


async def test_only_what_may_pass_invites_a_retry(serve, site):
    site.add("/search", reply({"detail": {"error": "Bad key."}}, 401))
    app = await serve(tavily={"base_url": site.url, "api_key": "made-up"})
    assert (await ask(app, "/search")).status_code == 424
    assert (await scrape(app, DEAD)).status_code == 502
    assert (await scrape(app, site.add("/slow", drip()), timeout=50)).status_code == 504


async def test_a_model_is_refused_with_the_remedy(serve):
    body = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
    refusal = await (await serve()).post("/v1/chat/completions", json=body)
    assert refusal.status_code == 404
    assert "--upstream" in refusal.text


async def test_a_client_that_leaves_ends_its_search(serve, site):
    site.add("/search", slow := drip())
    asking = asyncio.create_task(ask(await serve(tavily={"base_url": site.url}), "/search"))
    assert await asyncio.to_thread(slow.started.wait, 10)
    asking.cancel()
    assert await asyncio.to_thread(slow.left.wait, 10)


@pytest.mark.parametrize("path", ASKS)
async def test_no_web_page_may_call_unless_it_is_listed(path, serve, web):
    app = await serve(gateway={"allowed_origins": ["https://app.test"], "allowed_hosts": ["nas"]})
    for headers in (
        {"origin": "https://page.test"},
        {"origin": "http://localhost:3000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": "rebound.test"},
        {"host": "nas", "user-agent": FIREFOX},
        {"user-agent": FIREFOX},  # Through a proxy that rewrites the name.
    ):
        assert (await ask(app, path, headers=headers)).status_code == 403, headers
    assert web.queries == []
    listed = {"origin": "https://app.test", "sec-fetch-site": "cross-site"}
    typed = {"sec-fetch-site": "none", "user-agent": FIREFOX}
    for headers in (listed, typed, {"host": "nas", "user-agent": POWERSHELL}):
        assert (await ask(app, path, headers=headers)).status_code == 200


@pytest.mark.parametrize("path", ASKS)
async def test_the_key_may_come_in_three_ways(path, serve):
    app = await serve(gateway={"client_key": "se:cret"})
    for wrong in ({}, {"auth": ("se:cret", "")}, {"headers": {"authorization": "Basic a"}}):
        assert (await ask(app, path, **wrong)).status_code == 401
    for right in (
        {"auth": ("anyone", "se:cret")},
        {"headers": {"x-api-key": "se:cret", "user-agent": FIREFOX}},
        {"headers": {"authorization": "Bearer se:cret"}},
    ):
        assert (await ask(app, path, **right)).status_code == 200


async def test_a_keys_limits_metrics_and_log_are_the_gateways(serve, web, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "webseam.gateway")
    monkeypatch.setenv("ANN_KEY", "secret")
    key = {"name": "ann", "key_env": "ANN_KEY", "requests_per_minute": 3, "searches_per_day": 1}
    app = await serve(gateway={"keys": [key]})
    app.headers["x-api-key"] = "secret"
    replies = [await ask(app, "/search"), await ask(app, "/v2/search")]
    replies += [await scrape(app, f"{web.url}/page") for _ in range(2)]
    codes = [each.json().get("code") for each in replies]
    assert codes == [None, "WEB_SEARCH_LIMIT", None, "rate_limit_exceeded"]
    assert "retry-after" in replies[-1].headers
    counted = 'requests_total{key="ann",path="/v2/search",route="",status="429"} 1.0'
    assert counted in (await app.get("/metrics")).text
    assert "GET /search status=200 key=ann searches=1 fetches=0" in caplog.text
    assert not any("tides" in r.message for r in caplog.records if r.name == "webseam.gateway")


async def test_the_guards_bind_apps(serve, site):
    secret = site.add("/secret", plain("Secret."))
    app = await serve(blocked_domains=["other.test", "127.0.0.1/secret"])
    assert "other.test" not in (await ask(app, "/search")).text
    assert (await scrape(app, site.add("/open", redirect(secret)))).status_code == 403
    assert (await scrape(await serve(local={}), secret)).status_code == 403
    assert "/secret" not in [heard.path for heard in site.heard]


def routes(*each):
    return {"gateway": {"routes": [{"base_url": DEAD, **route} for route in each]}}


@pytest.mark.parametrize(
    "settings",
    [{"gateway": {"fetch": False}}, {"tools": {"fetch": False}}, routes({"fetch": False})],
)
async def test_no_page_is_read_where_the_operator_forbids_it(settings, serve, web):
    app = await serve(**settings)
    assert (await scrape(app, f"{web.url}/page")).json()["code"] == "not_offered"
    found = await app.post("/v2/search", json={"query": "local", "scrapeOptions": MARKDOWN})
    assert (len(found.json()["data"]["web"]), web.fetched) == (1, [])


async def test_nothing_is_searched_where_the_operator_forbids_it(serve):
    assert (await ask(await serve(tools={"search": False}), "/search")).status_code == 403


async def test_the_provider_of_the_routes_serves_when_no_other_was_chosen(serve, site, web):
    site.add("/search", reply({"results": []}))
    settings = routes({"search_provider": "searxng"})
    await ask(await serve(searxng={"base_url": site.url}, **settings), "/search")
    assert (len(site.heard), web.queries) == (1, [])


SITE, VENDOR = {"search_provider": "site"}, {"search_provider": "tavily"}
OFFERS = {
    "by default":            ({},                               False),
    "to a route":            (routes(SITE),                     False),
    "to one of two routes":  (routes(SITE, VENDOR),             False),
    "to no route":           (SITE | routes(VENDOR),            False),
    "another index":         ({"tools": {"sites": ["other"]}},  False),
    "as the provider":       (SITE,                             True),
    "to all":                (SITE | routes(SITE),              True),
    "by name":               ({"tools": {"sites": ["notes"]}},  True),
}  # fmt: skip


async def test_an_index_and_its_files_reach_an_app_only_if_offered(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBSEAM_SITE_PATH", str(tmp_path / "sites.db"))
    (folder := tmp_path.resolve() / "notes").mkdir()
    (file := folder / "gate.txt").write_text("Oil the gate.")
    (outside := folder.with_name("key.txt")).write_text("Secret.")
    async with Crawler.load() as crawler:
        await crawler.index(folder)
    for name, (settings, is_offered) in OFFERS.items():
        app = await serve(**settings)
        replies = [
            await app.get("/search", params={"q": "gate site:notes"}),
            await app.post("/v2/search", json={"query": "gate site:notes"}),
            await scrape(app, file.as_uri()),
        ]
        assert ["Oil the" in each.text for each in replies] == [is_offered] * 3, name
        assert is_offered or "Oil" not in (await app.get("/?q=gate&engines=site")).text
        assert (await scrape(app, outside.as_uri())).status_code == 400
