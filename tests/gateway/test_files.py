"""A route lets its model open the files of an indexed folder only if it searches that index."""

import pytest

from tests.gateway.clients import Chat
from tests.gateway.upstream import Say, fetch, search
from webseam.site import Crawler


@pytest.mark.parametrize("provider", ["site", "tavily"])
async def test_a_file_opens_only_on_a_route_that_searches_it(
    provider, connect, upstream, tmp_path, monkeypatch
):
    monkeypatch.setenv("WEBSEAM_SITE_PATH", str(tmp_path / "sites.db"))
    (folder := tmp_path.resolve() / "notes").mkdir()
    (file := folder / "gate.txt").write_text("Oil the gate.")
    async with Crawler.load() as crawler:
        await crawler.index(folder)
    file.write_text("Grease the gate.")

    upstream.play(Say(calls=[search("gate")]), Say(calls=[fetch(file.as_uri())]), Say("Done."))
    await (await connect(Chat, search_provider=provider, fetch=True)).ask("What of the gate?")
    assert ("Grease" in upstream.prompt()) == (provider == "site")
