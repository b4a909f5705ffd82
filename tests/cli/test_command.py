import json
import os
import re
import signal
import subprocess
import sys

import pytest

from tests.support.command import ROOT, WEBSEAM, webseam
from tests.support.servers import NOWHERE, after, drip, reply
from webseam.cli._arguments import parser

pytestmark = pytest.mark.usefixtures("shared_workers")

ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\r\u202e"
HITS = [
    {"url": "https://a.org/1", "title": f"Tides{ESCAPES}", "content": "The Moon pulls."},
    {"url": "https://b.org/2"},
]
PAGE = "<title>Tides</title><p>Café, and <a href='/next'>more</a> about the tides."


@pytest.fixture
def vendor(site, monkeypatch):
    site.add("/search", reply({"results": HITS}))
    monkeypatch.setenv("WEBSEAM_TAVILY_BASE_URL", site.url)
    return site


def has_controls(text):
    return bool(re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", text))


def test_a_new_user_searches_with_no_account(vendor):
    done = webseam("search", "how", "tides work")
    assert (done.returncode, done.stderr) == (0, "")
    assert "   https://a.org/1\n   The Moon pulls.\n\n2. b.org\n" in done.stdout
    assert not has_controls(done.stdout)
    assert vendor.heard[0].json["query"] == "how tides work"


def test_search_as_json(vendor, command):
    done = command("search", "tides", "--json", "--max-results", 1, "--provider", "Tavily-Keyless")
    data = json.loads(done.stdout)
    assert (data["content"], data["truncated"], data["provider"]) == (None, True, "tavily-keyless")
    assert list(data["sources"][0]) == ["url", "title", "snippet", "published_at"]


def test_fetch_reads_a_page_and_a_404_is_a_result(site):
    url = site.add("/", reply(PAGE, 404))
    done = webseam("fetch", url, "--allow-private", LC_ALL="C", PYTHONIOENCODING="ascii")
    assert done.returncode == 0
    assert done.stdout.startswith(f"Fetched <{url}> (HTTP 404)\n")
    assert f"Café, and [more]({site.url}/next)" in done.stdout


def test_fetch_mirrors_the_tool_and_lets_no_control_character_through(site, command):
    body = f"one{ESCAPES}.\n\ntwo."
    fetch = ("fetch", site.add("/", reply(body, type="text/plain")), "--allow-private")
    plain, as_json = command(*fetch, "--find", "one"), command(*fetch, "--json", "--offset", 1)
    assert not has_controls(plain.stdout + as_json.stdout)
    assert "two" not in plain.stdout
    data = json.loads(as_json.stdout)
    assert (data["content"], data["status_code"], data["next_offset"]) == (
        "ne]0;owned31m\r.\n\ntwo.",
        200,
        None,
    )


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        ("example.org/a?b=http://c", "https://example.org/a?b=http://c"),
        (" <HTTP://Example.org>\n", "HTTP://Example.org"),
        ("www.example.org:8443", "https://www.example.org:8443"),
        ("localhost:8000/a", "http://localhost:8000/a"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000"),
        ("example.org/Breakin'", "https://example.org/Breakin'"),
        ("mailto:a@example.org", "mailto:a@example.org"),
    ],
)
def test_a_url_may_be_pasted_as_into_an_address_bar(pasted, url):
    assert parser().parse_args(["fetch", pasted]).urls == [url]


SAVED = {
    "UTF-8": PAGE.encode(),
    "byte order mark and CRLF": PAGE.replace(" ", "\r\n").encode("utf-8-sig"),
    "UTF-16": PAGE.encode("utf-16"),
    "Windows-1252": f"<meta charset=latin1>{PAGE}".encode("cp1252"),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=list(SAVED))
def test_extract_reads_a_page_however_it_was_saved(data, tmp_path, command):
    (file := tmp_path / "Saved Page.HTM").write_bytes(data)
    done = command("extract", file, "--url", "example.org/a")
    assert done.stdout == "# Tides\n\nCafé, and [more](https://example.org/next) about the tides.\n"


def test_extract_reads_a_pdf_from_standard_input():
    pdf = (ROOT / "tests/extract/pages/pdf-two-pages/page").read_bytes()
    data = json.loads(webseam("extract", "-", "--json", input=pdf).stdout)
    assert data["page_count"] == 2
    assert "The hall seats 140 people" in data["text"]


