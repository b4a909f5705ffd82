"""Every name here is the fake resolver's, and every vendor is a server on loopback."""

import pytest

from tests.support.servers import redirect, reply
from webseam.fetch.firecrawl import FirecrawlFetch
from webseam.fetch.jina import JinaFetch
from webseam.search.exa import ExaFetch
from webseam.search.ollama import OllamaFetch
from webseam.search.tavily import TavilyFetch
from webseam.web import DomainRules, WebFetchRequest
from webseam.web.testing import check_fetch_provider

PAGE = "https://example.org/tides/basics"
BEARER = {"authorization": "Bearer sk-test-key"}
REQUESTS = {
    "jina": ("/", {**BEARER, "accept": "application/json", "x-base": "final"}, {"url": PAGE}),
    "firecrawl": (
        "/v2/scrape",
        BEARER,
        {"url": PAGE, "formats": ["markdown"], "skipTlsVerification": False},
    ),
    "tavily": ("/extract", BEARER, {"urls": [PAGE], "timeout": 60}),
    "exa": ("/contents", {"x-api-key": "sk-test-key"}, {"urls": [PAGE], "text": True}),
    "ollama": ("/api/web_fetch", BEARER, {"url": PAGE}),
}


@pytest.fixture
def read(vendor, network, site):
    network.ports[site.port] = site

    async def run(name, answer, status=200, url=PAGE, settings=None, local=None, **options):
        async with vendor(name, answer, status, settings, local=local) as web:
            return await web.fetch(url, **{"provider": name, **options})

    return run


@pytest.mark.parametrize("name", REQUESTS)
async def test_the_documented_request_gives_the_page_as_markdown(name, read, site):
    path, headers, fields = REQUESTS[name]
    page = await read(name, f"{name}.fetch")
    [heard] = site.heard
    assert heard.path == path
    assert headers.items() <= heard.headers.items()
    assert {field: heard.json[field] for field in fields} == fields
    assert (page.url, page.status_code, page.provider) == (PAGE, 200, name)
    assert page.body.media_type == "text/markdown"
    assert page.body.content.startswith("# How tides work\n\nThe Moon")


async def test_the_vendor_is_told_the_time_that_is_left(read, site):
    await read("firecrawl", "firecrawl.fetch", timeout=50)
    assert 1000 <= site.heard[0].json["timeout"] <= 50_000


@pytest.mark.parametrize(("ours", "most"), [(120, 19), (10, 5)])
async def test_jina_gives_up_well_before_we_do_and_waits_for_no_idle_network(
    ours, most, read, site
):
    await read("jina", "jina.fetch", timeout=ours)
    assert 0 < int(site.heard[0].headers["x-timeout"]) <= most


AGES = [
    ("firecrawl", None, "maxAge",            900_000),
    ("firecrawl", 60,   "maxAge",            60_000),
    ("firecrawl", 0,    "maxAge",            0),
    ("jina",      60,   "x-cache-tolerance", "60"),
    ("jina",      0,    "x-no-cache",        "true"),
    ("exa",       9000, "maxAgeHours",       2),
    ("exa",       900,  "maxAgeHours",       0),
]  # fmt: skip


@pytest.mark.parametrize(("name", "max_age", "field", "sent"), AGES)
async def test_the_vendor_is_told_how_old_a_copy_may_be(
    name, max_age, field, sent, vendor, network, site
):
    network.ports[site.port] = site
    async with vendor(name, f"{name}.fetch") as web:
        assert (await web.download(PAGE, provider=name, max_age=max_age)).notice is None
    assert (site.heard[0].json | site.heard[0].headers)[field] == sent


async def test_a_vendor_that_cannot_be_asked_for_a_fresh_page_is_said_to(vendor, network, site):
    network.ports[site.port] = site
    async with vendor("ollama", "ollama.fetch") as web:
        assert (await web.download(PAGE, provider="ollama", max_age=60)).notice is None
        assert "older copy" in (await web.download(PAGE, provider="ollama", max_age=0)).notice


async def test_jinas_warnings_reach_the_reader(read):
    warning = (
        "This is a cached snapshot of the original page, consider retry with caching opt-out.\n"
        "This page maybe requiring CAPTCHA, please make sure you are authorized."
    )
    page = await read("jina", {"data": {"content": "One moment", "warning": warning}})
    assert page.problem == "bot-challenge"
    assert page.notice.startswith("This is a copy from Jina's cache")


async def test_firecrawls_copy_says_that_it_is_one(read):
    page = await read("firecrawl", {"data": {"markdown": "Hi", "metadata": {"cacheState": "hit"}}})
    assert "copy" in page.notice


