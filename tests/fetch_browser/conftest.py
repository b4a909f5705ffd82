"""One real Chromium for all the tests that do not end it."""

import asyncio

import pytest

from webseam.fetch.browser import BrowserFetch, _chromium
from webseam.web import WebFetchRequest

# Waiting ends when a page has settled, so generous limits cost nothing and suit a busy machine.
_SETTINGS = {"allow_networks": ["127.0.0.1/32"], "timeout": 90, "max_wait": 60}


@pytest.fixture(scope="session")
def shared_browser():
    provider = BrowserFetch(max_pages=8)
    if not provider.available():
        pytest.skip("There is no Chromium or Chrome on the PATH.")
    with pytest.MonkeyPatch.context() as patch:
        # A smaller heap is sooner full.
        flags = [flag.replace("space-size=512", "space-size=64") for flag in _chromium._FLAGS]
        # Without this WebRTC sends nothing to loopback, and so could not be seen to escape.
        flags.append("--allow-loopback-in-peer-connection")
        patch.setattr(_chromium, "_FLAGS", flags)
        provider._browser()
        yield provider
        asyncio.run(provider.aclose())


@pytest.fixture
def browser(shared_browser):
    """`browser(**settings)` is a provider on the shared Chromium, or with `own` on another."""
    owners = []

    def make(*, own=False, **settings):
        provider = BrowserFetch(**_SETTINGS | settings)
        if own:
            owners.append(provider)
        else:
            provider._browsers.update(shared_browser._browsers)
        return provider

    yield make
    for provider in owners:
        asyncio.run(provider.aclose())


@pytest.fixture
def render(browser):
    """`await render(url, **settings)` gives the `Download`."""
    return lambda url, **settings: browser(**settings).download(WebFetchRequest(url))
