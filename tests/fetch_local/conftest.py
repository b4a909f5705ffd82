import pytest

from webseam.web import WebService


@pytest.fixture
def fetch():
    """Fetch through the installed plugin, with `[local]` settings as keywords."""

    async def run(url, call=None, **local):
        async with WebService.load(local=local) as web:
            return await web.fetch(url, **(call or {}))

    return run


@pytest.fixture
def public(network, site, tls_site):
    """Names that seem public, all led to one site on port 80 and one on 443."""
    for name in ("site.test", "www.site.test", "sub.site.test", "other.test"):
        network.names[name] = ["93.184.216.34"]
    network.ports = {80: site, 81: site, 443: tls_site}
    tls_site.routes = site.routes
    return site


@pytest.fixture
def read():
    """Download as the reader does, which may leave the site."""

    async def run(url, **local):
        async with WebService.load(local=local) as web:
            return await web.download(url, may_leave_site=True)

    return run
