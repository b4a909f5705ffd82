"""No spelling of a host or a path gets round a domain list."""

from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.services import service
from webseam.web import DomainRules, WebSearchSource, WebService
from webseam.web.testing import FakeFetch, FakeSearch

COVERS = [
    ("a.org", "https://a.org/", True),
    ("a.org", "https://x.y.A.ORG.:8443/p", True),
    ("a.org", "https://nota.org/", False),
    ("a.org", "https://a.org.b.org/", False),
    ("a.org", "https://a.org@b.org/", False),
    ("a.org", "https://a.org\\@b.org/", True),
    (" HTTPS://*.A.org/ ", "http://a.org/", True),
    ("bücher.example", "https://xn--bcher-kva.example/", True),
    ("127.0.0.1", "http://0x7f.1/", True),
    ("127.0.0.1", "http://[::ffff:127.0.0.1]/", True),
    ("[::ffff:7f00:1]", "http://127.0.0.1/", True),
    ("10.0.0.1", "http://[64:ff9b::a00:1]/", True),
    ("[2001:DB8:0::1]", "http://[2001:db8::1]/", True),
    ("127.0.0.1", "http://[::1]/", False),
    ("a.org/blog", "https://a.org/blog/a%2Fb;v=1", True),
    ("a.org/blog", "https://a.org/blog/https%3A%2F%2Fb.org%2Fx%3Fy%3D%2520", True),
    ("a.org/api/team%2Fsite", "https://a.org/api/team%2fsite/issues", True),
    ("a.org/café", "https://a.org/caf%C3%A9/menu", True),
    ("a.org/100%25", "https://a.org/100%25/x", True),
    ("a.org/blog", "https://a.org/blog/post", True),
    ("a.org/blog", "https://a.org/blogs", False),
    ("a.org/*", "https://a.org/page", True),
    ("a.org/blog", "https://a.org/x/..//%62log", True),
]


@pytest.mark.parametrize(("entry", "url", "covered"), COVERS)
def test_an_entry_covers_its_subdomains_and_paths(entry, url, covered):
    assert DomainRules(allowed=[entry]).permits(url) is covered
    assert DomainRules(blocked=[entry]).permits(url) is not covered


# Each leads into /docs on one server, and into /secret on another.
TWO_FACED = """
    /secret/..%2Fdocs /docs/..%2Fsecret /docs/..%5Csecret /docs/..;/secret /docs/..;a=1/secret
    /docs/%252e%252e/secret /docs/..%252Fsecret /docs/%2F../secret /docs/..%20/secret
    /docs/..%3B/secret /secret%00/..%2Fdocs /secret%3F/..%2Fdocs /docs/x/..%2F..%2Fsecret
"""
MAYBE_SECRET = "/secret/%2F../x /secret;x/a /SECRET /secret./a /secret%20/a /%2Fsecret /secret%5Ca"


@pytest.mark.parametrize("path", [*TWO_FACED.split(), "/docs%2Fx", "/DOCS/x", "/docs;x/a"])
def test_a_path_is_allowed_only_if_every_reading_is(path):
    assert not DomainRules(allowed=["e.org/docs"]).permits(f"http://e.org{path}")
    assert DomainRules(allowed=["e.org"]).permits(f"http://e.org{path}")


@pytest.mark.parametrize("path", [*TWO_FACED.split(), *MAYBE_SECRET.split()])
def test_a_path_is_blocked_if_any_reading_is(path):
    assert not DomainRules(blocked=["e.org/secret"]).permits(f"http://e.org{path}")


@given(st.integers(0, 3), st.sampled_from(["/", "\\", ";/", "//"]), st.booleans())
def test_no_depth_of_escaping_climbs_out(times, separator, dots_too):
    climb = f"..{separator}"
    for _ in range(times):
        climb = quote(climb, safe="").replace(".", "%2e" if dots_too else ".")
    url = f"http://e.org/docs/{climb}secret"
    assert not DomainRules(allowed=["e.org/docs"]).permits(url)
    assert not DomainRules(blocked=["e.org/secret"]).permits(url)


async def test_a_path_with_too_many_readings_is_refused_only_by_a_rule_for_a_path(fails):
    url = f"http://e.org/docs/%{'25' * 500}41"
    with fails("WEB_BLOCKED_URL", "escaped"):
        await service(FakeFetch()).fetch(url, blocked_domains=["e.org/secret"])
    assert DomainRules(["e.org"], ["other.org/secret"]).permits(url)


@pytest.mark.parametrize(
    "written", ["a.org\nb.org", "a.org\tb.org", ["a.org\r\nb.org\n"], " a.org, b.org"]
)
def test_lines_and_tabs_part_the_entries(written):
    assert DomainRules(written).allowed == ("a.org", "b.org")


@pytest.mark.parametrize("written", ["a.org b.org", "*", "a.*.org", "a.org/*/x", ["a.org,b.org"]])
def test_what_is_no_domain_is_an_error(written):
    with pytest.raises(ValueError, match="not a domain"):
        DomainRules(written)


def test_a_variable_may_hold_an_entry_a_line(monkeypatch):
    monkeypatch.setenv("WEBSEAM_BLOCKED_DOMAINS", "a.org\nb.org")
    assert WebService.load().scope("fetch") == WebService.load(blocked_domains="a.org,b.org").scope(
        "fetch"
    )


async def test_search_results_are_judged_by_every_reading_too():
    urls = ["http://e.org/secret/..%2Fdocs", "ftp://e.org/docs", "http://e.org/docs/a%2Fb"]
    web = service(FakeSearch(sources=[WebSearchSource(url=url) for url in urls]))
    found = await web.search("q", allowed_domains=["e.org/docs"])
    assert [source.url for source in found.sources] == urls[2:]


MENDED = {
    "http://e.org\\@other.org/": "http://e.org/@other.org/",
    "http://e.org/secret/../docs": "http://e.org/docs",
    "http://e.org/secret/%2E%2E/docs": "http://e.org/docs",
    "http://e.\torg/": "http://e.org/",
    "http://E.org": "http://E.org",
}


@pytest.mark.parametrize(("written", "judged"), MENDED.items())
async def test_no_client_is_given_a_url_that_it_could_read_otherwise(written, judged):
    fetcher = FakeFetch()
    web = service(
        fetcher, FakeSearch(sources=[WebSearchSource(url=written)]), allowed_domains="e.org"
    )
    await web.fetch(written)
    assert fetcher.requests[0].url == (await web.search("q")).sources[0].url == judged


@pytest.mark.parametrize("url", ["file:///x", "ftp://e.org/", "acme://e.org/handbook"])
@pytest.mark.parametrize("lists", [{"allowed_domains": "e.org"}, {"blocked_domains": "b.org"}])
async def test_another_scheme_reaches_a_provider_only_where_no_list_is_set(url, lists, fails):
    fetcher = FakeFetch()
    with fails("WEB_INVALID_URL"):
        await service(fetcher).fetch(url, **lists)
    assert not fetcher.requests
    assert (await service(fetcher).fetch(url)).url == url
