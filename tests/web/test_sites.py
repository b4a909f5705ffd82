"""`site`, and `site:` in a query: what each provider is asked, and what it is never asked."""

import attrs
import pytest

from tests.support.services import service
from webseam.web import WebError, WebSearchSource
from webseam.web.testing import FakeSearch

URLS = ["https://a.org/docs/1", "https://a.org/blog", "https://x.a.org/", "https://b.edu/"]
DOCS, BLOG, SUB, OTHER = URLS


INDEXED = {
    "notes": "file:///home/ann/notes/",
    "Python": "https://docs.python.org/3/",
    "secret": "http://wiki.corp:8000/hr/",
    "wiki": "http://wiki.corp:8001/",
}


@attrs.define(kw_only=True)
class Index(FakeSearch):
    named_only = True
    urls: dict = INDEXED

    def sites(self):
        return self.urls


@pytest.fixture
def vendor():
    return FakeSearch("vendor", sources=[WebSearchSource(url=url) for url in URLS])


@pytest.fixture
def index():
    return Index("site")


QUERIES = [
    ("tides site:a.org",                       "tides",      [DOCS, BLOG, SUB]),
    ("SITE:A.org/docs tides",                  "tides",      [DOCS]),
    ('high site:"https://a.org/docs/" tides',  "high tides", [DOCS]),
    ("tides on site:*.x.a.org?",               "tides on",   [SUB]),
    ("tides site:x.a.org OR site:b.edu",       "tides",      [SUB, OTHER]),
    ("(site:x.a.org | site:b.edu) tides",      "tides",      [SUB, OTHER]),
    ("tides -site:a.org",                      "tides",      [OTHER]),
    ("tides site:a.org NOT site:a.org/blog",   "tides",      [DOCS, SUB]),
    ("tides site:edu",                         "tides",      [OTHER]),
    ("tides site:.edu",                        "tides",      [OTHER]),
    ("潮汐site：b.edu，表",                       "潮汐 ，表",    [OTHER]),
    ("site:b.edu",                             "b.edu",      [OTHER]),
    ('what "site:a.org" means',                None,         URLS),
    ("website:a.org og:site:a.org",            None,         URLS),
    ("my web site: a.org",                     None,         URLS),
    ("mvn site:deploy fails",                  None,         URLS),
]  # fmt: skip


@pytest.mark.parametrize(("query", "words", "urls"), QUERIES)
async def test_the_operator_binds_a_vendor_that_ignores_it(query, words, urls, vendor):
    found = await service(vendor).search(query)
    assert [source.url for source in found.sources] == urls
    assert vendor.requests[0].query == (words or query)


async def test_a_site_narrows_the_lists_and_never_widens_them(vendor):
    web = service(vendor, allowed_domains=["a.org"], blocked_domains=["x.a.org"])
    found = await web.search("tides", site="org", blocked_domains=["a.org/blog"])
    assert ([source.url for source in found.sources], found.within) == ([DOCS], ("org",))
    for site in ("b.edu", "x.a.org"):
        with pytest.raises(WebError) as caught:
            await web.search("tides", site=site)
        assert caught.value.code == "WEB_BLOCKED_URL"
    assert [request.allowed_domains for request in vendor.requests] == [("a.org",)]


LISTED = ["python", "wiki", "notes"]
FOR_THE_INDEX = [
    ("q",                          "PYTHON",                              ("Python",)),
    ("q site:notes",               None,                                  ("notes",)),
    ("q site:python OR site:wiki", None,                                  ("Python", "wiki")),
    ("q site:python.org",          "python",                              ("Python",)),
    ("q",                          "docs.python.org",                     ("Python",)),
    ("q",                          "https://docs.python.org/3/library/",  ("Python",)),
    ("q",                          "wiki.corp/hr",                        ("wiki",)),
]  # fmt: skip


@pytest.mark.parametrize(("query", "site", "names"), FOR_THE_INDEX)
async def test_a_listed_index_is_searched_and_no_vendor(query, site, names, vendor, index):
    found = await service(vendor, index).search(query, site=site, indexes=LISTED)
    assert [(request.query, request.indexes) for request in index.requests] == [("q", names)]
    assert (found.provider, vendor.requests) == ("site", [])


@pytest.mark.parametrize("site", [None, "python.org", "docs.python.org/2", "wiki.corp:8000"])
async def test_what_no_listed_index_holds_goes_to_the_vendor(site, vendor, index):
    await service(vendor, index).search("q", site=site, indexes=LISTED)
    assert (len(vendor.requests), index.requests) == (1, [])


REFUSED = [
    ("q",                            "secret",       "names: notes, Python, wiki."),
    ("q site:secret",                None,           "no site 'secret'"),
    ("q site:pyhton",                None,           "no site 'pyhton'"),
    ("q",                            "wiki.corp-hr", "no site"),
    ("q",                            "python/howto", "no site"),
    ("q",                            "a.org, b.edu", "no site"),
    ("q site:python OR site:a.org",  None,           "a query for each"),
    ("q site:wiki",                  "python",       "nothing to search"),
    ("q site:a.org",                 "b.edu",        "nothing to search"),
    ("q",                            "gone.org",     "--name gone.org"),
]  # fmt: skip


@pytest.mark.parametrize(("query", "site", "said"), REFUSED)
async def test_a_site_that_cannot_be_searched_reaches_nobody(query, site, said, vendor, index):
    with pytest.raises(WebError, match=said):
        await service(vendor, index).search(query, site=site, indexes=[*LISTED, "gone.org"])
    assert (vendor.requests, index.requests) == ([], [])


@pytest.mark.parametrize(
    ("query", "listed"),
    [("mvn site:deploy fails", LISTED), ("drush site:install", LISTED), ("nginx site:default", [])],
)
async def test_words_that_only_look_like_the_operator_stay_words(query, listed, vendor, index):
    await service(vendor, index).search(query, indexes=listed)
    assert [request.query for request in vendor.requests] == [query]


@pytest.mark.parametrize("query", ["pay site:secret", "pay site:secrt", "mvn site:Secret/hr"])
async def test_a_query_for_an_index_that_is_not_listed_reaches_nobody(query, vendor, index):
    with pytest.raises(WebError, match="no site"):
        await service(vendor, index).search(query)
    assert (vendor.requests, index.requests) == ([], [])


async def test_a_vendor_leaves_out_a_domain_that_is_also_an_indexs_name(vendor):
    index = Index("site", urls={"a.org": "https://a.org/"})
    found = await service(vendor, index).search("q -site:a.org", indexes=["a.org"])
    assert [source.url for source in found.sources] == [OTHER]


async def test_a_search_of_the_index_that_fails_is_not_passed_on(vendor, index):
    index.error = WebError("Broken.")
    with pytest.raises(WebError, match="Broken"):
        await service(vendor, index, search_provider="site,vendor").search("q", site="secret")
    assert not vendor.requests


async def test_the_provider_site_reaches_every_index_unless_a_call_names_another(vendor, index):
    web = service(vendor, index, search_provider="site")
    await web.search("q", site="secret")
    await web.search("q -site:secret")
    with pytest.raises(WebError, match="no site"):
        await web.search("q", site="secret", provider="vendor")
    asked = [request.indexes for request in index.requests]
    assert asked == [("secret",), ("Python", "notes", "wiki")]
