"""The manual's examples run, and its tables and links are true."""

import json
import re
import shlex
import sys
import tomllib

import pytest

from tests.support.command import ROOT, webseam
from tests.support.servers import reply
from tests.support.surface import error_codes, settings_tables
from webseam.cli._arguments import parser
from webseam.gateway._settings import GatewaySettings
from webseam.mcp._http import McpSettings
from webseam.tools import WebTools
from webseam.web import Settings

DOCS = ROOT / "docs"
FILES = [*sorted(ROOT.glob("README*.md")), ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
PAGES = {file: file.read_text(encoding="utf-8") for file in FILES}


def blocks(info, but=None):
    """The code blocks whose info string matches, on every page whose name lacks `but`."""
    return [
        pytest.param(found.groups(), id=f"{page.name}:{text.count(chr(10), 0, found.start()) + 1}")
        for page, text in PAGES.items()
        if not (but and but in page.name)
        for found in re.finditer(rf"^```{info}\n(.*?)^```$", text, re.M | re.S)
    ]


@pytest.mark.parametrize("block", blocks("python", but="gateway"))
def test_python_examples_run_as_pasted_in_a_file(block, network, sites, authority, monkeypatch):
    hosts = ("api.tavily.com", "example.org", "en.wikipedia.org", "docs.python.org")
    network.names = {host: ["93.184.216.34"] for host in hosts}
    network.ports[443] = web = sites(authority.issue_cert(*hosts))
    web.add("/search", reply({"results": [{"url": "https://example.org/tides"}]}))
    for path in ("/tides", "/wiki/Tide", "/3/tutorial/"):
        web.add(path, reply((DOCS / "examples/site/tides.html").read_bytes()))
    monkeypatch.setenv("SSL_CERT_FILE", authority.file)
    printed = []
    exec(block[0], {"print": lambda *args: printed.append(args)})
    assert bool(printed) == ("print(" in block[0])
    assert "WEB_" not in str(printed)


@pytest.mark.parametrize("block", blocks(r"\w+ file=(\S+)"))
def test_a_quoted_file_is_current(block):
    assert (DOCS / block[0]).read_text(encoding="utf-8") == block[1]


@pytest.mark.parametrize("block", blocks("toml", but="gateway"))
def test_settings_examples_load(block):
    settings = Settings.load(**tomllib.loads(block[0]))
    settings.table("mcp", McpSettings)
    settings.table("gateway", GatewaySettings)
    assert WebTools.from_settings(settings).web.warnings == []


def test_the_commands_shown_are_valid_and_every_flag_is_listed():
    lines = [line for block in blocks("sh") for line in block.values[0][0].splitlines()]
    commands = [line for line in lines if line.startswith("webseam ") and line[-1] != "\\"]
    assert len(commands) > 5
    for command in commands:
        parser().parse_args(shlex.split(command, comments=True)[1:])
    recorded = re.findall(
        r"^command .* (--\S+)$", (ROOT / "tests/public_surface.txt").read_text(), re.M
    )
    assert set(re.findall(r"\B--[a-z-]*[a-z]", PAGES[DOCS / "command-line.md"])) == {*recorded}


def test_the_readme_shows_the_real_output_of_the_demo():
    done = webseam(DOCS / "examples/demo.py", program=sys.executable)
    [shown] = re.findall(r"^```console\n(.*?)^```$", PAGES[ROOT / "README.md"], re.M | re.S)
    assert shown in re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:8765", done.stdout)


def test_the_settings_tables_are_true():
    documented, table = {}, ""
    for line in PAGES[DOCS / "settings.md"].splitlines():
        if heading := re.fullmatch(r"## `\[(.*)\]`", line):
            table = heading[1]
        elif row := re.match(r"\| `(?:\[(.*)\] )?([a-z_]+)` \| ?(.*?) \|", line):
            documented[row[1] or table, row[2]] = row[3]
    real = {
        (table, key): default
        for table, keys in settings_tables().items()
        for key, default in keys.items()
        if key != "api_key" and table not in ("browser", "semantic", "site")  # On their own pages.
    }
    assert documented.keys() == real.keys()
    for key, default in documented.items():
        if default.startswith("`"):
            assert json.loads(default.strip("`")) == real[key], key
        elif not default:
            assert not real[key], key


def test_the_error_tables_are_true():
    assert set(re.findall(r"^\| `(\w+)`", PAGES[DOCS / "errors.md"], re.M)) == error_codes()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "", PAGES[page], flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", PAGES[target].lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
