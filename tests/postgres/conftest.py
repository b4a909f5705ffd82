import pytest


@pytest.fixture
def url(postgres_server, monkeypatch):
    """A database of the test's own, which the settings name."""
    url = postgres_server.new_database()
    monkeypatch.setenv("WEBSEAM_SITE_URL", url)
    return url
