"""A refresh costs little, says what changed, and does as the site was set up."""

import time
from email.utils import formatdate

import attrs
import pytest

from tests.site.pages import page, requested
from tests.site.shelves import Folder, Index
from tests.site.troubles import LONG, layout, prose, routes_of, saying
from tests.support.servers import redirect, reply
from webseam.read import WebPage
from webseam.site import SiteIndex, chunks_of, save_page

pytestmark = pytest.mark.usefixtures("many_runs")

LINKS = layout("ab", 2)
NOINDEX = '<meta name="robots" content="noindex, nofollow">'


@pytest.fixture(params=["index", "folder"])
def kept(request, crawler, site, index_file, tmp_path):
    site.routes = routes_of(LINKS)
    shelf, file = (Index, index_file) if request.param == "index" else (Folder, tmp_path / "out")
    return shelf(crawler(), site, file)


def changes(report, site):
    found = attrs.asdict(report.changes).items()
    return {kind: [url.removeprefix(site.url) for url in urls] for kind, urls in found if urls}


def validated(title, *links, header="etag", value='"1"', sent=None, **more):
    """A page that answers 304 to its own validator. `sent` hears of each whole reply."""
    condition = {"etag": "if-none-match", "last_modified": "if-modified-since"}[header]

    def route(handler):
        if handler.heard.headers.get(condition) == value:
            return reply(status=304, **more)(handler)
        if sent is not None:
            sent.append(handler.heard.path)
        return page(title, *links, **{header: value}, **more)(handler)

    return route


async def test_a_refresh_says_what_it_added_changed_and_removed(kept, site):
    assert sorted(changes(await kept.run(), site)["added"]) == sorted(LINKS)
    site.routes |= {"/a/0": page("Sluice", "new", body=prose(0)), "/a/new": page("New")}
    site.routes["/b/1"] = reply("", 404)
    expected = {"added": ["/a/new"], "changed": ["/a/0"], "removed": ["/b/1"]}
    assert changes(await kept.run(), site) == expected
    assert kept.pages().keys() == {*LINKS, "/a/new"} - {"/b/1"}
    assert changes(await kept.run(), site) == {}


@pytest.mark.parametrize(
    "validator", [{}, {"header": "last_modified", "value": formatdate(1e9, usegmt=True)}]
)
async def test_a_304_keeps_a_page_and_its_links(validator, kept, site):
    sent = []
    site.routes = {"/": validated("Home", "old", sent=sent, **validator), "/old": redirect("/a")}
    site.routes |= {"/a": validated("A", "b", sent=sent, **validator), "/b": page("B")}
    await kept.run()
    site.routes |= {"/b": page("B", "c"), "/c": page("C")}
    report = await kept.run()
    assert (sent, report.read, changes(report, site)) == (["/", "/a"], 4, {"added": ["/c"]})
    await kept.run(force=True)
    assert sent == ["/", "/a"] * 2


async def test_a_page_that_is_sent_again_as_it_was_is_not_converted(kept, site, monkeypatch):
    site.routes |= {"/": page("Home", "a/", "b/", "index.html", "x", "broken")}
    site.routes["/x"] = page("X", head=NOINDEX)
    site.routes["/index.html"] = site.routes["/"]
    await kept.run()
    monkeypatch.delattr("webseam.read._workers.jobs.convert")
    monkeypatch.delattr("webseam.read._workers.pool.Workers.warm")
    assert (await kept.run()).read == len(LINKS)


async def test_a_date_of_this_very_second_is_not_relied_on(kept, site):
    now = formatdate(time.time(), usegmt=True)
    for title in ("Wheel", "Wheel of oak"):
        site.routes = {"/": validated(title, header="last_modified", value=now, date=now)}
        await kept.run()
    assert "oak" in kept.pages()["/"]


async def test_a_304_never_stands_for_a_text_that_is_not_stored(kept, site, fails):
    await kept.run()
    site.routes = dict.fromkeys(LINKS, validated("Back soon"))
    for _ in range(2):
        with fails("WEB_SITE_CHANGED"):
            await kept.run()


