import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.servers import drip, reply
from tests.support.services import service
from webseam.text.invisible import visible
from webseam.tools import WebTools
from webseam.tools._search_text import search_text
from webseam.web import Settings, WebError, WebSearchResult, WebSearchSource
from webseam.web.testing import FakeFetch, FakeSearch

pytestmark = pytest.mark.usefixtures("shared_workers")


def test_the_three_formats_hold_the_same_valid_schemas_even_with_no_provider():
    tools = WebTools(service())
    chat = [tool["function"] for tool in tools.schemas("openai")]
    assert [tool["name"] for tool in chat] == ["web_search", "web_fetch"]
    assert " ".join(chat[0]["parameters"]["properties"]) == "query queries site recency read"
    assert " ".join(chat[1]["parameters"]["properties"]) == "url offset find full links fresh image"
    others = zip(chat, tools.schemas("responses"), tools.schemas("anthropic"), strict=True)
    for tool, responses, anthropic in others:
        jsonschema.Draft202012Validator.check_schema(tool["parameters"])
        assert responses == {"type": "function", "strict": False, **tool}
        assert anthropic["input_schema"] == tool["parameters"]


@pytest.mark.parametrize(("off", "on"), [("search", "fetch"), ("fetch", "search")])
async def test_each_tool_can_be_switched_off(off, on):
    tools = WebTools(service(), Settings.load(tools={off: False}))
    assert [tool["name"] for tool in tools.schemas("anthropic")] == [f"web_{on}"]
    assert f"web_{on}" in tools.guidance
    assert f"web_{off}" not in tools.guidance
    assert (await tools.call(f"web_{off}", {})).error.code == "WEB_UNKNOWN_TOOL"


async def test_a_search_reads_the_same_whoever_answers():
    sources = [
        WebSearchSource(
            url="https://a.org/", title="Tides", snippet="Up.", published_at="2026-03-14"
        ),
        WebSearchSource(url="https://docs.b.org/Tide_(sea)"),
    ]
    for name in ("exa", "brave"):
        tools = WebTools(service(FakeSearch(name, sources=sources, content="The Moon.\n\nMostly.")))
        result = await tools.call("web_search", '{"query": "tides"}')
        assert result.data["provider"] == name
        assert result.text == (
            "Answer:\n> The Moon.\n>\n> Mostly.\n\n"
            "Sources:\n1. [Tides](https://a.org/) (2026-03-14)\n   Up.\n"
            "2. [docs.b.org](https://docs.b.org/Tide_(sea))"
        )


@pytest.mark.parametrize(("count", "shown", "said"), [(0, 0, "No results"), (12, 8, "first 8")])
async def test_eight_results_are_shown(count, shown, said):
    sources = [WebSearchSource(url=f"https://a.org/{n}") for n in range(count)]
    result = await WebTools(service(FakeSearch(sources=sources))).call("web_search", {"query": "q"})
    assert (len(result.data["sources"]), result.is_error) == (shown, False)
    assert said in result.text


MARKUP = st.lists(
    st.sampled_from([*"[]()<>*_`\\!#-+=~|&;.\n\t 1a", "](", "&amp;", "<b>", "```"])
    | st.characters()
).map("".join)


@given(MARKUP, MARKUP, MARKUP)
def test_text_from_a_vendor_stays_text(title, snippet, path):
    source = WebSearchSource(url=f"https://a.org/{path}", title=f"t{title}", snippet=snippet)
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(search_text(WebSearchResult(sources=(source,)), {}, None))
    _, item = (token for token in tokens if token.type == "inline")
    kinds = [child.type for child in item.children if child.type not in ("text", "softbreak")]
    assert kinds == ["link_open", "link_close"]
    shown = "".join(child.content for child in item.children)
    assert "".join(shown.split()) == "".join(visible(f"t{title}{snippet}").split())


@given(MARKUP)
def test_a_snippet_from_the_index_is_text_or_code_and_loses_nothing(snippet):
    source = WebSearchSource(url="https://a.org/", title="t", snippet=snippet)
    text = search_text(WebSearchResult(sources=(source,), provider="site"), {}, None)
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    _, item, *blocks = (token for token in parser.parse(text) if token.content)
    parts = item.children[3:] + blocks
    assert {part.type for part in parts} <= {"softbreak", "text", "code_inline", "fence"}
    shown = "".join(part.content for part in parts)
    assert "".join(shown.split()) == "".join(visible(snippet).split())


