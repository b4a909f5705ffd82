"""The commands `map`, `crawl` and `index`, as a user types them."""

# ruff: noqa: F811

import json
import signal
import subprocess

import pytest

from tests.site.in_process import converts_in_process, webseam  # noqa: F401
from tests.site.pages import page, requested
from tests.support.command import WEBSEAM
from tests.support.servers import drip
from webseam.read import WebPage


@pytest.fixture(autouse=True)
def mill(site, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBSEAM_SITE_PATH", str(tmp_path / "sites.db"))
    monkeypatch.setenv("WEBSEAM_TOOLS_WORKERS", "1")
    site.routes = {"/": page("Home", "wheel"), "/wheel": page("Wheel", "weir", "map.png")}


def test_map_prints_addresses_and_ends_with_a_count(webseam, site):
    done = webseam("map", site.url, "--allow-private")
    assert (done.returncode, done.stdout) == (0, f"{site.url}/\n{site.url}/wheel\n")
    assert done.stderr.splitlines() == [
        "2 pages read, 1 skipped, 1 failed.",
        f"  1 skipped, not a page or document: {site.url}/map.png",
        f"  1 failed, HTTP 404: {site.url}/weir",
    ]


def test_crawl_prints_a_page_a_line(webseam, site):
    done = webseam("crawl", site.url, "--allow-private", "--max-pages", 1)
    assert [WebPage.from_json(line).title for line in done.stdout.splitlines()] == ["Home"]
    assert "Stopped early" in done.stderr


def stopped_at_the_weir(site, sent, *args):
    site.routes["/weir"] = stuck = drip()
    command = [WEBSEAM, *args, site.url, "--allow-private"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        stuck.started.wait(60)
        process.send_signal(sent)
        return process.wait(), process.stderr.read()


def test_ctrl_c_keeps_the_files_that_are_done(site, tmp_path):
    status, said = stopped_at_the_weir(site, signal.SIGINT, "crawl", "--out", tmp_path / "out")
    assert (status, said.startswith("2 pages read"), "Traceback" in said) == (130, True, False)
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["index.md", "wheel.md"]


def test_an_index_that_is_killed_goes_on_and_is_searched_listed_and_removed(webseam, site):
    stopped_at_the_weir(site, signal.SIGKILL, "index")
    assert webseam("index", "--list").stdout == f"{site.url}/  2 pages, unfinished\n"
    site.routes["/weir"] = page("Weir")
    assert webseam("index", site.url, "--allow-private").returncode == 0
    assert requested(site).count("/wheel") == 1
    found = json.loads(webseam("search", "weir", "--provider", "site", "--json").stdout)
    assert [source["url"] for source in found["sources"]] == [f"{site.url}/weir"]
    assert webseam("index", "--remove", site.url).stderr == "Removed 3 pages.\n"


@pytest.mark.parametrize("command", [["index"], ["crawl", "--out", "out"]], ids=" ".join)
def test_a_run_that_would_lose_the_site_needs_force(webseam, command, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [*command, site.url, "--allow-private"]
    webseam(*command)
    site.routes = dict.fromkeys(site.routes, page("Back soon", "wheel"))
    refused = webseam(*command)
    assert (refused.returncode, "add --force" in refused.stderr) == (1, True)
    assert webseam(*command, "--force").returncode == 0


def test_crawl_prints_a_section_a_line(webseam, site):
    done = webseam("crawl", site.url, "--allow-private", "--chunks", "--exclude", "wheel")
    [chunk] = map(json.loads, done.stdout.splitlines())
    assert (list(chunk), chunk["headings"]) == (
        ["id", "url", "headings", "text", "digest"],
        ["Home"],
    )


def test_one_command_refreshes_every_site_though_one_fails(webseam, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("gone", "notes"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text("Oil the gate.")
    for source in ("gone", "./notes", site.url):
        assert webseam("index", source, "--allow-private").returncode == 0
    (tmp_path / "gone").rename("moved")
    (note := tmp_path.resolve() / "notes/a.txt").write_text("Grease the gate.")
    site.routes["/weir"] = page("Weir")
    done = webseam("index", "--refresh", "--json")
    changes = {"added": [f"{site.url}/weir"], "changed": [note.as_uri()], "removed": []}
    assert (done.returncode, json.loads(done.stdout)) == (1, changes)
    assert done.stderr.endswith("1 of 3 not refreshed: gone.\n")


def test_code_in_a_snippet_keeps_its_lines(webseam, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/gears.md").write_text("# Gears\n\n```\nif dry:\n    soak(gears)\n```\n")
    webseam("index", tmp_path / "docs")
    found = webseam("search", "soak", "--provider", "site")
    assert "   if dry:\n       soak(gears)\n" in found.stdout
