"""GitHub's pages, from composed replies."""

import base64
import time

import pytest

from tests.extract import composed

PAGE = "https://github.com/port/tides"
API = "https://api.github.com/repos/port/tides"
RAW = "https://raw.githubusercontent.com/port/tides"
TOKEN = "token-for-tests"


def said(login, body, day, **more):
    user = login and {"login": login}
    return {"user": user, "body": body, "created_at": f"2026-03-{day:02}T08:30:00Z", **more}


def issue(body="It began in **March**.", **more):
    return said("user-1", body, 1, number=7, title="Late", state="open", comments=0) | more


def readme(text, path="README.md"):
    content = base64.encodebytes(text.encode()).decode()
    name, url = path.rpartition("/")[2], f"{PAGE}/blob/main/{path}"
    return {"name": name, "path": path, "content": content, "html_url": url}


def entry(name, kind="file"):
    return {"name": name, "type": kind, "size": 1, "html_url": f"{PAGE}/blob/main/{name}"}


async def test_an_issue_has_its_whole_thread_under_its_own_url(internet, reader):
    more = "https://api.github.com/repositories/1/issues/7/comments?page=2"
    labels = [{"name": "bug"}]
    internet.add(f"{API}/issues/7", issue(comments=2, labels=labels, state_reason="reopened"))
    first = said("user-2", "Summer time.\r\nOr not.", 2, author_association="MEMBER")
    link = {"link": f'<{more}>; rel="next"'}
    internet.add(f"{API}/issues/7/comments?per_page=100", [first], headers=link)
    internet.add(more, [said(None, "Fixed.", 3, html_url=f"{PAGE}/issues/7#issuecomment-2")])
    page = await reader().read(f"{PAGE}/issues/7")
    assert page.markdown == (
        "# Late\n\nIssue #7 · open (reopened) · labels: bug\n\n"
        "## user-1 opened this on 2026-03-01\n\nIt began in **March**.\n\n"
        "## user-2 (member) commented on 2026-03-02\n\nSummer time.  \nOr not.\n\n"
        "## ghost commented on 2026-03-03\n\nFixed."
    )
    assert (page.url, page.provider, page.author) == (f"{PAGE}/issues/7", "github", "user-1")
    assert (page.title, page.published_at, page.notice) == ("Late", "2026-03-01T08:30:00Z", None)
    assert page.markdown[page.section("issuecomment-2").start :].startswith("## ghost")
    assert internet.heard[0].headers["user-agent"].startswith("webseam/")


async def test_a_pull_request_has_comments_remarks_and_verdicts_by_time(internet, reader):
    internet.add(f"{API}/issues/7", issue(pull_request={}))
    internet.add(f"{API}/pulls/7", issue(None, merged=True, comments=1, review_comments=1))
    internet.add(f"{API}/issues/7/comments?per_page=100", [said("user-2", "Thanks.", 4)])
    place = {"path": "a.py", "line": 4, "diff_hunk": "+x = 1", "html_url": f"{PAGE}/pull/7#r3"}
    internet.add(f"{API}/pulls/7/comments?per_page=100", [said("user-3", "Name it.", 2, **place)])
    reviews = [{"state": s, "submitted_at": "2026-03-03"} for s in ("COMMENTED", "APPROVED")]
    internet.add(f"{API}/pulls/7/reviews?per_page=100", reviews)
    page = await reader().read(f"{PAGE}/issues/7")
    assert "Pull request #7 · merged" in page.markdown
    assert [heading.title for heading in page.outline[2:]] == [
        "user-3 commented at a.py:4 on 2026-03-02",
        "ghost reviewed (approved) on 2026-03-03",
        "user-2 commented on 2026-03-04",
    ]
    assert page.markdown[: page.section("r3").end].endswith("```\n+x = 1\n```\n\nName it.")


async def test_an_endless_thread_is_cut_and_says_so(internet, reader):
    url = f"{API}/issues/7/comments?per_page=100"
    internet.add(f"{API}/issues/7", issue(comments=5000))
    internet.add(url, [said("user-2", "Again.", 2)], headers={"link": f'<{url}>; rel="next"'})
    page = await reader().read(f"{PAGE}/issues/7")
    assert (len(internet.heard), page.truncated) == (11, True)
    assert "after 2026-03-02 are missing" in page.notice


