"""The built wheels on Windows' Python, under Wine. `make test-windows` runs these."""

import contextlib
import json
import os
import re
import subprocess

import httpx
import pytest
from mcp import Client, StdioServerParameters

from tests.extract import composed
from tests.support import command
from tests.support.servers import in_turn, reply
from tests.windows import wine

pytestmark = [pytest.mark.dist, pytest.mark.timeout(900)]

SENTENCE = "The Moon pulls on the oceans, café or 潮汐."
WORDS = "The lock opens at noon."


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    wine.start()
    try:
        yield str(wine.install(tmp_path_factory.mktemp("Program Files é")))
    finally:
        wine.stop()


@pytest.fixture(autouse=True)
def _on_loopback(program, site, tmp_path, monkeypatch):
    site.add("/search", reply({"results": [{"url": f"{site.url}/page", "title": "潮汐"}]}))
    site.add("/page", reply(f"<h1>Tides</h1><p>{SENTENCE}"))
    for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)
    settings = {
        "WEBSEAM_CONFIG": "",  # So that the user's folder is looked for.
        "WEBSEAM_TAVILY_BASE_URL": site.url,
        "WEBSEAM_LOCAL_ALLOW_PRIVATE": "1",
        "WEBSEAM_SITE_PATH": wine.windows_path(tmp_path / "sites.db"),
    }
    for name, value in (wine.ENVIRONMENT | settings).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def webseam(program):
    def run(*args, status=0, **options):
        done = command.webseam(program, *args, program="wine", **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@contextlib.contextmanager
def serving(program, *args):
    """Run a server, and yield the address that it announces."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(["wine", program, *args, "--port", "0"], **streams) as server:
        try:
            said = []
            for line in server.stderr:
                said.append(line)
                if found := re.search(rb"(?:Listening on|MCP at) (\S+)", line):
                    yield found[1].decode()
                    return
            pytest.fail(b"".join(said).decode())
        finally:
            server.kill()


def test_a_search_reads_its_top_page(webseam):
    done = webseam("search", "moon", "--read", 1)
    assert "1. 潮汐" in done.stdout
    assert SENTENCE in done.stdout
    assert done.stderr == ""


def test_a_closed_pipe_is_quiet(program):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["wine", program, "search", "moon"], **streams) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_the_setup_passes_its_checks(webseam, site):
    site.add("/extract", reply({"results": [{"raw_content": "An example."}]}))
    checks = json.loads(webseam("providers", "--check", "--json").stdout)["checks"]
    states = {check["name"]: check["state"] for check in checks}
    assert (states["search tavily-keyless"], states["fetch local"]) == ("ok", "ok")


def test_a_page_over_tls_and_a_pdf_are_fetched(webseam, site, tls_site, authority):
    page = tls_site.add("/", site.routes["/page"])
    pdf = site.add("/lock.pdf", reply(composed.pdf(composed.lines(WORDS)), type="application/pdf"))
    done = webseam("fetch", page, pdf, "--json", SSL_CERT_FILE=wine.windows_path(authority.file))
    first, second = (json.loads(line)["content"] for line in done.stdout.splitlines())
    assert SENTENCE in first
    assert WORDS in second


def test_an_offset_from_an_earlier_run_tells_that_the_page_changed(webseam, site):
    texts = (f"{first}\n\n" + f"{WORDS}\n\n" * 2000 for first in ("Monday.", "Sunday."))
    url = site.add("/log", in_turn(*(reply(text, type="text/plain") for text in texts)))
    offset = json.loads(webseam("fetch", url, "--json").stdout)["next_offset"]
    assert "has changed" in webseam("fetch", url, "--offset", offset).stdout


def test_a_document_is_converted_from_standard_input(webseam):
    document = composed.docx(composed.paragraph(composed.run(WORDS)))
    assert webseam("extract", "-", input=document).stdout.strip() == WORDS


def test_a_site_is_indexed_refreshed_searched_and_saved(webseam, site, tmp_path):
    start = site.add("/", reply("<p>Read of <a href=/page>tides</a> and <a href=/aux>aux</a>."))
    site.add("/aux", reply(f"<p>{WORDS}"))  # Windows keeps this name for a device.
    for _ in range(2):
        assert "3 pages read" in webseam("index", start).stderr
    assert "The Moon pulls" in webseam("search", "moon", "--provider=site").stdout
    webseam("crawl", start, "--out", wine.windows_path(tmp_path / "out"))
    saved = "".join(file.read_text() for file in (tmp_path / "out").rglob("*.md"))
    assert SENTENCE in saved
    assert WORDS in saved


async def searches_and_fetches(server):
    async with Client(server) as client:
        found = await client.call_tool("web_search", {"query": "moon"})
        url = found.structured_content["sources"][0]["url"]
        return SENTENCE in (await client.call_tool("web_fetch", {"url": url})).content[0].text


async def test_mcp_is_served_over_stdio(program):
    # Under Wine, Python starts only with a pipe or the null device for each standard stream.
    script = ["-c", 'exec wine "$0" mcp 2>/dev/null', program]
    server = StdioServerParameters(command="sh", args=script, env=dict(os.environ))
    assert await searches_and_fetches(server)


async def test_mcp_is_served_over_http(program):
    with serving(program, "mcp", "--http") as url:
        assert await searches_and_fetches(url)


def model_says(**message):
    ending = "tool_calls" if "tool_calls" in message else "stop"
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": ending}
    return reply({"id": "1", "model": "m", "choices": [choice]})


def test_the_gateway_searches_and_reads_for_a_model(program, site, monkeypatch):
    monkeypatch.setenv("WEBSEAM_GATEWAY_READ", "1")
    call = {"name": "websearch", "arguments": '{"query": "moon"}'}
    turns = in_turn(
        model_says(tool_calls=[{"id": "a", "type": "function", "function": call}]),
        model_says(content="It is the Moon."),
    )
    site.add("/v1/chat/completions", turns)
    question = {"model": "m", "messages": [{"role": "user", "content": "Why are there tides?"}]}
    with serving(program, "serve", "--upstream", f"{site.url}/v1") as url:
        answer = httpx.post(f"{url}/chat/completions", json=question, timeout=120)
    assert "It is the Moon." in answer.json()["choices"][0]["message"]["content"]
    assert SENTENCE in site.heard[-1].json["messages"][-1]["content"]