@pytest.mark.parametrize(
    ("snippet", "shown"),
    [
        ("if dry:\n    soak()", "   ```\n   if dry:\n       soak()\n   ```"),
        ("It gives ['a', 'b'].", "   `It gives ['a', 'b'].`"),
    ],
)
def test_code_from_the_index_can_be_copied(snippet, shown):
    source = WebSearchSource(url="https://a.org/", title="t", snippet=snippet)
    assert shown in search_text(WebSearchResult(sources=(source,), provider="site"), {}, None)


URL = "http://a.org/"
BAD = {
    "not JSON":     ("web_search", "{query",                             "JSON object"),
    "a list":       ("web_search", "[]",                                 "JSON object"),
    "too deep":     ("web_search", "[" * 50_000,                         "JSON object"),
    "nothing":      ("web_search", None,                                 "JSON object"),
    "missing":      ("web_search", {},                                   "query is missing"),
    "blank":        ("web_search", {"query": " "},                       "empty"),
    "a number":     ("web_search", {"query": 1},                         "must be a string"),
    "no queries":   ("web_search", {"queries": []},                      "query is missing"),
    "five queries": ("web_search", {"queries": ["q"] * 5},               "1 to 4 strings"),
    "five in all":  ("web_search", {"query": "q", "queries": [*"abcd"]}, "may hold 4"),
    "one is blank": ("web_search", {"queries": ["q", " "]},              "none of them blank"),
    "not strings":  ("web_search", {"queries": [{"query": "q"}]},        "1 to 4 strings"),
    "unknown":      ("web_search", {"query": "q", "count": 3},           "'count'"),
    "no period":    ("web_search", {"query": "q", "recency": "decade"},  "one of day, week"),
    "too many":     ("web_search", {"query": "q", "read": 6},            "from 0 to 5"),
    "negative":     ("web_fetch",  {"url": URL, "offset": -1},           "0 or more"),
    "a switch":     ("web_fetch",  {"url": URL, "offset": True},         "whole number"),
    "huge":         ("web_fetch",  {"url": URL, "offset": 10**5000},     "whole number"),
    "not a switch": ("web_fetch",  {"url": URL, "full": "very"},         "true or false"),
    "long find":    ("web_fetch",  {"url": URL, "find": "a" * 1001},     "1,000"),
    "past the end": ("web_fetch",  {"url": URL, "offset": 9},            "has 9 characters"),
}  # fmt: skip


@pytest.mark.parametrize(("name", "arguments", "phrase"), BAD.values(), ids=list(BAD))
async def test_bad_arguments_are_an_error_result(name, arguments, phrase):
    async with WebTools(service(FakeSearch(), FakeFetch())) as tools:
        result = await tools.call(name, arguments)
    assert result.is_error
    assert result.text.startswith("WEB_INVALID_ARGUMENTS: ")
    assert phrase in result.text


async def test_quoted_and_empty_arguments_are_understood(read):
    result = await read(reply("0123456789", type="text/plain"), offset="4", find=None, full="false")
    assert result.data["content"] == "456789"


async def test_any_web_error_is_a_result_with_its_code():
    tools = WebTools(service(FakeSearch(error=WebError("Too\x1b hot.", "ACME_HOT"))))
    result = await tools.call("web_search", {"query": "q"})
    assert (result.text, result.is_error) == ("ACME_HOT: Too hot.", True)
    assert result.data == {"error": {"code": "ACME_HOT", "message": "Too hot."}}
    assert (await tools.call("web_fetch", {"url": "u"})).error.code == "WEB_PROVIDER_UNAVAILABLE"


async def test_each_tool_has_a_time_budget(load, site):
    tools = load(search_timeout=0.05, fetch_timeout=0.2)
    tools.web.register_search(FakeSearch(delay=60))
    assert (await tools.call("web_search", {"query": "q"})).error.code == "WEB_TIMEOUT"
    result = await tools.call("web_fetch", {"url": site.add("/", drip())})
    assert result.error.code == "WEB_FETCH_TIMEOUT"
