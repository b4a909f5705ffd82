"""A real index beside a vendor: what a model is told of, and what it reaches."""

import json

import pytest
from mcp import Client

from tests.support.servers import reply
from webseam.mcp import create_server
from webseam.tools import WebTools

PAGES = {
    "harbour": "<h1>Mooring</h1><p>Call <code>moor(*boats, **ropes)</code> to get a berth.",
    "payroll": "<h1>Berth wardens</h1><p>A warden of a berth earns 900 crowns.",
}


@pytest.fixture
async def names(crawler, site, index_file, monkeypatch):
    """Index two manuals of one host, start a vendor, and give the manuals' names."""
    for folder, page in PAGES.items():
        await crawler().index(site.add(f"/{folder}/", reply(page)))
    site.add("/search", reply({"results": [{"url": "https://a.org/", "title": "Elsewhere"}]}))
    monkeypatch.setenv("WEBSEAM_TAVILY_BASE_URL", site.url)
    monkeypatch.setenv("WEBSEAM_SITE_PATH", str(index_file))
    return list(WebTools.load().web.reach("site", ()).urls)


def asked_of_vendor(site):
    return [heard.json["query"] for heard in site.heard if heard.path == "/search"]


async def test_over_mcp_a_listed_manual_stands_beside_the_vendor_and_no_other(names, site):
    harbour, payroll = names
    tools = WebTools.load(tools={"sites": [harbour], "search_cache_seconds": 60})
    async with tools, Client(create_server(tools)) as client:
        description = (await client.list_tools()).tools[0].description
        both, by_host, unlisted = [
            await client.call_tool("web_search", arguments)
            for arguments in (
                {"queries": [f"berth site:{harbour}", "tides"]},
                {"query": "berth warden", "site": site.url},
                {"query": "berth", "site": "payroll"},
            )
        ]
    assert harbour in description and "Search the web" in description
    assert [source["url"] for source in both.structured_content["sources"]][1] == "https://a.org/"
    assert "moor(*boats, **ropes)" in both.content[0].text
    assert len(by_host.structured_content["sources"]) == 1
    assert unlisted.is_error
    shown = description + json.dumps([each.model_dump() for each in (both, by_host, unlisted)])
    assert payroll not in shown and "crowns" not in shown
    assert asked_of_vendor(site) == ["tides"]


async def test_nothing_is_told_of_an_index_unasked(names):
    tools = WebTools.load()
    assert "manual" not in json.dumps(tools.schemas("openai")) + tools.guidance


async def test_with_the_provider_site_the_tool_says_what_it_searches(names):
    tools = WebTools.load(search_provider="site")
    description = tools.schemas("anthropic")[0]["description"]
    assert all(name in description for name in names) and "not the web" in description
    assert names[0] not in json.dumps(tools.schemas("anthropic", provider="tavily"))


async def test_a_listed_name_that_is_not_indexed_is_a_warning(names):
    [warning] = WebTools.load(tools={"sites": [names[0], "habour"]}).warnings
    assert "--name habour" in warning


@pytest.mark.sqlite
async def test_the_command_reaches_its_owners_index_by_name(names, site, command):
    done = command("search", "berth", "--site", names[1])
    assert "crowns" in done.stdout and f"1 result from site, within {names[1]}." in done.stdout
    assert asked_of_vendor(site) == []
