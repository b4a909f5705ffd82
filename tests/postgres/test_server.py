"""What is particular to an index on a server. `--postgres` runs the tests of both stores."""

import os
import signal
import socket
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.site.pages import page
from tests.site.test_meaning import models  # noqa: F401
from tests.support.command import webseam
from tests.support.postgres import PostgresServer
from tests.support.servers import NOWHERE, reply
from webseam.read import WebPage
from webseam.site import Crawler, SiteIndex, SiteSearch
from webseam.site._index.writing import writing
from webseam.site_postgres._index import PostgresIndex
from webseam.tools import WebTools
from webseam.web import WebError, WebSearchRequest

pytestmark = pytest.mark.postgres

MILL = "https://mill.example/"


async def store(url, markdown, title=None):
    with writing(PostgresIndex(url), MILL) as site:
        await site.store(WebPage(url=MILL, status_code=200, title=title, markdown=markdown))


async def found(url, query):
    return [
        each.url for each in (await SiteSearch(url=url).search(WebSearchRequest(query))).sources
    ]


def test_the_command_keeps_and_searches_a_site_there(url, site, postgres_server):
    site.routes = {"/": page("Home", "weir"), "/weir": page("Weir")}
    assert "has no sites" in webseam("index", "--list").stderr
    assert not postgres_server.run(url, "SELECT to_regnamespace('webseam')")[0][0]
    assert "2 added" in webseam("index", site.url, "--allow-private").stderr
    assert f"{site.url}/weir" in webseam("search", "weir", "--provider=site").stdout
    listed = webseam("providers", "--json").stdout
    assert "in PostgreSQL" in listed
    assert postgres_server.password not in listed


UNUSABLE = {
    "it is down":        (f"postgresql://mill:sesame@{NOWHERE}/db", "Connection refused"),
    "in the query":      (f"postgresql://{NOWHERE}/db?password=sesame", "Connection refused"),
    "a wrong password":  ("postgresql://webseam:sesame@127.0.0.1:PORT/db", "authentication failed"),
    "with a bare @":     (f"postgresql://mill:open@sesame@{NOWHERE}/db", "%40"),
    "with a bare /":     (f"postgresql://127.0.0.1:open/sesame@{NOWHERE}/db", "%2F"),
    "with a bare %":     (f"postgresql://mill:%sesame@{NOWHERE}/db", "%25"),
    "with no host":      ("postgresql://127.0.0.1:sesame/db", "not a PostgreSQL URL"),
    "with & for ?":      (f"postgresql://{NOWHERE}/db&password=sesame", "not a PostgreSQL URL"),
    "another's scheme":  (f"mysql://mill:sesame@{NOWHERE}/db", "not a PostgreSQL URL"),
}  # fmt: skip


@pytest.mark.parametrize(("address", "cause"), UNUSABLE.values(), ids=list(UNUSABLE))
def test_a_failure_has_a_code_and_no_password(address, cause, postgres_server, site):
    settings = {"WEBSEAM_SITE_URL": address.replace("PORT", str(postgres_server.port))}
    for args in (["index", site.url], ["search", "weir", "--provider=site", "--verbose"]):
        done = webseam(*args, **settings)
        assert done.returncode
        assert cause in done.stderr
        assert "sesame" not in done.stdout + done.stderr


def test_a_server_that_never_answers_is_waited_for_once(fails):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        index = SiteIndex(url=f"postgresql://127.0.0.1:{silent.getsockname()[1]}?connect_timeout=2")
        with fails("WEB_INDEX_UNUSABLE", "timeout"):
            index.sites()
    with fails("WEB_INDEX_UNUSABLE", "timeout"):  # And not that it refuses now.
        index.sites()


@pytest.fixture
def frozen(url, postgres_server, monkeypatch):
    """In its block, the server's processes for this database are stopped."""
    for name in ("PATIENCE_SECONDS", "SEARCH_PATIENCE_SECONDS"):
        monkeypatch.setattr(f"webseam.site_postgres._index.{name}", 1)

    @contextmanager
    def freeze():
        query = f"SELECT pid FROM pg_stat_activity WHERE datname = '{url.rpartition('/')[2]}'"
        processes = [pid for (pid,) in postgres_server.run(postgres_server.url(), query)]
        with ExitStack() as thaw:
            for pid in processes:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGSTOP)
                    thaw.callback(os.kill, pid, signal.SIGCONT)
            yield

    return freeze


