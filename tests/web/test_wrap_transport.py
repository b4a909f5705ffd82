"""`wrap_transport`, with the real respx and OpenTelemetry."""

import gzip

import attrs
import httpx
import pytest
import respx
from opentelemetry.instrumentation.httpx import AsyncOpenTelemetryTransport, HTTPXClientInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.support.servers import redirect, reply
from webseam.web import WebSearchResult, WebService
from webseam.web.http import HttpCall, HttpClient, Transport

PRIVATE = {"allow_private": True}


@pytest.fixture
def tracing():
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    provider.urls = lambda: [span.attributes["http.url"] for span in spans.get_finished_spans()]
    provider.wrap = lambda ours: AsyncOpenTelemetryTransport(ours, tracer_provider=provider)
    return provider


async def test_opentelemetry_sees_each_hop_and_each_vendor_but_no_password(tracing, site):
    site.add("/old", redirect("/new"))
    site.add("/new", reply("tides"))
    site.add("/search", reply({"results": []}))
    searxng = {"base_url": site.url.replace("//", "//me:secret@")}
    async with WebService.load(wrap_transport=tracing.wrap, local=PRIVATE, searxng=searxng) as web:
        assert (await web.fetch(f"{site.url}/old")).body.content == "tides"
        await web.search("tides", provider="searxng")
    paths = [url.removeprefix(site.url).partition("?")[0] for url in tracing.urls()]
    assert paths == ["/old", "/new", "/search"]
    assert all("traceparent" in heard.headers for heard in site.heard)


async def test_a_wrapped_transport_keeps_the_address_guard(network, fails):
    async with WebService.load(wrap_transport=AsyncOpenTelemetryTransport) as web:
        with fails("WEB_BLOCKED_URL"):
            await web.fetch("http://10.0.0.1/")
    assert network.connections == []


async def test_a_respx_router_answers_for_pages_and_vendors(network):
    router = respx.Router()
    router.get("https://site.test/old").respond(302, headers={"Location": "/", "Set-Cookie": "a=1"})
    router.get("https://site.test/", cookies={"a": "1"}).respond(
        content=gzip.compress(b"<p>Hello</p>"),
        headers={"Content-Encoding": "gzip", "Content-Type": "text/html"},
    )
    hits = {"results": [{"url": "https://site.test/"}]}
    router.post("https://api.exa.ai/search", json__query="tides").respond(json=hits)
    async with WebService.load(
        wrap_transport=lambda ours: httpx.MockTransport(router.async_handler),
        exa={"api_key": "sk-test"},
    ) as web:
        assert (await web.fetch("https://site.test/old")).body.content == "<p>Hello</p>"
        assert (await web.search("tides")).sources[0].url == "https://site.test/"
    assert network.lookups == network.connections == []


@pytest.fixture
def instrumented(tracing):
    HTTPXClientInstrumentor().instrument(tracer_provider=tracing)
    yield tracing
    HTTPXClientInstrumentor().uninstrument()


async def test_instrumenting_httpx_traces_us_and_keeps_the_guard(
    instrumented, site, network, fails
):
    network.ports[site.port] = site
    url = site.add("/", reply(gzip.compress(b"tides"), content_encoding="gzip"))
    async with WebService.load(local={"allow_networks": ["127.0.0.1"]}) as web:
        assert [(await web.fetch(url)).body.content for _ in range(2)] == ["tides", "tides"]
        with fails("WEB_BLOCKED_URL"):
            await web.fetch("http://10.0.0.1/")
    assert instrumented.urls() == [url, url, "http://10.0.0.1/"]
    assert "traceparent" in site.heard[0].headers
    assert network.connections == ["127.0.0.1"]


