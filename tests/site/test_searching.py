"""The provider `site` leads to the best section of each page, whatever is typed."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.composed import lines, pdf
from tests.site.pages import page
from tests.support.servers import reply
from webseam.site import SiteSearch
from webseam.web import WebSearchRequest, WebService

FILLER = "<p>The miller keeps a record of every sack of grain that comes in from the farms.</p>" * 3


def section(name, title, words):
    return f'<h2 id="{name}">{title}</h2><p>{words}</p>{FILLER}'


def dated(day):
    return f'<meta property="article:published_time" content="{day}">'


REFERENCE = (
    '<dl><dt id="os.path.split">os.path.split(path)</dt><dd>The reverse of os.path.join.</dd>'
    '<dt id="os.path.join">os.path.join(path, *paths)</dt><dd>Put segments together.</dd>'
    '<dt id="max_size">max_size</dt><dd>The most that it takes.</dd></dl>'
)
GUIDE = section("join", "Join the path", "Join us on the path to the mill, of any size.")
GUIDE += section("stop", "Stopping the wheel", "Lower the <b>sluice</b> at the <a href=/>café</a>.")
CHINESE = section("a", "历史", "建于明代。")
CHINESE += section("潮", "水位", "每天有两次潮汐，请注意安全。")
SITE = {
    "/": page("Home", "guide", "api/", "news/old", "news/new", "zh", "plan.pdf", body=FILLER),
    "/guide": page("Guide", body=GUIDE),
    "/api/": page("Reference", body=FILLER + REFERENCE),
    "/news/old": page("Flood of 2019", head=dated("2019-02-01")),
    "/news/new": page("Flood of 2026", head=dated("2026-02-01")),
    "/zh": page("磨坊", body=CHINESE),
    "/plan.pdf": reply(pdf(lines("Ground floor"), lines("The hoist is in the loft.")), type=None),
}


@pytest.fixture
async def indexed(crawler, site):
    site.routes = SITE
    await crawler().index(site.url)


BEST = {
    "How do I stop the wheel?":  "/guide#stop",
    "CAFE":                      "/guide#stop",
    "os.path.join":              "/api/#os.path.join",
    "max_size":                  "/api/#max_size",
    "潮汐":                       "/zh#%E6%BD%AE",
    "一天有几次潮汐？":             "/zh#%E6%BD%AE",
    "潮":                         "/zh#%E6%BD%AE",
    "hoist":                     "/plan.pdf#page=2",
    'sluice NOT "x* (body:y) ^': "/guide#stop",
}  # fmt: skip


async def test_a_query_leads_to_its_section(indexed, search):
    assert {query: next(iter(await search(query))) for query in BEST} == BEST


async def test_a_source_has_its_pages_title_and_the_words_in_plain_text(indexed, search):
    [source] = (await search("sluice")).values()
    assert source.title == "Guide"
    assert "Lower the sluice at the café." in source.snippet
    assert "每天有两次潮汐，请注意安全。" in (await search("潮汐"))["/zh#%E6%BD%AE"].snippet


FILTERS = [
    ({"published_after": "2026-02-01"}, ["/news/new"]),
    ({"published_before": "2026-01-31"}, ["/news/old"]),
    ({"allowed_domains": ["127.0.0.1/news/old"]}, ["/news/old"]),
    ({"blocked_domains": ["127.0.0.1/news/old"]}, ["/news/new"]),
    ({"allowed_domains": ["e.org"]}, []),
]


async def test_filters_apply_before_the_results_are_cut(indexed, search):
    for options, paths in FILTERS:
        assert list(await search("flood", max_results=1, **options)) == paths


async def test_no_query_is_taken_for_syntax(indexed, index_file):
    provider = SiteSearch(path=str(index_file))
    pieces = st.sampled_from([*"\"'*^:()+-{}\0_", " AND ", " NEAR(", "wheel", "潮", "\ud800", "ि"])

    @given(st.lists(pieces).map("".join) | st.text())
    def check(query):
        sources = asyncio.run(provider.search(WebSearchRequest(query))).sources
        assert len({source.url.partition("#")[0] for source in sources}) == len(sources)

    await asyncio.to_thread(check)


@pytest.mark.sqlite
async def test_it_is_used_only_when_named_and_says_how_to_get_an_index(index_file, fails):
    web = WebService.load(site={"path": str(index_file)})
    with fails("WEB_PROVIDER_CONFIGURED_UNAVAILABLE", "webseam index URL"):
        await web.search("wheel", provider="site")
    index_file.parent.mkdir()
    index_file.touch()
    assert "site" not in web.choose("search")
    assert (await web.search("wheel", provider="site")).sources == ()


async def test_a_long_section_is_entered_at_the_anchor_nearest_the_words(crawler, site, search):
    options = "".join(f'<div id="o{n}"><p>Option KNOB_{n}.</p>{FILLER}</div>' for n in range(20))
    site.routes = {"/": page("Options", body=f'<h2 id="all">All options</h2>{options}')}
    await crawler().index(site.url)
    assert list(await search("KNOB_17")) == ["/#o17"]