@pytest.mark.parametrize(
    ("told", "published_at"),
    [
        ("2026-03-14T08:30:00Z", "2026-03-14T08:30:00Z"),
        ("Sat, 14 Mar 2026 08:30:00 GMT", None),
        ("the other day", None),
        (7, None),
    ],
)
async def test_a_publication_is_kept_and_a_last_change_is_not_taken_for_one(
    told, published_at, read
):
    page = await read("jina", {"data": {"content": "Hi", "publishedTime": told}})
    assert page.published_at == published_at


@pytest.mark.parametrize("name", ["jina", "firecrawl", "tavily"])
async def test_some_read_without_a_key(name, read, site):
    await read(name, f"{name}.fetch", settings={"api_key": ""})
    assert "authorization" not in site.heard[0].headers


@pytest.mark.parametrize(
    ("title", "markdown", "content"),
    [
        ("Tides [*]\n", "High water.", "# Tides \\[\\*\\]\n\nHigh water."),
        ("Tides | Harbour", "# Tides\n\nHigh water.", "# Tides\n\nHigh water."),
        (["Tides", "Again"], "## Neaps", "# Tides\n\n## Neaps"),
        ("Tides", "", ""),
    ],
)
async def test_the_title_is_kept_once(title, markdown, content, read):
    answer = {"data": {"markdown": markdown, "metadata": {"title": title}}}
    assert (await read("firecrawl", answer)).body.content == content


@pytest.mark.parametrize(
    ("name", "answer", "status"),
    [
        ("jina", "jina.fetch-failed", 404),
        ("jina", {"data": {"content": "Hi", "warning": "This is a cached snapshot."}}, 200),
        ("firecrawl", "firecrawl.fetch-failed", 404),
        ("exa", "exa.fetch-failed", 404),
    ],
)
async def test_the_pages_own_status_is_a_result(name, answer, status, read):
    assert (await read(name, answer)).status_code == status


def exa_failure(**error):
    return {"results": [], "statuses": [{"status": "error", "error": error}]}


UNREAD = [
    ("jina",      422, {"message": "Failed to go there"},                      "Failed to go"),
    ("jina",      451, {},                                                     ""),
    ("firecrawl", 200, {"code": "SCRAPE_DNS_RESOLUTION_ERROR", "error": "DNS"}, "DNS"),
    ("firecrawl", 500, {"code": "SCRAPE_SSL_ERROR", "error": "Bad TLS"},       "Bad TLS"),
    ("firecrawl", 403, {"error": "Not supported"},                             "Not supported"),
    ("tavily",    200, "tavily.fetch-failed",                                  "not be fetched"),
    ("tavily",    400, {"detail": {"failed_results": [{"url": PAGE}]}},        ""),
    ("exa",       200, exa_failure(tag="CRAWL_TIMEOUT", httpStatusCode=408),   "CRAWL_TIMEOUT"),
    ("exa",       200, exa_failure(tag="UNSUPPORTED_URL"),                     "UNSUPPORTED_URL"),
    ("ollama",    404, "ollama.fetch-failed",                                  "not found"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "status", "answer", "reason"), UNREAD)
async def test_an_unread_page_blames_no_setting_and_is_not_tried_again(
    name, status, answer, reason, read, site, fails
):
    with fails("WEB_PROVIDER_ERROR", f"could not read <{PAGE}>", reason) as caught:
        await read(name, answer, status)
    assert not any(word in caught.value.message for word in ("key", "base_url"))
    assert len(site.heard) == 1


REFUSALS = [
    ("jina",      401, "jina.error",                  "PROVIDER_AUTH",         "JINA_API_KEY"),
    ("jina",      429, {},                            "PROVIDER_RATE_LIMITED", "rate"),
    ("firecrawl", 401, "firecrawl.error",             "PROVIDER_AUTH",         "FIRECRAWL_API_KEY"),
    ("firecrawl", 402, {},                            "PROVIDER_NO_CREDIT",    "credit"),
    ("tavily",    432, {},                            "PROVIDER_NO_CREDIT",    "credit"),
    ("exa",       403, {"tag": "PROHIBITED_CONTENT"}, "PROVIDER_ERROR",        "refused this page"),
    ("ollama",    200, b"",                           "PROVIDER_NO_CREDIT",    "usage"),
    ("ollama",    404, b"<h1>Not found</h1>",         "PROVIDER_ERROR",        "base_url"),
    ("ollama",    200, b" " * 10_000_001,             "FETCH_TOO_LARGE",       "10 MB"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "status", "answer", "code", "phrase"), REFUSALS, ids=range(len(REFUSALS))
)
async def test_the_vendors_own_failure_is_an_error(name, status, answer, code, phrase, read, fails):
    with fails(f"WEB_{code}", phrase):
        await read(name, answer, status)