@pytest.mark.parametrize("mark", [{"head": NOINDEX}, {"x_robots_tag": "noindex"}])
async def test_a_page_leaves_while_it_is_marked_noindex(mark, kept, site):
    site.routes = {"/": page("Home", "a", "b"), "/b": page("B")}
    marked = validated("A", **mark) if "x_robots_tag" in mark else page("A", **mark)
    seen = []
    for site.routes["/a"] in (validated("A"), marked, validated("A")):
        await kept.run()
        seen.append("/a" in kept.pages())
    assert seen == [True, False, True]


async def test_notices_and_logins_that_are_marked_noindex_lose_no_page(kept, site, fails):
    links = layout("abc", 4)
    site.routes = routes_of(links)
    await kept.run()
    before, login = kept.pages(), page("Sign in", head=NOINDEX, body=LONG)
    for trouble in ({"/": login}, {"/a/": login}, {"/a/": redirect("/login"), "/login": login}):
        site.routes = routes_of(links) | trouble
        await kept.run()
        assert kept.pages() == before
    site.routes = dict.fromkeys(links, login) | {"/": routes_of(links)["/"]}
    with fails("WEB_SITE_CHANGED"):
        await kept.run()


async def test_a_page_keeps_its_address_when_its_twin_is_met_first(kept, site):
    site.routes = {"/": page("Home", "a/", "a/index.html"), "*": page("A")}
    await kept.run()
    stored = kept.pages().keys()
    for links in (["a/index.html"], ["a/"]):
        site.routes["/"] = page("Home", *links)
        await kept.run()
        assert kept.pages().keys() == stored


async def test_a_site_is_refreshed_as_it_was_set_up(crawler, site, index_file, fails):
    site.routes, index = routes_of(LINKS), SiteIndex(index_file)
    await crawler().index(site.url)
    with fails("WEB_SITE_CHANGED", "6 matched by --exclude", "Mend them"):
        await crawler().index(site.url, exclude=["/?/"])
    report = await crawler().index(site.url, name="Mill", exclude=["/b/"])
    assert changes(report, site) == {"removed": ["/b/", "/b/0", "/b/1"]}
    with fails("WEB_SITE_CHANGED", "not matched by --include"):
        await crawler().index(site.url, include=["/typo/*"])
    site.heard.clear()
    await crawler().index(site.url)
    await crawler().refresh(index.find("mill"))
    assert (index.find("Mill").pages, "/b/" in requested(site)) == (4, False)
    assert (await crawler().index(site.url, exclude=[""])).read == len(LINKS)


async def test_a_name_is_one_sites_and_can_be_typed(crawler, site, index_file, fails):
    site.routes = routes_of(LINKS)
    await crawler().index(f"{site.url}/a/", name="mill")
    for name, cause in (("MILL", "already has"), ("the mill", "letters")):
        with fails("WEB_INVALID_ARGUMENTS", cause):
            await crawler().index(f"{site.url}/b/", name=name)
    assert (SiteIndex(index_file).remove("mill"), SiteIndex(index_file).sites()) == (3, [])


async def test_a_mirror_touches_only_its_own_files_that_have_changed(crawler, site, tmp_path):
    out, links = tmp_path / "out", layout("ab", 9) | {"/c/": []}
    site.routes = routes_of(links | {"/": [*links["/"], "/c/"]})
    await crawler().save(site.url, out)
    save_page(WebPage(url="https://other.example/z", status_code=200, markdown="Z"), out)
    (out / "copy.md").write_bytes((out / "c/index.md").read_bytes())
    (out / "a/1.md").write_text((out / "a/1.md").read_text() + "My note")
    (out / "a/2.md").unlink()
    before = {file: file.stat().st_ino for file in out.rglob("*")}

    site.routes |= dict.fromkeys(["/c/", "/a/1"], reply("", 404)) | {"/b/0": saying(LONG)}
    report = await crawler().save(site.url, out)
    after = {file: file.stat().st_ino for file in out.rglob("*")}
    touched = {file.relative_to(out).as_posix() for file, _ in before.items() ^ after.items()}
    assert touched == {"a/2.md", "b/0.md", "c", "c/index.md"}
    assert report.notes == [f"{site.url}/a/1 is gone, but its file was edited, and stays."]


