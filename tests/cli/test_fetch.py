import json
import os
import subprocess

import pytest

from tests.support.command import WEBSEAM, webseam
from tests.support.servers import after, in_turn, reply
from webseam.cli._markdown import render

pytestmark = pytest.mark.usefixtures("shared_workers")

LONG = "# Log\n\n" + "".join(f"## Day {n}\n\n{'[Calm](/c) sea. ' * 99}\n\n" for n in range(30))
RECORD_IMPORTS = """
import os, sys
program = next(word for word in sys.orig_argv[1:] if not word.startswith("-"))
log = open(f"{os.path.dirname(__file__)}/{os.path.basename(program)}.log", "w", buffering=1)
def record(event, details):
    if event in ("import", "subprocess.Popen"):
        print(details[0] if event == "import" else event, file=log)
sys.addaudithook(record)
"""


def test_several_urls_come_in_their_order_and_a_failure_costs_one(site, command):
    urls = [site.add("/1", after(0.3, reply("<p>One."))), "ftp://a/", site.add("/2", reply("Two."))]
    done = command("fetch", *urls, "--allow-private", "--json")
    first, failure, last = map(json.loads, done.stdout.splitlines())
    assert (first["content"].strip(), last["content"].strip()) == ("One.", "Two.")
    assert (failure["url"], failure["error"]["code"]) == (urls[1], "WEB_INVALID_URL")
    assert (done.returncode, done.stderr[:25]) == (1, "ftp://a/: WEB_INVALID_URL")


def test_all_gives_every_part_and_outline_every_heading(site, command):
    url = site.add("/", reply(LONG, type="text/markdown"))
    whole = command("fetch", url, "--allow-private", "--all", "--no-links").stdout
    assert whole == f"Fetched <{url}> (HTTP 200)\n\n{LONG.replace('[Calm](/c)', 'Calm')[:-1]}"
    lines = command("fetch", url, "--allow-private", "--outline").stdout.splitlines()
    assert len(lines) == 32
    assert lines[-1].split() == [str(LONG.index("## Day 29")), "Day", "29"]


def test_an_outline_tells_why_it_is_empty(site, command):
    done = command("fetch", site.add("/", reply("Wait", 429)), "--allow-private", "--outline")
    assert "(HTTP 429)" in done.stdout
    assert "rate limiting" in done.stderr


def test_search_passes_its_filters_and_reads_the_top_page(site, command):
    hit = {"url": site.add("/page", reply("<p>A mooring costs 14 crowns."))}
    site.add("/search", reply({"results": [hit, {"url": "x:", "published_date": "2001-01-01"}]}))
    flags = ("--after", "2026-01-15", "--read", 1, "--allow-private")
    environ = {"WEBSEAM_TAVILY_BASE_URL": site.url, "WEBSEAM_TOOLS_FETCH": "false"}
    done = command("search", "mooring", *flags, **environ)
    assert "   │ A mooring costs 14 crowns.\n\n1 result" in done.stdout


@pytest.mark.valkey
@pytest.mark.parametrize("verb", ["fetch", "search"])
def test_fresh_passes_the_shared_caches_by(verb, site, valkey_server, monkeypatch, command):
    url = site.add("/", in_turn(reply("<p>The build is running."), reply("<p>The build failed.")))
    site.add("/search", reply({"results": [{"url": url}]}))
    monkeypatch.setenv("WEBSEAM_TAVILY_BASE_URL", site.url)
    monkeypatch.setenv("WEBSEAM_STORE_URL", valkey_server.url)
    monkeypatch.setenv("WEBSEAM_TOOLS_SEARCH_CACHE_SECONDS", "600")
    args = (verb, url) if verb == "fetch" else (verb, "build", "--read", 1)
    command(*args, "--allow-private")
    requests = len(site.heard)
    assert "is running" in command(*args, "--allow-private").stdout
    assert "build failed" in command(*args, "--allow-private", "--fresh").stdout
    assert len(site.heard) == 2 * requests


@pytest.mark.parametrize("cache", ["cache", "a file/cache"])
def test_an_offset_from_an_earlier_run_tells_that_the_page_changed(cache, site, tmp_path):
    (tmp_path / "a file").touch()  # Not even root can make a folder in it.
    folders = {"XDG_CACHE_HOME": str(tmp_path / cache), "TMPDIR": str(tmp_path)}
    pages = (reply(text, type="text/markdown") for text in (LONG, f"News.\n\n{LONG}"))
    fetch = ("fetch", site.add("/", in_turn(*pages)), "--allow-private")
    offset = json.loads(webseam(*fetch, "--json", **folders).stdout)["next_offset"]
    assert "has changed" in webseam(*fetch, "--offset", offset, **folders).stdout
    [record] = tmp_path.rglob("offsets-*.json")
    assert (record.stat().st_mode & 0o777, record.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_offsets_are_not_written_through_a_link_in_the_temporary_folder(site, tmp_path):
    (tmp_path / "a file").touch()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (tmp_path / f"webseam-offsets-{os.geteuid()}").symlink_to(elsewhere)
    folders = {"XDG_CACHE_HOME": str(tmp_path / "a file"), "TMPDIR": str(tmp_path)}
    url = site.add("/", reply(LONG, type="text/markdown"))
    assert "offset=" in webseam("fetch", url, "--allow-private", **folders).stdout
    assert not any(elsewhere.iterdir())


def test_the_converter_starts_before_the_command_loads_and_both_load_little(site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(RECORD_IMPORTS)
    url = site.add("/", reply("<p>The tide turns twice a day." * 2000))
    done = webseam("fetch", url, "--allow-private", PYTHONPATH=str(tmp_path))
    assert "offset=" in done.stdout
    command, converter = (
        (tmp_path / name).read_text().split() for name in ("webseam.log", "_worker.py.log")
    )
    assert command.index("subprocess.Popen") < command.index("attrs")
    assert not {"rich", "click", "numpy", "webseam.site"} & set(command)
    assert not {"httpx", "cattrs", "webseam.web"} & set(converter)


def test_a_terminal_gets_rendered_markdown_and_no_escape_from_the_page(site):
    page = "# Tides\n\nA **spring** tide <b>&#x202e;&#27;]0;</b>, by [the Moon](https://a.org/m)."
    command = [
        WEBSEAM,
        "fetch",
        site.add("/", reply(page, type="text/markdown")),
        "--allow-private",
    ]
    ours, theirs = os.openpty()
    subprocess.run(command, stdout=theirs, env={**os.environ, "TERM": "xterm", "NO_COLOR": ""})
    screen = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert "\x1b[1mspring\x1b[0m" in screen
    assert all(shown in screen for shown in ("<b>", "https://a.org/m"))
    assert not any(hidden in screen for hidden in ("**", "\u202e", "\x1b]"))


SHOWN_ONCE = {
    "a bare address": ("Fetched <https://a.org/z>", 1),
    "an image's address": ("![A boat](https://a.org/z.png)", 1),
    "a word wider than its column": (f"| a | b |\n| - | - |\n| {'z' * 150} | c |", 150),
    "deep lists": ("".join(f"{'  ' * depth}- z\n" for depth in range(14)) + "\nz", 15),
}


@pytest.mark.parametrize(("page", "count"), SHOWN_ONCE.values(), ids=list(SHOWN_ONCE))
def test_rendering_neither_drops_nor_repeats(page, count, capsys):
    render(page)
    assert capsys.readouterr().out.count("z") == count