async def test_a_search_gives_up_on_a_server_that_freezes(url, frozen, fails):
    await store(url, "The weir.")
    assert await found(url, "weir") == [MILL]
    with frozen(), fails("WEB_INDEX_UNUSABLE", "did not answer for 1 s"):
        await found(url, "weir")


async def test_a_run_gives_up_on_a_server_that_freezes(url, frozen, fails):
    with ExitStack() as later, fails("WEB_INDEX_UNUSABLE", "did not answer for 1 s"):  # noqa: SIM117
        with writing(PostgresIndex(url), MILL) as site:
            later.enter_context(frozen())
            await site.store(WebPage(url=MILL, status_code=200, markdown="The weir."))


async def test_the_tools_start_and_search_the_web_while_it_is_down(site, monkeypatch):
    site.add("/search", reply({"results": [{"url": "https://a.org/", "title": "Elsewhere"}]}))
    monkeypatch.setenv("WEBSEAM_TAVILY_BASE_URL", site.url)
    down = {"url": f"postgresql://mill:sesame@{NOWHERE}/db"}
    async with WebTools.load(site=down, tools={"sites": ["mill"]}) as tools:
        assert tools.schemas("openai")
        assert "Elsewhere" in (await tools.call("web_search", {"query": "weir"})).text
        failed = await tools.call("web_search", {"query": "weir", "site": "mill"})
        assert "cannot be used" in failed.text


async def test_searches_and_a_crawl_go_on_after_the_server_was_down(site, fails):
    def stop_server(handler):
        server.stop()
        page("Weir")(handler)

    async def index():
        async with Crawler.load(site={"url": url}, local={"allow_private": True}) as crawler:
            return await crawler.index(site.url)

    site.routes = {"/": page("Home", "weir"), "/weir": stop_server}
    with PostgresServer() as server:
        url = server.url()
        assert await found(url, "home") == []
        with fails("WEB_INDEX_UNUSABLE", "cannot be used"):
            await index()
        site.routes["/weir"] = page("Weir")
        server.start()
        assert await found(url, "home") == [f"{site.url}/"]
        report = await index()
        assert (report.resumed, report.read) == (1, 1)


SPOILED = {
    "a later version":  ("UPDATE webseam.webseam_format SET version = 99", "version 99"),
    "another's tables": ("DROP TABLE webseam.webseam_format", "another program"),
}  # fmt: skip


@pytest.mark.parametrize(("statement", "cause"), SPOILED.values(), ids=list(SPOILED))
async def test_tables_of_another_format_are_left_alone(statement, cause, url, postgres_server):
    await store(url, "The weir.")
    postgres_server.run(url, statement)
    for attempt in (found(url, "weir"), store(url, "The wheel.")):
        with pytest.raises(WebError, match=cause):
            await attempt
    assert postgres_server.run(url, "SELECT body FROM webseam.sections") == [("The weir.",)]


async def test_text_that_postgresql_would_refuse_is_stored(url):
    heading = " ".join(f"w{number * 7919:x}" for number in range(900))
    await store(url, f"# {heading}\n\nThe weir\0 is 100% full?", title="Mi\0ll")
    assert await found(url, "weir\0 %s ?") == [MILL]
    assert SiteIndex(url=url).remove(MILL) == 1


async def test_without_pgvector_words_answer_and_it_is_said(url, postgres_server, models):  # noqa: F811
    postgres_server.run(url, "CREATE ROLE miller LOGIN PASSWORD 'open-sesame'")
    postgres_server.run(url, "CREATE SCHEMA webseam AUTHORIZATION miller")
    his = url.replace("webseam:", "miller:")
    await store(his, "Delete the directory.")
    async with Crawler.load(site={"url": his}) as crawler:
        assert "CREATE EXTENSION vector" in (await crawler.embed()).notes[0]
        assert await found(his, "how do I delete it") == [MILL]
        postgres_server.run(url, "CREATE EXTENSION vector")
        assert (await crawler.embed()).embedded == 1
    assert await found(his, "how do I erase a folder") == [MILL]


async def test_a_role_that_may_only_read_can_search(url, postgres_server):
    await store(url, "The weir.")
    postgres_server.run(
        url, "CREATE ROLE reader LOGIN PASSWORD 'open-sesame' IN ROLE pg_read_all_data"
    )
    assert await found(url.replace("webseam:", "reader:"), "weir") == [MILL]