@pytest.mark.parametrize("is_traced", [False, True])
async def test_respx_mock_needs_no_wrapper_and_what_it_passes_on_is_guarded(
    is_traced, request, network, fails
):
    if is_traced:
        request.getfixturevalue("instrumented")
    with respx.mock:
        respx.get("https://site.test/").respond(
            content=gzip.compress(b"mocked"), headers={"Content-Encoding": "gzip"}
        )
        respx.post("https://api.exa.ai/search", json__query="tides").respond(401)
        respx.get("https://down.test/").mock(side_effect=httpx.ConnectError)
        respx.get("http://10.0.0.1/").pass_through()
        async with WebService.load(exa={"api_key": "sk-test"}) as web:
            assert (await web.fetch("https://site.test/")).body.content == "mocked"
            with fails("WEB_PROVIDER_AUTH"):
                await web.search("tides")
            with fails("WEB_PROVIDER_ERROR", "ConnectError"):
                await web.fetch("https://down.test/")
            with fails("WEB_PROVIDER_ERROR", "not mocked"):
                await web.fetch("https://forgotten.test/")
            with fails("WEB_BLOCKED_URL"):
                await web.fetch("http://10.0.0.1/")
    assert network.lookups == network.connections == []


async def test_a_plugins_own_client_takes_the_wrapper_of_the_service_that_calls(site):
    client = HttpClient()

    @attrs.frozen
    class Own:
        id = "own"

        def available(self):
            return True

        async def search(self, request):
            async with client.open(HttpCall("GET", site.add("/", reply("real")))) as response:
                return WebSearchResult(content=(await response.read(99))[0].decode())

    async def answer(wrap):
        async with WebService.load(wrap_transport=wrap) as web:
            web.register_search(Own())
            return (await web.search("tides", provider="own")).content

    def saying(text):
        return lambda ours: httpx.MockTransport(lambda _: httpx.Response(200, text=text))

    async with client:
        answers = [await answer(wrap) for wrap in (saying("one"), saying("two"), None)]
    assert answers == ["one", "two", "real"]


class Reads(httpx.AsyncBaseTransport):
    """A wrapper that reads each reply whole, as one that records them does."""

    closed = 0

    def __init__(self, inner):
        assert isinstance(inner, Transport)
        self.inner = inner

    async def handle_async_request(self, request):
        response = await self.inner.handle_async_request(request)
        await response.aread()
        return response

    async def aclose(self):
        self.closed += 1


async def test_a_transport_is_wrapped_once_and_closed_with_the_service(site):
    made = []

    def wrap(ours):
        made.append(Reads(ours))
        return made[-1]

    async with WebService.load(wrap_transport=wrap, local=PRIVATE) as web:
        for _ in range(2):
            await web.fetch(site.add("/", reply("hi")))
    assert [transport.closed for transport in made] == [1]


TRANSPORTS = {
    "wrapped": AsyncOpenTelemetryTransport,
    "wrapped and read": Reads,
    "replaced": lambda ours: httpx.AsyncHTTPTransport(),
}


@pytest.fixture(params=TRANSPORTS.values(), ids=list(TRANSPORTS))
async def web(request, site):
    local = {**PRIVATE, "max_bytes": 1000}
    blocked = ["127.0.0.1/private"]
    async with WebService.load(
        wrap_transport=request.param, local=local, blocked_domains=blocked
    ) as web:
        yield web


async def test_domain_rules_hold_at_each_hop_with_any_transport(web, site, fails):
    with fails("WEB_BLOCKED_URL"):
        await web.fetch(site.add("/", redirect("/private/plans")))
    assert [heard.path for heard in site.heard] == ["/"]


async def test_size_limits_hold_with_any_transport(web, site):
    bomb = reply(gzip.compress(b"x" * 5_000_000)[:900], content_encoding="gzip", type="text/plain")
    page = await web.fetch(site.add("/", bomb))
    assert (page.body.content, page.truncated) == ("x" * 1000, True)


async def test_a_failure_has_a_code_with_any_transport(web, site, fails):
    with fails("WEB_PROVIDER_ERROR", f"127.0.0.1:{site.port}"):
        await web.fetch(site.add("/", reply("abc", content_length=10)))