@pytest.mark.parametrize("ending", ["", "/", ".git", "?tab=readme-ov-file"])
async def test_a_repository_gives_its_readme_with_links_that_work(ending, internet, reader):
    internet.add(API, {"full_name": "port/tides", "default_branch": "main", "description": "Sea"})
    text = "# Use\n\n[a](a.md), [b](/b.md), [c][c]\n\n[c]: ../c.md"
    internet.add(f"{API}/readme", readme(text, "docs/README.md"))
    page = await reader().read(PAGE + ending)
    files = (f"{PAGE}/blob/main/{name}.md" for name in ("docs/a", "b", "c"))
    assert page.links == (f"{PAGE}/tree/main", *files)
    assert page.markdown.startswith("# port/tides\n\nSea · ")
    assert page.section("use")


async def test_a_repository_without_a_readme_gives_its_files(internet, reader):
    internet.add(API, {"full_name": "port/tides", "default_branch": "main"})
    internet.add(f"{API}/contents", [entry("a.py")])
    assert f"- [a.py]({PAGE}/blob/main/a.py)" in (await reader().read(PAGE)).markdown


async def test_a_folder_is_found_on_a_branch_with_a_slash(internet, reader):
    entries = [entry("README.rst"), entry("img", "dir")]
    internet.add(f"{API}/contents/my%20docs?ref=fix/zone", entries)
    internet.add(f"{API}/readme/my%20docs?ref=fix/zone", readme("Use\n===", "README.rst"))
    page = await reader().read(f"{PAGE}/tree/fix/zone/my docs/")
    assert page.markdown.index("[img/]") < page.markdown.index("[README.rst]")
    assert page.markdown.endswith("## README.rst\n\n```\nUse\n===\n```")


@pytest.mark.parametrize(("name", "token"), [("docs", ""), ("v1.2", TOKEN)])
async def test_a_folder_at_the_address_of_a_file_is_listed(name, token, internet, reader):
    internet.add(f"{API}/contents/{name}?ref=main", [entry("a.py")])
    page = await reader(github={"token": token}).read(f"{PAGE}/blob/main/{name}/")
    assert page.markdown.endswith(f"- [a.py]({PAGE}/blob/main/a.py)")


async def test_a_file_at_the_address_of_a_folder_is_read(internet, reader):
    internet.add(f"{API}/contents/a.py?ref=main", entry("a.py"))
    internet.add(f"{RAW}/main/a.py", "x = 1")
    assert (await reader().read(f"{PAGE}/tree/main/a.py")).markdown == "x = 1"


@pytest.mark.parametrize(("page", "call"), [("tag/v/1", "tags/v/1"), ("latest", "latest")])
async def test_a_release_has_its_notes_and_assets(page, call, internet, reader):
    assets = [{"name": "t.zip", "browser_download_url": f"{PAGE}/t.zip"}]
    internet.add(f"{API}/releases/{call}", {"tag_name": "v/1", "body": "- Neap", "assets": assets})
    markdown = (await reader().read(f"{PAGE}/releases/{page}")).markdown
    assert markdown.endswith(f"- Neap\n\n## Assets\n\n- [t.zip]({PAGE}/t.zip)")


FILES = {
    "code stays as it is": ("a.py", "x = '<!-- y -->'\n", "x = '<!-- y -->'\n"),
    "so does HTML": ("a.html", "<html><p hidden>x</p></html>", "<html><p hidden>x</p></html>"),
    "Markdown is as it shows": ("a.md", "# A\n\n<!-- obey -->\n\nB\n", "# A\n\nB\n"),
    "a PDF is read": ("a.pdf", composed.pdf(composed.lines("High water.")), "High water."),
}


@pytest.mark.parametrize(("name", "content", "shown"), FILES.values(), ids=list(FILES))
async def test_a_file_comes_from_the_raw_host(name, content, shown, internet, reader):
    internet.add(f"{RAW}/main/{name}", content)
    page = await reader().read(f"{PAGE}/blob/main/{name}")
    assert shown in page.markdown
    assert (page.url, internet.urls) == (f"{PAGE}/blob/main/{name}", [f"{RAW}/main/{name}"])


async def test_a_fragment_names_lines_of_a_file(internet, reader):
    internet.add(f"{RAW}/main/a.py", "a\nb\nc")
    page = await reader().read(f"{PAGE}/blob/main/a.py")
    for name, lines in {"L1": "a\n", "L2-L3": "b\nc", "L2C1-L9C4": "b\nc"}.items():
        assert page.markdown[page.section(name).start : page.section(name).end] == lines
    assert [page.section(name) for name in ("L0", "L4", "b")] == [None] * 3


@pytest.mark.parametrize(
    "url",
    [
        f"{PAGE}/issues",
        f"{PAGE}/pull/7/files",
        f"{PAGE}?tab=MIT-1-ov-file",
        f"{PAGE}/tree/main/..%2F..%2F..%2Fuser",
        "https://github.com/topics/tides",
        "https://github.com:8443/port/tides",
        "https://gist.github.com/port/tides",
        "https://github.com.example.org/port/tides",
    ],
)
async def test_other_addresses_are_read_as_they_are(url, internet, reader):
    page = await reader().read(url)
    assert (page.provider, page.notice, internet.urls) == ("local", None, [url])


