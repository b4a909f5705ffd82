"""What the first release stored opens whole, and is guarded and refreshed like anything else.

That release wrote `first_release.tar.gz` from the site below, with `index` and `crawl --out`. It
then began the index's second site, and was killed. Never write these files again with later code.
"""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.site.shelves import Folder, Index
from tests.site.troubles import NOTICES, chinese, layout, prose, routes_of
from webseam.site import SiteIndex

WRITTEN_FROM = "http://127.0.0.1:48231"
LINKS = layout("ab", 2)


def write(seed):
    return chinese(seed) if seed.startswith("/b") else prose(seed)


pytestmark = pytest.mark.sqlite


@pytest.fixture
def released(site, index_file):
    """The folder of the files, with the address of this test's site in them."""
    folder = index_file.parent
    with tarfile.open(Path(__file__).with_name("first_release.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    with closing(sqlite3.connect(index_file)) as database, database:
        for column in ("sites.url", "pages.url", "visits.url", "visits.identity"):
            table, name = column.split(".")
            query = f"UPDATE {table} SET {name} = replace({name}, ?, ?)"
            database.execute(query, (WRITTEN_FROM, site.url))
    for file in folder.rglob("*.md"):
        file.write_bytes(file.read_bytes().replace(WRITTEN_FROM.encode(), site.url.encode()))
    site.routes = routes_of(LINKS, write)
    return folder


async def test_its_index_is_listed_and_searched(released, index_file, search):
    sites = SiteIndex(index_file).sites()
    assert [(each.pages, each.is_unfinished) for each in sites] == [(7, False), (2, True)]
    assert next(iter(await search("a1"))) == "/a/1"
    assert next(iter(await search(chinese("/b/0 1")[:12]))) == "/b/0"


async def test_a_long_migration_says_why_searches_wait(released, search, monkeypatch, caplog):
    monkeypatch.setattr("webseam.site._index.migration.MANY_PAGES", 1)
    await search("mill")
    await search("mill")
    assert caplog.text.count("Migrating an index of") == 1


async def test_its_killed_run_is_finished(released, crawler, site, index_file):
    await crawler().index(f"{site.url}/a/")
    sites = SiteIndex(index_file).sites()
    assert [(each.pages, each.is_unfinished) for each in sites] == [(7, False), (3, False)]


@pytest.mark.parametrize(("shelf", "name"), [(Index, "sites.db"), (Folder, "out")])
async def test_its_pages_are_guarded_and_refreshed(shelf, name, released, crawler, site, fails):
    kept = shelf(crawler(), site, released / name)
    before = kept.pages()
    await kept.run()
    assert kept.pages() == before

    site.routes = dict.fromkeys(LINKS, NOTICES["an id"])
    with fails("WEB_SITE_CHANGED"):
        await kept.run()
    assert kept.pages() == before

    site.routes = routes_of(LINKS, write, edition=2)
    await kept.run()
    assert [text != before[path] for path, text in kept.pages().items()] == [True] * 7


@pytest.mark.parametrize("has_cache", [True, False])
async def test_its_files_may_have_been_edited_so_none_goes_without_a_copy(
    has_cache, released, crawler, site, monkeypatch
):
    cache, out = released / ("cache" if has_cache else "sites.db"), released / "out"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    gone, rewritten = out / "a/1.md", out / "b/1.md"
    for file in (gone, rewritten):
        file.write_bytes(file.read_bytes() + b"My note")
    edited = {gone.read_bytes(), rewritten.read_bytes()}
    del site.routes["/a/1"]
    [note] = (await crawler().save(site.url, out)).notes
    copies = cache / "webseam/replaced" if has_cache else out
    assert note.endswith(f"Their copies are in {copies}.")
    assert {copy.read_bytes() for copy in copies.glob("*~")} == edited
    assert (gone.exists(), b"My note" in rewritten.read_bytes()) == (False, False)


async def test_its_index_is_migrated_once_if_it_cannot_be_written(
    released, index_file, search, monkeypatch
):
    monkeypatch.setattr("webseam.site._index.file._may_write", lambda file: False)
    before = index_file.read_bytes()
    assert next(iter(await search("a1"))) == "/a/1"
    monkeypatch.delattr("webseam.site._index.file.migrate")
    assert next(iter(await search("a1"))) == "/a/1"
    assert index_file.read_bytes() == before


def test_a_migration_keeps_every_word_or_if_it_is_cut_off_changes_nothing(
    released, index_file, monkeypatch
):
    def texts(query):
        with closing(sqlite3.connect(index_file)) as database:
            return {
                (site, url): body.replace("\u200b", "")
                for site, url, body in database.execute(query)
            }

    def interrupt(*_):
        raise KeyboardInterrupt

    old = "SELECT site, url, body FROM pages JOIN page_text ON page_text.rowid = id"
    before = texts(old)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("webseam.site._index.migration.entry_of", interrupt)
        SiteIndex(index_file).sites()
    assert texts(old) == before

    SiteIndex(index_file).sites()
    new = "SELECT site, url, group_concat(body, char(10)) FROM pages JOIN sections ON page = id"
    assert texts(f"{new} GROUP BY id") == before
