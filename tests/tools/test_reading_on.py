"""Reading on keeps to the copy that gave the offset, or says that the page has changed."""

import os
import time

import attrs
import pytest

from tests.support.servers import redirect, reply
from webseam.read import WebPage
from webseam.tools import WebTools
from webseam.tools._folder_store import FolderStore
from webseam.tools._offsets import record_offsets
from webseam.web import Settings, WebService

pytestmark = pytest.mark.usefixtures("shared_workers")

CHANGED = "The page has changed"


def log(first, last=400, **headers):
    """Lines of one length, so that a shifted text is cut at the very same offsets."""
    lines = (f"Entry {n:04} of the harbour's log.\n\n" for n in range(first, last))
    return reply("".join(lines), type="text/plain", **headers)


@pytest.fixture
def call(site):
    async def fetch(tools, fragment="", **arguments):
        arguments = {"url": f"{site.url}/log{fragment}", **arguments}
        return await tools.call("web_fetch", arguments, max_chars=1000)

    return fetch


@pytest.mark.parametrize("terms", ["no-store", "no-cache", "max-age=0"])
async def test_reading_on_keeps_to_a_copy_that_a_new_read_would_not_get(terms, tools, site, call):
    site.add("/log", log(5, cache_control=terms))
    offset = (await call(tools)).data["next_offset"]
    site.add("/log", log(0))
    rest = await call(tools, offset=offset)
    assert (rest.data["content"][:10], rest.data["notice"]) == ("Entry 0034", None)
    await call(tools, find="0100")
    await call(tools, "#top")
    assert len(site.heard) == 1


@pytest.mark.parametrize("lost_by", [{"cache_bytes": 0}, {"cache_seconds": 0.001}, None])
@pytest.mark.parametrize(("now", "has_changed"), [(log(0), True), (log(5), False)])
async def test_without_that_copy_a_change_is_told(lost_by, now, has_changed, load, site, call):
    tools = load(**lost_by or {})
    site.add("/log", log(5))
    offset = (await call(tools)).data["next_offset"]
    site.add("/log", now)
    if lost_by is None:
        await call(tools, fresh=True)  # In another conversation.
    rest = await call(tools, offset=offset)
    assert (CHANGED in rest.text) == has_changed
    assert (await call(tools, offset=rest.data["next_offset"])).data["notice"] is None


@pytest.mark.parametrize(
    ("view", "is_told"),
    [({"find": "0100"}, False), ({"fragment": "#top"}, False), ({"offset": 5000}, True)],
)
async def test_a_change_matters_only_to_one_who_brings_an_offset(view, is_told, load, site, call):
    tools = load(cache_bytes=0)
    site.add("/log", log(5))
    await call(tools)
    site.add("/log", log(0, 120))
    assert (CHANGED in (await call(tools, **view)).text) == is_told


async def test_of_two_callers_only_the_one_whose_text_is_gone_is_told(tools, site, call):
    site.add("/log", log(5))
    first = (await call(tools)).data["next_offset"]
    site.add("/log", reply(f"News.\n\n{'The tide turns. ' * 9}\n\n" * 50, type="text/plain"))
    second = (await call(tools, fresh=True)).data["next_offset"]
    assert (await call(tools, offset=second)).data["notice"] is None
    assert CHANGED in (await call(tools, offset=first)).text


@pytest.mark.parametrize("path", ["/log", "/v1"])
async def test_a_change_is_told_under_either_address_of_a_redirect(path, load, site, call):
    tools = load(cache_bytes=0)
    site.routes.update({"/log": redirect("/v1"), "/v1": log(5)})
    offset = (await call(tools)).data["next_offset"]
    site.routes.update({"/log": redirect("/v2"), "/v1": log(1), "/v2": log(0)})
    assert CHANGED in (await call(tools, url=site.url + path, offset=offset)).text


async def test_the_record_of_a_page_that_always_changes_stays_small(tmp_path):
    page = WebPage(url="https://a.org/", status_code=200, markdown="")
    for version in range(100):
        page = attrs.evolve(page, markdown=f"Version {version}")
        await record_offsets(FolderStore(tmp_path), page, False, range(50))
    [record] = tmp_path.iterdir()
    assert record.stat().st_size < 50_000


async def test_a_folder_keeps_the_latest_thousand_pages_and_other_files(tmp_path):
    for age in range(1, 1100):
        (file := tmp_path / f"offsets-1-{age}.json").touch()
        os.utime(file, (0, time.time() - 10 * age))
    (tmp_path / "notes.json").touch()
    os.utime(tmp_path / "notes.json", (0, 0))
    await FolderStore(tmp_path).put("offsets:1:0", [], seconds=86_400)
    kept = {"notes.json", *(f"offsets-1-{age}.json" for age in range(1000))}
    assert {file.name for file in tmp_path.iterdir()} == kept


async def test_one_who_starts_again_is_not_warned_of_a_change_further_on(tools, site, call):
    for last in (400, 500):
        site.add("/log", log(0, last))
        offset = (await call(tools, fresh=True)).data["next_offset"]
    assert (await call(tools, offset=offset)).data["notice"] is None


async def test_an_offset_of_the_full_page_is_known_for_one(tools, site, call):
    site.add("/log", reply(f"<nav><a href=/>Home</a></nav><main>{'<p>The tide turns.' * 200}"))
    offset = (await call(tools, full=True)).data["next_offset"]
    assert "was given with full=true" in (await call(tools, offset=offset)).text


async def test_an_offset_that_nobody_recorded_is_doubted_if_it_splits_a_line(load, site, call):
    site.add("/log", log(0))
    offset = (await call(load())).data["next_offset"]
    assert (await call(load(), offset=offset)).data["notice"] is None
    assert "may have moved" in (await call(load(), offset=offset + 3)).text


async def test_a_folder_carries_the_record_to_a_later_run(site, call, tmp_path):
    async def run(folder=tmp_path, **arguments):
        settings = Settings.load(local={"allow_private": True})
        async with WebTools(WebService.from_settings(settings), settings, offsets_in=folder) as new:
            return await call(new, **arguments)

    (old := tmp_path / "offsets-1-old.json").touch()
    os.utime(old, (0, 0))
    site.add("/log", log(5))
    offset = (await run()).data["next_offset"]
    assert (await run(offset=offset)).data["notice"] is None
    site.add("/log", log(0))
    assert CHANGED in (await run(offset=offset)).text

    [record] = tmp_path.iterdir()
    assert not any(word in record.read_text() for word in ("harbour", "127.0.0.1"))
    record.write_text("{damaged")
    assert not (await run(offset=offset)).is_error
    assert not (await run(record / "no folder")).is_error
