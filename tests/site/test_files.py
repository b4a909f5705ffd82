"""A folder of documents is indexed as a site is, and a model opens only the files in the index."""

import json
import os
import shutil

import pytest

from tests.site.troubles import prose
from webseam.read import WebPage
from webseam.site import Crawler, SiteIndex, SiteSearch, save_page
from webseam.tools import WebTools
from webseam.web import Settings, WebSearchRequest

KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{'Ab+/' * 16}\n-----END RSA PRIVATE KEY-----"

needs_posix = pytest.mark.skipif(os.name != "posix", reason="It needs links and pipes.")


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def docs(tmp_path):
    fill(
        folder := tmp_path.resolve() / "docs",
        {f"{name}.md": f"# {name}\n\n{prose(name)}" for name in "abcd"},
    )
    return folder


def names(urls, folder):
    return sorted(url.removeprefix(f"{folder.as_uri()}/") for url in urls)


async def test_every_format_is_taken_but_nothing_hidden_or_ignored(crawler, docs, search):
    taken = {
        "page.html": "<title>Weir</title><p>It holds the river back.",
        "sub/fees #1.csv": "zloty,fee\ngate,2",
        "sub/keep.log": "Kept",
        "README": "Plain text",
        "tls.md": "A key starts with `-----BEGIN PRIVATE KEY-----`.",
    }
    left = dict.fromkeys(
        [".env", ".old/a.md", "build/a.md", "a.log", "sub/draft.md", "up.tmp"], "No"
    )
    left |= {"a.zip": "No", "data": bytes(99), "empty.md": "", "a.md~": "No", "~$a.docx": "No"}
    left |= {"id": KEY, "b.pem": f"Bag Attributes\n{KEY}", "sa.json": json.dumps({"key": KEY})}
    rules = {
        ".gitignore": "\ufeffbuild/\r\n*.log\r\n!\r\n",
        "sub/.gitignore": "/draft.md\n!keep.log",
    }
    fill(docs, taken | left | rules | {"../.git/HEAD": "", "../.gitignore": "*.tmp"})
    report = await crawler().index(docs)
    assert sorted(report.changes.added) == sorted(
        (docs / name).as_uri() for name in [*taken, "a.md", "b.md", "c.md", "d.md"]
    )
    assert (report.skipped.total(), report.failed) == (len(left | rules), {})
    assert [each.title for each in (await search("zloty")).values()] == ["fees #1.csv"]


@pytest.mark.parametrize("rules", ["docs/\nkeys.yml", "*\n!*/\n!*.md"])
async def test_a_repositorys_rules_hold_but_for_the_folder_asked_for(rules, crawler, docs):
    fill(docs.parent, {".git/HEAD": "", ".gitignore": rules, "docs/keys.yml": "No"})
    report = await crawler().index(docs)
    assert (report.read, report.skipped) == (4, {"named by .gitignore": 1})


async def test_our_own_settings_and_index_are_not_read(shared_reader, docs):
    fill(docs, {"webseam.toml": '[exa]\napi_key = "secret"'})
    settings = Settings.load(docs / "webseam.toml", site={"path": str(docs / "sites.db")})
    report = await Crawler(shared_reader, settings).index(docs)
    assert (report.read, list(report.skipped)) == (4, ["webseam's own settings or index"])


@needs_posix
async def test_no_link_or_pipe_is_read(crawler, docs):
    fill(docs.parent, {"private/secret.md": "Secret"})
    (docs / "file.md").symlink_to(docs.parent / "private/secret.md")
    (docs / "folder").symlink_to(docs.parent / "private")
    os.mkfifo(docs / "pipe.md")
    report = await crawler().index(docs)
    assert (report.read, report.skipped) == (4, {"a link, or no plain file": 3})