async def test_a_mirror_keeps_a_copy_of_each_edit_that_it_overwrites(crawler, site, tmp_path):
    site.routes, file = routes_of(layout("ab", 9)), tmp_path / "out/a/1.md"
    await crawler().save(site.url, tmp_path / "out")
    as_written = file.read_text()
    for edit in ("My note", "Another note"):
        file.write_text(as_written + edit)
        [note] = (await crawler().save(site.url, tmp_path / "out")).notes
        assert (file.read_text(), f"{file}." in note) == (as_written, True)
    site.routes["/a/1"] = saying(LONG)
    assert (await crawler().save(site.url, tmp_path / "out")).notes == []
    copies = {copy.read_text() for copy in tmp_path.rglob("*~")}
    assert copies == {f"{as_written}My note", f"{as_written}Another note"}


async def test_a_mirror_knows_its_edits_with_no_memory_of_the_folder(crawler, site, tmp_path):
    site.routes = routes_of(layout("ab", 9))
    await crawler().save(site.url, tmp_path / "first")
    out = (tmp_path / "first").rename(tmp_path / "moved")
    for name in ("a/1.md", "a/2.md"):
        (out / name).write_bytes((out / name).read_bytes().replace(b'title: "', b'title: "My ', 1))
    site.routes |= dict.fromkeys(["/a/1", "/b/1"], reply("", 404))
    report = await crawler().save(site.url, out)
    assert changes(report, site) == {"changed": ["/a/2"], "removed": ["/b/1"]}
    mine = [file.name[:4] for file in out.rglob("?.md*") if b'"My ' in file.read_bytes()]
    assert (sorted(mine), len(list(out.rglob("*~")))) == (["1.md", "2.md"], 1)


async def test_a_file_as_windows_saves_it_is_the_same_file(crawler, site, tmp_path):
    site.routes, out = routes_of(layout("ab", 9)), tmp_path / "out"
    await crawler().save(site.url, out)
    files = set(out.rglob("*.md"))
    for file in files:
        file.write_text(file.read_text("utf-8").rstrip(), "utf-8-sig", newline="\r\n")
    site.routes |= {"/a/1": reply("", 404), "/b/1": saying(LONG)}
    report = await crawler().save(site.url, out)
    assert changes(report, site) == {"changed": ["/b/1"], "removed": ["/a/1"]}
    assert (set(out.rglob("*.md*")), report.notes) == (files - {out / "a/1.md"}, [])


async def test_a_file_keeps_its_name_when_a_shorter_one_becomes_free(crawler, site, tmp_path):
    site.routes = {"/": page("Home", "a", "A", "b"), "/a": page("Small"), "*": page("Other")}
    await crawler(concurrency=1).save(site.url, tmp_path / "out")
    site.routes["/a"] = reply("", 404)
    await crawler().save(site.url, tmp_path / "out")
    assert changes(await crawler().save(site.url, tmp_path / "out"), site) == {}


async def test_a_chunks_id_outlives_edits_elsewhere(crawler, site):
    async def chunks(title, *sections):
        body = "".join(
            f"<h{level}>{name}</h{level}>{words and f'<p>{prose(words)}</p>'}"
            for level, name, words in sections
        )
        site.routes = {"/": page(title, body=body)}
        [read] = [each async for each in crawler().crawl(site.url)]
        return {chunk.headings[1:]: chunk for chunk in chunks_of(read)}

    weir = [(2, "Weir", ""), (3, "Care", "a")]
    old = await chunks("Mill", *weir, (2, "Wheel", "b"))
    new = await chunks("The mill", (2, "Gate", "c"), (3, "Care", "d"), *weir, (2, "Wheel", "e"))
    assert list(old) == [("Weir", "Care"), ("Wheel",)]
    assert [(new[key].id == c.id, new[key].digest == c.digest) for key, c in old.items()] == [
        (True, True), (True, False),
    ]  # fmt: skip
    assert len({chunk.id for chunk in new.values()}) == 4
    assert old["Wheel",].text == f"## Wheel\n\n{prose('b')}"
