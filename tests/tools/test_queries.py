"""`web_search(queries)`: several searches as one result."""

import asyncio

import attrs
import pytest

from tests.support.servers import reply
from tests.support.services import service
from webseam.tools import WebTools
from webseam.web import WebError, WebSearchResult, WebSearchSource
from webseam.web.testing import FakeSearch

pytestmark = pytest.mark.usefixtures("shared_workers")


@attrs.define(kw_only=True)
class Echo(FakeSearch):
    """Gives a source for each word of the query, once `together` queries are waiting."""

    cites_by_number = True
    base: str = "https://a.org"
    together: asyncio.Barrier = attrs.Factory(lambda: asyncio.Barrier(1))

    async def search(self, request):
        self.requests.append(request)
        await self.together.wait()
        if request.query.startswith("fail"):
            raise WebError(f"No to {request.query}.", "WEB_PROVIDER_RATE_LIMITED")
        words = [word for word in request.query.split() if word != "nothing"]
        sources = tuple(WebSearchSource(url=f"{self.base}/{word}") for word in words)
        return WebSearchResult(sources=sources, content=self.content)


def ask(provider, *queries, **arguments):
    return WebTools(service(provider)).call("web_search", {"queries": queries, **arguments})


def paths(result):
    return "".join(source["url"][-1] for source in result.data["sources"])


async def test_they_run_together_and_their_sources_take_turns():
    echo = Echo(together=asyncio.Barrier(3))
    result = await ask(echo, "a b c d e", "f a", " f a", "g h i j")
    assert (paths(result), result.data["truncated"]) == ("afgbhcid", True)
    assert len(echo.requests) == 3


async def test_what_succeeded_is_kept_and_the_rest_is_named():
    result = await ask(Echo(), "fail [x](y)", "a", "nothing")
    assert (result.is_error, paths(result), result.queries) == (False, "a", ("a", "nothing"))
    assert result.data["hint"] == (
        r'Query "fail \[x\](y)": WEB_PROVIDER_RATE_LIMITED: No to fail \[x\](y). '
        'Query "nothing": No results. Try other or fewer words.'
    )
    assert result.text.endswith(result.data["hint"])


async def test_if_all_fail_the_call_does():
    result = await ask(Echo(), "fail 1", "fail 2")
    assert result.error.code == "WEB_PROVIDER_RATE_LIMITED"
    assert "No to fail 1" in result.text and "No to fail 2" in result.text


async def test_each_answer_cites_the_merged_sources():
    result = await ask(Echo(content="So [2], and [5]."), "a b c d e", "f g h i j")
    assert result.data["content"] == (
        "### a b c d e\n\nSo [3], and <https://a.org/e>.\n\n"
        "### f g h i j\n\nSo [4], and <https://a.org/j>."
    )


@pytest.mark.parametrize(
    "arguments",
    [{"queries": '["a", "b"]'}, {"query": "a", "queries": "b"}, {"query": "a b", "queries": []}],
)
async def test_a_list_is_taken_as_models_write_it(arguments):
    assert paths(await WebTools(service(Echo())).call("web_search", arguments)) == "ab"


async def test_each_query_has_its_own_site():
    result = await ask(Echo(), "a site:a.org", "b site:b.org")
    assert paths(result) == "a"
    assert "No results within b.org." in result.text


async def test_a_page_is_read_for_the_query_that_found_it(tools, site):
    filler = "<p>The office keeps the usual hours." * 300
    site.add("*", reply(f"<h2>One</h2><p>Mooring is cheap.{filler}<h2>Two</h2><p>Diesel is dear."))
    tools.web.register_search(Echo(base=site.url))
    arguments = {"queries": ["mooring", "diesel"], "read": 2}
    result = await tools.call("web_search", arguments, provider="fake")
    first, second = (" ".join(source["passages"]) for source in result.data["sources"])
    assert ("cheap" in first, "dear" in first) == (True, False)
    assert ("cheap" in second, "dear" in second) == (False, True)
