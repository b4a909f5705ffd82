"""What needs no Chromium: choosing the provider, its settings, and a browser that is missing."""

import pytest

from webseam.web import WebService


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "chromium"
    path.write_text("#!/bin/sh\necho '[1:1:FATAL:main.cc] No usable sandbox!' >&2\nexit 1\n")
    path.chmod(0o755)
    return str(path)


def test_it_is_chosen_only_when_named(program):
    web = WebService.load(browser={"executable": program})
    assert (web.choose("fetch"), web.choose("fetch", "browser")) == (("local",), ("browser",))


async def test_it_obeys_the_settings_of_local_before_it_starts_anything(program, site, fails):
    settings = {"local": {"blocked_domains": ["127.0.0.1"]}, "browser": {"executable": program}}
    async with WebService.load(**settings) as web:
        with fails("WEB_BLOCKED_URL", "blocked_domains"):
            await web.fetch(site.url, provider="browser")


@pytest.mark.parametrize(
    ("executable", "advice"), [("", "apt install chromium"), ("/no/chrome", "/no/chrome")]
)
async def test_a_missing_browser_is_explained(monkeypatch, site, fails, executable, advice):
    monkeypatch.setattr("shutil.which", lambda _: None)
    async with WebService.load(browser={"executable": executable}) as web:
        with fails("WEB_PROVIDER_CONFIGURED_UNAVAILABLE", advice):
            await web.fetch(site.url, provider="browser")


async def test_a_browser_that_does_not_start_has_its_last_words_told(program, site, fails):
    async with WebService.load(browser={"executable": program}) as web:
        with fails("WEB_BROWSER_FAILED", "(No usable sandbox!)"):
            await web.fetch(site.url, provider="browser")