async def test_a_refresh_converts_only_what_has_changed(crawler, docs, index_file, monkeypatch):
    await crawler().index(str(docs), exclude=["drafts"])
    fill(docs, {"a.md": "Back soon", "e.md": "New", "drafts/f.md": "No", ".gitignore": "c.md"})
    (docs / "b.md").unlink()
    found = (await crawler().refresh(SiteIndex(index_file).find("docs"))).changes
    assert [names(each, docs) for each in (found.added, found.changed, found.removed)] == [
        ["e.md"], ["a.md"], ["b.md", "c.md"],
    ]  # fmt: skip
    monkeypatch.delattr("webseam.read._workers.jobs.convert")
    assert (await crawler().index(docs)).read == 3


async def test_a_folder_that_loses_much_keeps_its_index(crawler, docs, index_file, fails):
    await crawler().index(docs)
    index = SiteIndex(index_file)
    fill(docs, dict.fromkeys(["a.md", "b.md"], ""))
    with fails("WEB_SITE_CHANGED", "--force"):
        await crawler().index(docs)
    shutil.rmtree(docs)
    with fails("WEB_INVALID_ARGUMENTS", "no folder"):
        await crawler().refresh(index.find(docs))
    docs.mkdir()
    with fails("WEB_SITE_CHANGED", "unmounted"):
        await crawler().index(docs)
    assert index.find(docs).pages == 4
    assert ((await crawler().index(docs, force=True)).removed, index.sites()) == (4, [])


SLIPS = {
    "a .gitignore":  ({".gitignore": "*.md"}, {}, "named by --exclude or .gitignore"),
    "a pattern":     ({}, {"exclude": ["*.md"]}, "Mend them"),
    "a typo":        ({}, {"include": ["*.mdd"]}, "5 not matched by --include"),
    "encryption":    (dict.fromkeys(["a.md", "b.md", "c.md"], bytes(99)), {}, "no document"),
}  # fmt: skip


@pytest.mark.parametrize(("files", "options", "cause"), SLIPS.values(), ids=list(SLIPS))
async def test_a_slip_loses_no_folder(files, options, cause, crawler, docs, index_file, fails):
    fill(docs, {"README": "Notes on the mill"})
    await crawler().index(docs)
    fill(docs, files)
    with fails("WEB_SITE_CHANGED", cause, "--force"):
        await crawler().index(docs, **options)
    kept = SiteIndex(index_file).find(docs)
    assert (kept.pages, kept.setup.exclude) == (5, ())
    assert (await crawler().index(docs, force=True, **options)).removed >= 3


async def test_files_may_all_move(crawler, docs):
    await crawler().index(docs)
    (docs / "new").mkdir()
    for file in list(docs.glob("*.md")):
        file.rename(docs / "new" / file.name)
    report = await crawler().index(docs)
    assert (len(report.changes.added), report.removed) == (4, 4)


async def test_a_folder_that_is_cut_by_a_limit_loses_only_what_it_skips(crawler, docs):
    fill(docs, {"e.md": "Secret"})
    await crawler().index(docs)
    (docs / "d.md").unlink()
    report = await crawler().index(docs, max_pages=2, exclude=["e.md"])
    assert (report.read, "2 pages" in report.stopped) == (2, True)
    assert names(report.changes.removed, docs) == ["e.md"]


@pytest.fixture
async def tools(crawler, docs, index_file):
    """Tools that offer `docs`, while the index also has `private`."""
    fill(
        docs.parent, {"private/secret.md": "Secret", "docs/.env": "Secret", "docs/x.log": "Secret"}
    )
    fill(
        docs,
        {".gitignore": "*.log", "sub/潮 汐.md": "# Tides\n\n## Neap\n\nWeak tides come twice."},
    )
    for folder in (docs, docs.parent / "private"):
        await crawler().index(folder)
    async with WebTools.load(
        site={"path": str(index_file)}, tools={"sites": ["docs"], "workers": 1}
    ) as loaded:
        yield loaded