NEVER_SENT = """
    http://127.0.0.1/ http://0x7f.1/ http://[::ffff:10.0.0.1]/ http://198.18.0.7/ http://localhost/
    http://intranet/ http://db.internal./ http://wiki.example.org/ https://me:pw@example.org/
    https://example.org/private/..%2Fx
"""


@pytest.mark.parametrize("url", NEVER_SENT.split())
async def test_a_private_or_ruled_out_url_is_never_sent(url, read, network, fails):
    network.names |= {"wiki.example.org": ["10.0.0.1"], "intranet": ["93.184.216.34"]}
    lists = {"blocked_domains": ["example.org/private"]}
    with fails("WEB_BLOCKED_URL"):
        await read("jina", "jina.fetch", url=url, local={"allow_private": True}, **lists)
    assert network.connections == []


@pytest.mark.parametrize("url", ["file:///etc/passwd", f"{PAGE}?{'a' * 9000}"], ids=len)
async def test_what_is_no_page_is_never_sent(url, read, network, fails):
    with fails("WEB_INVALID_URL"):
        await read("jina", "jina.fetch", url=url)
    assert network.connections == []


async def test_the_address_of_a_fake_ip_proxy_tells_nothing_of_a_name(read, network):
    network.names["example.org"] = ["198.18.0.7"]
    assert (await read("jina", "jina.fetch")).status_code == 200


async def test_the_lists_bind_the_last_address_where_the_vendor_tells_it(read, fails):
    moved = {"data": {"content": "Hi", "url": "https://b.org/"}}
    assert (await read("jina", moved)).url == "https://b.org/"
    with fails("WEB_BLOCKED_URL", "b.org"):
        await read("jina", moved, blocked_domains=["b.org"])


@pytest.mark.parametrize(("blocked", "requests"), [("example.org", 0), ("b.org", 1)])
async def test_a_reader_keeps_the_lists_without_a_service_to_check_it(
    blocked, requests, site, network, fails
):
    network.ports[site.port] = site
    site.add("/", reply({"data": {"content": "Hi", "url": "https://b.org/"}}))
    request = WebFetchRequest(PAGE, rules=(DomainRules(blocked=[blocked]),))
    with fails("WEB_BLOCKED_URL"):
        await JinaFetch(base_url=site.url).fetch(request)
    assert len(site.heard) == requests


async def test_a_long_page_is_cut(read):
    page = await read("ollama", {"content": "x" * 5_000_001})
    assert (len(page.body.content), page.truncated) == (5_000_000, True)


@pytest.fixture
def origin(sites, network):
    network.names["example.org"], network.ports[80] = ["93.184.216.34"], sites()
    return network.ports[80]


async def test_a_failed_local_fetch_moves_on_without_the_origins_headers(read, origin, site):
    origin.add("/", reply("cut", content_length=9))
    local = {"headers": {"http://example.org": {"x-login": "s3cret-login"}}}
    page = await read(
        "jina", "jina.fetch", url="http://example.org/", local=local, provider="local,jina"
    )
    assert (page.provider, origin.heard[0].headers["x-login"]) == ("jina", "s3cret-login")
    assert "s3cret" not in repr(site.heard)


GUARDS = {
    "a private hop": (redirect("http://10.0.0.1/"), {"redirects": "any"}, "WEB_BLOCKED_URL"),
    "local's own list": (reply(), {"blocked_domains": "example.org"}, "WEB_BLOCKED_URL"),
    "robots.txt": (
        reply("User-agent: *\nDisallow: /"),
        {"respect_robots": True},
        "WEB_BLOCKED_URL",
    ),
    "another site": (redirect("http://b.org/"), {}, "WEB_REDIRECT_BLOCKED"),
}


@pytest.mark.parametrize(("route", "local", "code"), GUARDS.values(), ids=list(GUARDS))
async def test_a_guards_refusal_never_moves_on(route, local, code, read, origin, site, fails):
    origin.add("*", route)
    with fails(code):
        await read("jina", {}, url="http://example.org/", local=local, provider="local,jina")
    assert not site.heard


EMPTY = {
    JinaFetch: {"data": {"title": "", "content": ""}},
    FirecrawlFetch: {"success": True, "data": {}},
    TavilyFetch: {"results": [{"url": PAGE, "raw_content": None}], "failed_results": []},
    ExaFetch: {"results": [{"url": PAGE}]},
    OllamaFetch: {"title": None, "content": None, "links": None},
}


@pytest.mark.parametrize("provider", EMPTY)
def test_every_hosted_reader_conforms(provider, example):
    check_fetch_provider(provider, page=example(f"{provider.id}.fetch"), empty=EMPTY[provider])
