"""What the service does with filters, whoever the provider is."""

from datetime import UTC, date, datetime, timedelta

import pytest

from tests.support.services import service
from webseam.web import WebSearchSource
from webseam.web.testing import FakeSearch

DAY = date(2026, 1, 15)
SPELLINGS = [
    ({"published_after": " 2026-01-15"}, {"published_after": DAY}),
    ({"published_before": datetime(2026, 1, 15, 23)}, {"published_before": DAY}),
    ({"published_after": DAY, "published_before": DAY}, {"published_after": DAY}),
    ({"published_after": "2999-01-15", "recency": "day"}, {"published_after": date(2999, 1, 15)}),
    ({"language": "FR", "country": "ca"}, {"language": "fr", "country": "CA"}),
    ({"language": "pt_br"}, {"language": "pt", "country": "BR"}),
    ({"language": "en-US", "country": "uk"}, {"language": "en", "country": "GB"}),
    ({"language": "", "country": ""}, {"language": None, "country": None}),
]


@pytest.mark.parametrize(("written", "passed"), SPELLINGS)
async def test_a_provider_gets_each_filter_in_one_spelling(written, passed):
    fake = FakeSearch()
    await service(fake).search("q", **written)
    assert {name: getattr(fake.requests[0], name) for name in passed} == passed


@pytest.mark.parametrize(
    ("recency", "days"), [("day", 1), ("Week", 7), ("month", 30), ("year", 365)]
)
async def test_a_recency_becomes_a_first_day(recency, days):
    fake, before = FakeSearch(), datetime.now(UTC).date()
    await service(fake).search("q", recency=recency)
    assert fake.requests[0].published_after + timedelta(days) in (before, datetime.now(UTC).date())


@pytest.mark.parametrize(
    ("filters", "phrase"),
    [
        ({"published_after": "01/02/2026"}, "year first"),
        ({"published_before": "2026-02-30"}, "published_before"),
        ({"published_after": "2026-02-01", "published_before": "2026-01-01"}, "earlier one first"),
        ({"recency": "hour"}, "day, week, month, year"),
        ({"language": "French"}, "such as fr"),
        ({"language": "fr site:b.org"}, "such as fr"),
        ({"country": "Canada"}, "such as CA"),
    ],
)
async def test_a_filter_that_cannot_be_read_is_refused(filters, phrase, fails):
    with fails("WEB_INVALID_ARGUMENTS", phrase):
        await service(FakeSearch()).search("q", **filters)


KEPT = {
    "2026-01-14T23:59:59Z": False,
    "2026-01-15": True,
    "2026-01-15T00:30:00+14:00": True,
    "2026-03-20T23:30:00-12:00": True,
    "2026-03-21": False,
    "Sat, 21 Mar 2026 08:30:00 GMT": False,
    "last spring": True,
    None: True,
}


async def test_sources_dated_outside_the_range_go_before_the_cut_and_undated_ones_stay():
    sources = [WebSearchSource(url="https://a.org/", published_at=written) for written in KEPT]
    web = service(FakeSearch(sources=sources, content="Drawn from all."))
    found = await web.search("q", published_after=DAY, published_before="2026-03-20", max_results=5)
    assert [source.published_at for source in found.sources] == list(filter(KEPT.get, KEPT))
    assert (found.truncated, found.content) == (False, None)


async def test_a_filter_that_the_provider_does_not_declare_is_named():
    class KnowsLanguages(FakeSearch):
        search_filters = ("language",)

    filters = {"published_after": DAY, "language": "fr"}
    assert (await service(FakeSearch()).search("q", **filters)).unapplied_filters == tuple(filters)
    found = await service(KnowsLanguages()).search("q", **filters)
    assert found.unapplied_filters == ("published_after",)