async def test_a_model_opens_a_result_as_the_file_is_now(tools, docs):
    assert "file:" in str(tools.schemas("openai")[1])
    query = {"query": "weak tides", "site": "docs", "read": 1}
    found = await tools.call("web_search", query, blocked_domains=["e.org"])
    source = found.data["sources"][0]
    assert "come twice" in source["passages"][0]
    for words in ("Weak tides come twice.", "Edited."):
        fill(docs, {"sub/潮 汐.md": f"# Tides\n\n## Neap\n\n{words}"})
        assert words in (await tools.call("web_fetch", {"url": source["url"]})).text
    assert "Edited" in (await tools.call("web_fetch", {"url": f"file://{docs}/sub/潮 汐.md"})).text


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
async def test_a_mirrors_digest_is_neither_found_nor_read(
    encoding, newline, crawler, tools, docs, search
):
    own = 'checksum\ndigest: "0123456789abcdef"'
    for name, text in (("weir", "It holds the river back."), ("sums", own)):
        page = WebPage(url=f"https://e.org/{name}", status_code=200, markdown=f"# Mill\n\n{text}")
        file = save_page(page, docs)
        tagged = file.read_text().replace("url:", "tags: [mine]\nurl:")
        file.write_text(tagged, encoding, newline=newline)
    (docs / "mine.md").write_text('---\ndigest: "0123456789abcdef"\n---\nMy own file.')
    await crawler().index(docs)
    assert sorted(names(await search("digest"), docs)) == ["mine.md", "sums.md#mill"]
    opened = await tools.call("web_fetch", {"url": (docs / "weir.md").as_uri()})
    assert ("river back" in opened.text, "digest:" in opened.text) == (True, False)


async def test_a_model_opens_no_other_file(tools, docs, index_file):
    async def refusal(path, **options):
        result = await tools.call("web_fetch", {"url": f"{docs.as_uri()}/{path}"}, **options)
        assert "Secret" not in result.text
        return result.error and result.error.code

    fill(docs, {"later.md": "Secret", "b.md": KEY})
    others = [
        "b.md",
        ".env",
        "x.log",
        "later.md",
        "",
        "absent",
        "a.md%00",
        "../private/secret.md",
        "%2e%2e/private/secret.md",
    ]
    assert {await refusal(path) for path in others} == {"WEB_INVALID_URL"}
    assert await refusal("a.md") is None
    assert await refusal("a.md", allowed_domains=["e.org"]) == "WEB_INVALID_URL"
    SiteIndex(index_file).remove("docs")
    assert await refusal("a.md") == "WEB_INVALID_URL"


@needs_posix
async def test_a_link_that_takes_the_place_of_a_file_or_folder_is_not_followed(tools, docs):
    fill(docs.parent, {"private/潮 汐.md": "Secret"})
    (docs / "a.md").unlink()
    (docs / "a.md").symlink_to(docs.parent / "private/secret.md")
    shutil.rmtree(docs / "sub")
    (docs / "sub").symlink_to(docs.parent / "private")
    for name in ("a.md", "sub/潮 汐.md"):
        result = await tools.call("web_fetch", {"url": (docs / name).as_uri()})
        assert (result.error.code, "Secret" in result.text) == ("WEB_UNREADABLE", False)


async def test_an_index_that_is_not_offered_opens_nothing(crawler, docs, index_file):
    await crawler().index(docs)
    call = ("web_fetch", {"url": (docs / "a.md").as_uri()})
    async with WebTools.load(site={"path": str(index_file)}) as tools:
        assert (await tools.call(*call)).error.code == "WEB_INVALID_URL"
        assert not (await tools.call(*call, search_provider="site")).error
    async with WebTools.load(site={"path": str(index_file)}, search_provider="site") as tools:
        assert (await tools.call(*call, search_provider="searxng")).error.code == "WEB_INVALID_URL"


async def test_a_folder_is_described_by_its_readme_and_by_no_other_page(crawler, docs, index_file):
    async def notice():
        await crawler().index(str(docs))
        return (await SiteSearch(path=str(index_file)).search(WebSearchRequest("zebra"))).notice

    assert "It holds docs." in await notice()
    fill(docs, {"README.md": "# Mill manual"})
    assert "It holds docs (Mill manual)." in await notice()
