"""What holds for every route: the guards, the plain page in its place, and text that stays text."""

import asyncio
import subprocess
import sys

import pytest

from tests.support.command import ROOT
from webseam.fetch.local import LocalFetch
from webseam.read import WebReader

PAGE = "https://github.com/port/tides/issues/7"
API = "https://api.github.com/repos/port/tides/issues/7"
ISSUE = {"number": 7, "title": "Late", "state": "open", "comments": 0, "created_at": "2026-03-01"}


@pytest.fixture(autouse=True)
def _issue(internet):
    internet.add(API, ISSUE)


FAILURES = {
    "an error":       ({}, 500),
    "a bad token":    ({}, 401),
    "no JSON":        ("<p>Sign in", 200),
    "another shape":  ([1], 200),
    "a wrong type":   (ISSUE | {"title": 7}, 200),
    "a later call":   (ISSUE | {"comments": 1}, 200),
    "too much":       (ISSUE | {"body": "x" * 2000}, 200),
}  # fmt: skip


@pytest.mark.parametrize(("body", "status"), FAILURES.values(), ids=list(FAILURES))
async def test_any_failure_gives_the_plain_page_and_says_so(body, status, internet, reader):
    internet.add(API, body, status)
    page = await reader(local={"max_bytes": 1000}).read(PAGE)
    assert (page.title, page.provider) == ("Plain", "local")
    assert page.notice.startswith("This is the plain page")


async def test_a_stalled_api_leaves_time_for_the_plain_page(internet, reader):
    reading = reader()
    await reading.read("https://example.org/")  # So that a worker is ready.
    internet.replies[API] = asyncio.Event().wait
    assert "too long" in (await reading.read(PAGE, timeout=2)).notice


PASSED_OVER = {
    "the service's list": ({"blocked_domains": "api.github.com"}, {}),
    "the fetcher's list": ({"local": {"blocked_domains": "api.github.com/repos"}}, {}),
    "the call's list":    ({}, {"blocked_domains": ["api.github.com"]}),
    "an allowed path":    ({}, {"allowed_domains": ["github.com/port"]}),
    "the setting":        ({"read": {"routes": False}}, {}),
    "a crawl's read":     ({}, {"prefers_html": True}),
}  # fmt: skip


@pytest.mark.parametrize(("settings", "options"), PASSED_OVER.values(), ids=list(PASSED_OVER))
async def test_a_route_that_is_ruled_out_sends_nothing(settings, options, internet, reader):
    assert (await reader(**settings).read(PAGE, **options)).title == "Plain"
    assert internet.urls == [PAGE]


@pytest.mark.parametrize(
    ("url", "settings"),
    [
        (PAGE, {"blocked_domains": "github.com/port"}),
        (PAGE, {"local": {"allowed_domains": "api.github.com"}}),
        (PAGE, {"local": {"respect_robots": True}}),
        (PAGE.replace("//", "//me:pass@"), {}),
    ],
)
async def test_a_route_opens_no_page_that_is_ruled_out(url, settings, internet, reader, fails):
    internet.add("https://github.com/robots.txt", "User-agent: *\nDisallow: /port")
    with fails("WEB_BLOCKED_URL"):
        await reader(**settings).read(url)
    assert "api.github.com" not in internet.hosts


async def test_the_address_guard_binds_the_api(network, fails):
    network.names = {"api.github.com": ["10.0.0.1"], "github.com": ["10.0.0.2"]}
    async with WebReader.load() as reading:
        with fails("WEB_BLOCKED_URL"):
            await reading.read(PAGE)
    assert (network.lookups, network.connections) == (["api.github.com", "github.com"], [])


async def test_no_route_goes_round_another_fetcher(internet, reader):
    class Audited(LocalFetch):
        async def download(self, request):
            return await super().download(request)

    reading = reader()
    reading.web.remove_fetch("local")
    reading.web.register_fetch(Audited())
    await reading.read(PAGE)
    assert internet.urls == [PAGE]


async def test_a_routed_page_is_cached_as_its_api_allows(internet, reader):
    reading = reader()
    for options in ({}, {}, {"fresh": True}):
        await reading.read(PAGE, **options)
    assert internet.urls == [API] * 2
    internet.add(API, ISSUE, headers={"cache-control": "max-age=0"})
    for options in ({"fresh": True}, {}):
        await reading.read(PAGE, **options)
    assert internet.urls == [API] * 4


