"""The commands `map`, `crawl` and `index`, as a user types them."""

import json
import signal
import subprocess

import pytest

from tests.site.pages import page, requested
from tests.site.savings import converts_in_process  # noqa: F401
from tests.support.command import WEBSEAM
from tests.support.servers import drip
from webseam.read import WebPage


@pytest.fixture(autouse=True)
def mill(site, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBSEAM_SITE_PATH", str(tmp_path / "sites.db"))
    monkeypatch.setenv("WEBSEAM_TOOLS_WORKERS", "1")
    site.routes = {"/": page("Home", "wheel"), "/wheel": page("Wheel", "weir", "map.png")}


def test_map_prints_addresses_and_ends_with_a_count(command, site):
    done = command("map", site.url, "--allow-private")
    assert (done.returncode, done.stdout) == (0, f"{site.url}/\n{site.url}/wheel\n")
    assert done.stderr.splitlines() == [
        "2 pages read, 1 skipped, 1 failed.",
        f"  1 skipped, not a page or document: {site.url}/map.png",
        f"  1 failed, HTTP 404: {site.url}/weir",
    ]


def test_crawl_prints_a_page_a_line(command, site):
    done = command("crawl", site.url, "--allow-private", "--max-pages", 1)
    assert [WebPage.from_json(line).title for line in done.stdout.splitlines()] == ["Home"]
    assert "Stopped early" in done.stderr


def stopped_at_the_weir(site, sent, *args):
    site.routes["/weir"] = stuck = drip()
    typed = [WEBSEAM, *args, site.url, "--allow-private"]
    with subprocess.Popen(typed, stderr=subprocess.PIPE, text=True) as process:
        stuck.started.wait(60)
        process.send_signal(sent)
        return process.wait(), process.stderr.read()


def test_ctrl_c_keeps_the_files_that_are_done(site, tmp_path):
    status, said = stopped_at_the_weir(site, signal.SIGINT, "crawl", "--out", tmp_path / "out")
    assert (status, said.startswith("2 pages read"), "Traceback" in said) == (130, True, False)
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["index.md", "wheel.md"]


def test_an_index_that_is_killed_goes_on_and_is_searched_listed_and_removed(command, site):
    stopped_at_the_weir(site, signal.SIGKILL, "index")
    assert command("index", "--list").stdout == f"{site.url}/  2 pages, unfinished\n"
    site.routes["/weir"] = page("Weir")
    assert command("index", site.url, "--allow-private").returncode == 0
    assert requested(site).count("/wheel") == 1
    found = json.loads(command("search", "weir", "--provider", "site", "--json").stdout)
    assert [source["url"] for source in found["sources"]] == [f"{site.url}/weir"]
    assert command("index", "--remove", site.url).stderr == "Removed 3 pages.\n"


@pytest.mark.parametrize("verb", [["index"], ["crawl", "--out", "out"]], ids=" ".join)
def test_a_run_that_would_lose_the_site_needs_force(command, verb, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    typed = [*verb, site.url, "--allow-private"]
    command(*typed)
    site.routes = dict.fromkeys(site.routes, page("Back soon", "wheel"))
    refused = command(*typed)
    assert (refused.returncode, "add --force" in refused.stderr) == (1, True)
    assert command(*typed, "--force").returncode == 0


def test_crawl_prints_a_section_a_line(command, site):
    done = command("crawl", site.url, "--allow-private", "--chunks", "--exclude", "wheel")
    [chunk] = map(json.loads, done.stdout.splitlines())
    assert (list(chunk), chunk["headings"]) == (
        ["id", "url", "headings", "text", "digest"],
        ["Home"],
    )


def test_one_command_refreshes_every_site_though_one_fails(command, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("gone", "notes"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text("Oil the gate.")
    for source in ("gone", "./notes", site.url):
        assert command("index", source, "--allow-private").returncode == 0
    (tmp_path / "gone").rename("moved")
    (note := tmp_path.resolve() / "notes/a.txt").write_text("Grease the gate.")
    site.routes["/weir"] = page("Weir")
    done = command("index", "--refresh", "--json")
    changes = {"added": [f"{site.url}/weir"], "changed": [note.as_uri()], "removed": []}
    assert (done.returncode, json.loads(done.stdout)) == (1, changes)
    assert done.stderr.endswith("1 of 3 not refreshed: gone.\n")


def test_code_in_a_snippet_keeps_its_lines(command, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/gears.md").write_text("# Gears\n\n```\nif dry:\n    soak(gears)\n```\n")
    command("index", tmp_path / "docs")
    found = command("search", "soak", "--provider", "site")
    assert "   if dry:\n       soak(gears)\n" in found.stdout
