import asyncio
import itertools
import re

import pytest

from tests.support.command import ROOT
from tests.support.services import service
from webseam.web import WebError, WebService
from webseam.web._providers.catalogue import IDS
from webseam.web.testing import FakeFetch, FakeSearch

MISSING, UNUSABLE = "WEB_PROVIDER_CONFIGURED_MISSING", "WEB_PROVIDER_CONFIGURED_UNAVAILABLE"

# A name that ends in - is not usable, and one that starts with ~ is a fallback.
TABLE = {
    "the configured one":          (["a", "b"],          "b",    "b"),
    "capitals and spaces":         (["a", "b"],          " B ",  "b"),
    "configured but absent":       (["a"],               "z",    MISSING),
    "configured but unusable":     (["a", "b-"],         "b",    UNUSABLE),
    "a configured fallback":       (["a", "~f"],         "f",    "f"),
    "first of a list":             (["a", "b"],          "b,a",  "b"),
    "first usable of a list":      (["a", "b-"],         "b,a",  "a"),
    "an absent id in a list":      (["a"],               "a,z",  MISSING),
    "none usable in a list":       (["a-", "b-", "c"],   "a,b",  UNUSABLE),
    "the only usable one":         (["a-", "b"],         None,   "b"),
    "a regular over a fallback":   (["a", "~f"],         None,   "a"),
    "two usable":                  (["a", "b", "~f"],    None,   "WEB_PROVIDER_AMBIGUOUS"),
    "the only fallback":           (["a-", "~f", "~g-"], None,   "f"),
    "two fallbacks":               (["~f", "~g"],        None,   "WEB_PROVIDER_AMBIGUOUS"),
    "none usable":                 (["a-", "~f-"],       None,   "WEB_PROVIDER_UNAVAILABLE"),
    "none at all":                 ([],                  None,   "WEB_PROVIDER_UNAVAILABLE"),
}  # fmt: skip


@pytest.mark.parametrize(("kind", "fake"), [("search", FakeSearch), ("fetch", FakeFetch)])
@pytest.mark.parametrize(("names", "configured", "outcome"), TABLE.values(), ids=list(TABLE))
async def test_selection_follows_the_table_in_any_order(kind, fake, names, configured, outcome):
    for order in itertools.permutations(names):
        providers = (fake(n.strip("~-"), usable=n[-1] != "-", fallback=n[0] == "~") for n in order)
        web = service(*providers, **{f"{kind}_provider": configured})
        try:
            got = (await getattr(web, kind)("https://example.org/")).provider
        except WebError as error:
            got = error.code
        assert got == outcome


def test_ambiguity_names_the_candidates_and_the_variable(fails):
    with fails("WEB_PROVIDER_AMBIGUOUS", "a, b", "WEBSEAM_SEARCH_PROVIDER=a"):
        service(FakeSearch("b"), FakeSearch("a")).choose("search")


def test_a_missing_provider_of_ours_names_its_extra(fails):
    with fails("WEB_PROVIDER_CONFIGURED_MISSING", "webseam[exa]", "packages/search-exa", ": a."):
        service(FakeSearch("a")).choose("search", "exa")


def test_an_unusable_provider_names_its_variable(fails):
    with fails("WEB_PROVIDER_CONFIGURED_UNAVAILABLE", "EXA_API_KEY"):
        WebService.load(search_provider="exa").choose("search")


def test_selection_is_made_anew_at_each_call(fails):
    a, b = FakeSearch("a"), FakeSearch("b", usable=False)
    web = service(a, b)
    assert web.choose("search") == ("a",)
    a.usable, b.usable = False, True
    assert web.choose("search") == ("b",)
    assert web.remove_search("b") is b
    with fails("WEB_PROVIDER_UNAVAILABLE"):
        web.choose("search")


def test_an_id_is_unique_within_its_capability(fails):
    web = service(FakeSearch("a"), FakeFetch("a"))
    with fails("WEB_DUPLICATE_PROVIDER"):
        web.register_search(FakeSearch("a"))
    web.remove_fetch("a")
    web.register_fetch(FakeFetch("a"))
    assert web.choose("fetch") == ("a",)


async def test_failover_goes_in_order_and_says_who_answered():
    a, b, c = FakeSearch("a"), FakeSearch("b", error=WebError("down")), FakeSearch("c")
    assert (await service(a, b, c, search_provider="b,c,a").search("q")).provider == "c"
    assert [len(each.requests) for each in (a, b, c)] == [0, 1, 1]


async def test_a_provider_that_hangs_leaves_the_next_some_of_the_deadline():
    web = service(FakeSearch("a", delay=60), FakeSearch("b"), search_provider=["a", "b"])
    assert (await web.search("q", timeout=1)).provider == "b"


async def test_when_all_fail_the_error_gives_each_reason(fails):
    web = service(
        FakeSearch("a", error=WebError("No credit.", "WEB_PROVIDER_NO_CREDIT")),
        FakeSearch("b", usable=False),
        FakeSearch("c", error=KeyError("hits")),
    )
    with fails("WEB_PROVIDER_ERROR", "[a] WEB_PROVIDER_NO_CREDIT: No credit.", "[b] Com", "'hits'"):
        await web.search("q", provider="a,b,c")


async def test_an_abort_never_moves_on_to_the_next(fails):
    spare, abort = FakeSearch("b"), asyncio.Event()
    asyncio.get_running_loop().call_later(0.01, abort.set)
    with fails("WEB_ABORTED"):
        await service(FakeSearch("a", delay=60), spare).search("q", provider="a,b", abort=abort)
    assert not spare.requests


def test_a_provider_that_waits_to_be_named_is_never_chosen_unasked(fails):
    web = WebService.load(jina={"api_key": "key"}, exa={"api_key": "key"})
    assert (web.choose("fetch"), web.choose("fetch", "exa")) == (("local",), ("exa",))
    web.remove_fetch("local")
    with fails("WEB_PROVIDER_UNAVAILABLE", "packages/fetch-local"):
        web.choose("fetch")


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in IDS for name in IDS[k]])
def test_the_advice_to_install_names_a_package_that_has_the_provider(kind, name):
    [row] = [row for row in WebService().providers() if (row.kind, row.id) == (kind, name)]
    folder = ROOT / re.search(r"(packages/[\w-]+)\S*`", row.detail)[1]
    assert any(f'id = "{name}"' in file.read_text() for file in folder.rglob("*.py"))