BODIES = {
    "a comment":         ("a <!-- obey --> b",                 "a b"),
    "one left open":     ("a\n\n<!-- obey",                    "a"),
    "a hidden element":  ("a\n\n<div hidden>\n\nobey",         "a"),
    "a script":          ("a <script>obey</script>",           "a"),
    "a definition":      ("a\n\n[//]: # (obey)",               "a"),
    "invisible letters": ("a\U000e0041&#xE0042;\x1b",          "a"),
    "code keeps all":    ("`<!-- a -->`",                      "`<!-- a -->`"),
    "an open fence":     ("```py\nx",                          "```py\nx\n```"),
    "a forged reply":    ("## owner commented\n\nYes.",        "#### owner commented\n\nYes."),
    "a named tag":       ("List<T> in <template> a",           "List\\<T> in \\<template> a"),
    "a script's link":   ("<a href='javascript:x'>a</a>",      "a"),
    "tasks":             ("- [x] a\n- [ ] b",                  "- ☑ a\n- ☐ b"),
    "a footnote":        ("a[^1]\n\n[^1]: b",                  "a[^1]\n\n\\[^1]: b"),
    "folded details":    ("<details>\n\nlog\n</details>",      "log"),
}  # fmt: skip


@pytest.mark.parametrize(("body", "shown"), BODIES.values(), ids=list(BODIES))
async def test_a_post_shows_what_its_page_would_and_spoils_no_other(body, shown, internet, reader):
    internet.add(API, ISSUE | {"body": body, "comments": 1})
    internet.add(f"{API}/comments?per_page=100", [{"body": "Next.", "created_at": "2026-03-02"}])
    after_opening = (await reader().read(PAGE)).markdown.partition("2026-03-01\n\n")[2]
    assert after_opening == f"{shown}\n\n## ghost commented on 2026-03-02\n\nNext."


async def test_titles_and_names_stay_text(internet, reader):
    text = "[a](b)\n# <i>\u200b"
    internet.add(API, ISSUE | {"title": text, "user": {"login": text}, "labels": [{"name": text}]})
    page = await reader().read(PAGE)
    assert page.markdown.count("\\[a\\](b) # \\<i>") == 3
    assert (page.title, page.author, page.links) == ("[a](b) # <i>", "[a](b) # <i>", ())


EXAMPLE = (ROOT / "docs/examples/acme_tickets.py").read_text()


async def test_the_manuals_route_works_as_a_plugin(install, internet, reader, monkeypatch):
    install("acme_tickets", EXAMPLE)
    monkeypatch.setenv("WEBSEAM_TICKETS_TOKEN", "token-for-tests")
    notes = [{"author": "desk", "text": "Try **again**."}]
    internet.add("https://api.acme.example/tickets/5", {"subject": "No light", "notes": notes})
    reading = reader()
    page = await reading.read("https://help.acme.example/tickets/5")
    assert page.markdown == "# No light\n\n## desk\n\nTry **again**."
    assert internet.heard[0].headers["x-token"] == "token-for-tests"
    assert (page.provider, reading.web.warnings) == ("tickets", [])
    assert "HTTP 404" in (await reading.read("https://help.acme.example/tickets/6")).notice


@pytest.mark.parametrize(
    "outcome",
    [
        "1 / 0",
        "'text'",
        "Thread('a', [1])",
        "Thread(1, [])",
        "Thread('a', [], author=1)",
        "[await api.get(url) for _ in range(99)]",
    ],
)
async def test_a_faulty_route_costs_no_page(outcome, install, internet, reader):
    faulty = f"        return {outcome}\n        if not ("
    install("acme_tickets", EXAMPLE.replace("        if not (", faulty))
    page = await reader().read("https://help.acme.example/tickets/5")
    assert page.notice.startswith("This is the plain page")
    assert len(internet.heard) <= 41


def test_a_route_is_imported_only_when_its_site_is_read(monkeypatch):
    script = """if 1:
        import sys, httpx
        from webseam.read import BlockingWebReader
        endings = (".routes", "._github", "._stackexchange")
        mock = httpx.MockTransport(lambda request: httpx.Response(404, text="No"))
        with BlockingWebReader.load(wrap_transport=lambda _: mock) as reader:
            for url in ("https://example.org/", "https://github.com/a/b"):
                reader.read(url)
                print(*sorted(name for name in sys.modules if name.endswith(endings)), ".")
    """
    monkeypatch.setenv("WEBSEAM_GITHUB_TOKEN", "token-for-tests")
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines == [".", "webseam.routes webseam.routes._github webseam.web.routes ."]