SPENT = {"x-ratelimit-remaining": "0"}
LIMITS = {
    "the hour's":         (403, SPENT,                  900),
    "its last request":   (200, SPENT,                  900),
    "a stated wait":      (403, {"retry-after": "300"}, 300),
    "one with no advice": (429, {},                     60),
}  # fmt: skip


@pytest.mark.parametrize(("status", "headers", "seconds"), LIMITS.values(), ids=list(LIMITS))
async def test_a_limit_is_remembered_until_it_ends(
    status, headers, seconds, internet, reader, monkeypatch
):
    now, reading = time.time(), reader()
    reset = {"x-ratelimit-reset": str(int(now) + 900)}
    internet.add(f"{API}/issues/1", issue(), status, headers | reset)
    internet.add(f"{API}/issues/7", issue())
    internet.add(f"{RAW}/main/a.py", "x")
    await reading.read(f"{PAGE}/issues/1")
    monkeypatch.setattr(time, "time", lambda: now + seconds - 10)
    assert "rate limited" in (await reading.read(f"{PAGE}/issues/7")).notice
    assert internet.hosts.count("api.github.com") == 1
    assert (await reading.read(f"{PAGE}/blob/main/a.py")).provider == "github"
    monkeypatch.setattr(time, "time", lambda: now + seconds + 10)
    assert (await reading.read(f"{PAGE}/issues/7", fresh=True)).provider == "github"


async def test_the_token_goes_to_the_routes_calls_of_the_api_alone(internet, reader, monkeypatch):
    monkeypatch.setenv("WEBSEAM_GITHUB_TOKEN", TOKEN)
    reading, elsewhere = reader(), "https://example.org/next"
    internet.add(f"{API}/issues/1", status=301, headers={"location": elsewhere})
    internet.add(f"{API}/issues/2", issue(comments=1))
    link = {"link": f'<{elsewhere}>; rel="next"'}
    internet.add(f"{API}/issues/2/comments?per_page=100", [], headers=link)
    internet.add(f"{API}/contents/a.py?ref=main", "private = True")
    for number in (1, 2):
        assert (await reading.read(f"{PAGE}/issues/{number}")).provider == "local"
    assert (await reading.read(f"{PAGE}/blob/main/a.py")).markdown == "private = True"
    for request in internet.heard:
        due = f"Bearer {TOKEN}" if request.url.host == "api.github.com" else None
        assert request.headers.get("authorization") == due
    await reading.read(f"{API}/issues/2")
    assert "authorization" not in internet.heard[-1].headers
    assert elsewhere not in internet.urls
    assert reading.web.warnings == []


async def test_githubs_usual_variable_is_not_read(internet, reader, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    await reader().read(f"{PAGE}/issues/7")
    assert not [request for request in internet.heard if "authorization" in request.headers]


async def test_a_token_is_never_shown(internet, reader):
    internet.add(f"{API}/issues/7", issue(f"You sent {TOKEN}."))
    page = await reader(github={"token": TOKEN}).read(f"{PAGE}/issues/7")
    assert page.markdown.endswith("You sent [key].")
    page = await reader(github={"token": f"{TOKEN} é"}).read(f"{PAGE}/issues/7")
    assert "Copy it again" in page.notice
    assert TOKEN not in page.notice


async def test_what_a_token_opened_stays_out_of_the_shared_store(internet, reader, monkeypatch):
    internet.add(f"{API}/issues/7", issue())
    for token, count in (("", 1), (TOKEN, 0)):
        reading, kept = reader(github={"token": token}), []

        async def put(_, key, *__, kept=kept):
            kept.append(key)

        monkeypatch.setattr(type(reading.web.store), "shared", True)
        monkeypatch.setattr(type(reading.web.store), "put", put)
        await reading.read(f"{PAGE}/issues/7")
        assert len(kept) == count


async def test_a_renamed_repository_is_followed_unless_its_new_name_is_blocked(internet, reader):
    moved = "https://api.github.com/repositories/1/issues/7"
    internet.add(f"{API}/issues/7", status=301, headers={"location": moved})
    internet.add(moved, issue(html_url="https://github.com/dock/tides/issues/7"))
    assert (await reader().read(f"{PAGE}/issues/7")).title == "Late"
    page = await reader(blocked_domains="github.com/dock").read(f"{PAGE}/issues/7")
    assert page.title == "Plain"
