import json
import os
import shutil
import socket

import pytest

from tests.support.pictures import needs_tesseract
from tests.support.servers import NOWHERE, reply

HITS = reply({"results": [{"url": "https://a.org/"}]})
WITHOUT_A_BROWSER = {"PATH": "/nowhere"}


@pytest.fixture(autouse=True)
def _public_page(monkeypatch):
    """A hosted reader is asked for a public page, whose name is first looked up."""
    look_up = socket.getaddrinfo

    def getaddrinfo(host, *args, **options):
        if host == "example.com":
            return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("93.184.215.14", 0))]
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)


@pytest.fixture
def check(site, tmp_path, command):
    """Run the checks, for the exit status and each one's state and detail.

    Any vendor that has no address on loopback would be called through `site`, as the proxy.
    """

    def run(**environ):
        usual = {"HTTPS_PROXY": site.url, "WEBSEAM_SITE_PATH": str(tmp_path / "sites.db")}
        done = command("providers", "--check", "--json", **WITHOUT_A_BROWSER | usual | environ)
        assert "secret" not in done.stdout + done.stderr
        checks = json.loads(done.stdout)["checks"]
        return done.returncode, {c["name"]: f"{c['state']}: {c['detail']}" for c in checks}

    return run


def test_with_nothing_set_up_no_vendor_is_called(check, site):
    status, found = check(WEBSEAM_TAVILY_BASE_URL="")
    assert (status, site.heard) == (0, [])
    del found["tesseract"]
    assert {name: said.partition(":")[0] for name, said in found.items()} == {
        "search tavily-keyless": "not tried",
        "fetch local": "ok",
        "fetch browser": "not tried",
        "models": "not tried",
        "index": "not tried",
    }


@needs_tesseract
def test_tesseract_reads_a_picture(check):
    assert check(PATH=os.environ["PATH"])[1]["tesseract"].startswith("ok: Read a test picture with")


@pytest.mark.parametrize(("languages", "state"), [("", "not tried"), ("eng", "failed")])
def test_a_missing_tesseract_is_a_failure_only_if_it_was_set_up(languages, state, check):
    said = check(PATH="", WEBSEAM_TAVILY_BASE_URL="", WEBSEAM_READ_OCR_LANGUAGES=languages)[1]
    assert said["tesseract"].startswith(state) and "apt install" in said["tesseract"]


def test_each_provider_that_is_set_up_is_called_once(check, site):
    site.add("/search", HITS)
    site.add("/extract", reply({"results": [{"raw_content": "An example."}]}))
    status, found = check(TAVILY_API_KEY="tvly-secret", WEBSEAM_TAVILY_BASE_URL=site.url)
    assert (status, [each.path for each in site.heard]) == (0, ["/search", "/extract"])
    assert found["search tavily"].startswith("ok: Found a result")
    assert found["fetch tavily"].startswith("ok: ")


def test_each_failure_has_its_remedy_and_stops_no_other_check(check, site, tmp_path):
    site.add("*", reply({"error": "No such key: sk-secret"}, 401))
    (tmp_path / "sites.db").write_text("Not a database. " * 100)
    status, found = check(
        WEBSEAM_SEARCH_PROVIDER="exa,serper",
        EXA_API_KEY="sk-secret",
        WEBSEAM_EXA_BASE_URL=site.url,
        WEBSEAM_TAVILY_BASE_URL="",
        WEBSEAM_BRAVE_BASE_URL="nowhere",
        WEBSEAM_BROWSER_EXECUTABLE="/absent",
        WEBSEAM_STORE_URL=f"valkey://:secret-word@{NOWHERE}",
        WEBSEAM_ALLOWED_DOMAINS="docs.example.org",
    )
    remedies = {
        "search exa": "EXA_API_KEY",
        "search serper": "SERPER_API_KEY",
        "search brave": "WEBSEAM_BRAVE_BASE_URL",
        "fetch browser": "[browser] executable",
        "store": "store_url",
        "index": "sites.db",
    }
    assert status == 1
    for name, remedy in remedies.items():
        assert found[name].startswith("failed: ")
        assert remedy in found[name]
    assert found["fetch exa"].startswith("not tried: Your domain lists")
    assert found["fetch local"].startswith("ok: ")


@pytest.mark.browser
@pytest.mark.valkey
def test_a_real_browser_store_and_index_pass(site, valkey_server, tmp_path, monkeypatch, command):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH.")
    monkeypatch.setenv("WEBSEAM_SITE_PATH", str(tmp_path / "sites.db"))
    monkeypatch.setenv("HTTPS_PROXY", site.url)
    command("index", site.add("/", reply("<p>Fine weather.")), "--allow-private")
    monkeypatch.setenv("WEBSEAM_STORE_URL", valkey_server.url)
    done = command("providers", "--check", WEBSEAM_TAVILY_BASE_URL="")
    lines = {" ".join(line.split()) for line in done.stdout.splitlines()}
    assert done.returncode == 0
    for start in ("fetch browser ok Rendered", "store ok", "search site ok Found", "index ok"):
        assert any(line.startswith(start) for line in lines)


def test_a_listed_site_that_is_not_indexed_is_a_warning(command, tmp_path):
    index = {"WEBSEAM_SITE_PATH": str(tmp_path / "sites.db"), "WEBSEAM_TOOLS_SITES": "wiki"}
    assert "no site of that name is indexed" in command("providers", **index).stderr