FAILURES = [
    (["fetch", f"http://{NOWHERE}/"], {}, 1, "WEB_BLOCKED_URL: "),
    (["fetch", "file:///etc/passwd"], {}, 1, "WEB_INVALID_URL: "),
    (["search", "q", "--provider", "exa"], {}, 1, "WEB_PROVIDER_CONF"),
    (["extract", sys.executable], {}, 1, "WEB_"),
    (["search", "q"], {"WEBSEAM_EXA_BASE_URL": "x"}, 2, "WEB_PROVIDER_UNAV"),
    (["fetch", NOWHERE], {"WEBSEAM_LOCAL_TIMEOUT": "x"}, 2, "WEB_PROVIDER_UNAV"),
    (["--config", "absent.toml", "providers"], {}, 2, "WEB_INVALID_SETT"),
    (["providers", "--config", "absent.toml"], {}, 2, "WEB_INVALID_SETT"),
    (["extract", "absent.html"], {}, 2, "WEB_INVALID_ARGU"),
    (["search", " "], {}, 2, "WEB_INVALID_ARGU"),
    (["search", "q", "--max-results", "0"], {}, 2, "usage: "),
    ([], {}, 2, "usage: "),
]


@pytest.mark.parametrize(("args", "environ", "status", "start"), FAILURES)
def test_errors_go_to_stderr_with_their_status(args, environ, status, start, command):
    done = command(*args, **environ)
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.startswith(start)


def test_providers_reports_what_is_broken_and_shows_no_key(install, vendor, command):
    install("cracked", "raise ImportError('no libfoo')")
    environ = {"EXA_API_KEY": "sk-secret", "WEBSEAM_BRAVE_BASE_URL": "nowhere"}
    plain, as_json = command("providers", **environ), command("providers", "--json", **environ)
    listed = json.loads(as_json.stdout)["providers"]
    rows = {row["id"]: row for row in listed if row["kind"] == "search"}
    assert (plain.returncode, rows["exa"]["chosen"], rows["brave"]["failed"]) == (0, True, True)
    for phrase in ("no libfoo", "WEBSEAM_BRAVE_BASE_URL", "PERPLEXITY_API_KEY", "go to Tavily"):
        assert phrase in plain.stdout
    assert "secret" not in plain.stdout + as_json.stdout
    assert not vendor.heard


@pytest.mark.parametrize("args", [("--verbose", "search"), ("search", "--verbose")])
def test_verbose_logs_the_query_and_the_request_as_text_with_no_key(args, vendor):
    done = webseam(*args, f"tides\nWARNING forged{ESCAPES}", TAVILY_API_KEY="tvly-secret")
    request, query = done.stderr.splitlines()
    assert all(word in request for word in ("INFO", "POST", f"{vendor.url}/search", "200"))
    assert all(word in query for word in ("INFO", "tides", "provider=tavily"))
    assert "secret" not in done.stderr
    assert not has_controls(done.stderr)


def test_a_slip_in_the_settings_is_told_before_the_query_leaves(vendor, monkeypatch):
    monkeypatch.setenv("WEBSEAM_ALLOWED_DOMAIN", "a.org")
    vendor.add("/search", drip())
    with start("search", "tides") as process:
        assert b"Did you mean WEBSEAM_ALLOWED_DOMAINS?" in process.stderr.readline()
        assert process.poll() is None
        process.kill()


def test_help_and_version_import_no_http_stack():
    for flag, said in (("--help", "providers"), ("--version", "webseam 0.")):
        done = webseam(flag, PYTHONPROFILEIMPORTTIME="1")
        assert said in done.stdout
        assert not re.search(r"\b(httpx|httpcore|asyncio|ssl|selectolax)\b", done.stderr)


def start(*args, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.Popen([WEBSEAM, *args], start_new_session=True, **streams)


def test_ctrl_c_is_quiet(site):
    with start("fetch", site.add("/", route := drip()), "--allow-private") as process:
        assert route.started.wait(30)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(), process.returncode) == ((b"", b""), 130)


def test_a_stalled_resolver_does_not_keep_the_command_alive():
    script = (
        "import socket, threading, webseam.cli\n"
        "socket.getaddrinfo = lambda *_: threading.Event().wait()\n"
        "webseam.cli.main(['fetch', 'site.test'])"
    )
    done = webseam("-c", script, program=sys.executable, WEBSEAM_LOCAL_TIMEOUT="0.1")
    assert done.stderr.startswith("WEB_FETCH_TIMEOUT")


def test_closed_streams_are_quiet():
    assert webseam("-c", f"{WEBSEAM} extract - <&- >&- 2>&-", program="sh").returncode == 0


def test_a_closed_pipe_is_quiet(vendor):
    with start("search", "tides") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_a_sign_of_life_and_style(vendor, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    vendor.add("/search", after(0.6, reply({"results": HITS})))
    ours, theirs = os.openpty()
    with start("search", "tides", stdout=theirs, stderr=theirs) as process:
        process.wait()
    screen = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "Searching…" in screen
    assert "\x1b[1mTides" in screen
    assert "\x1b]" not in screen
