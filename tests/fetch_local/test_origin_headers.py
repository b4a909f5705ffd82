import pytest

from tests.support.servers import redirect, reply
from webseam.fetch.local import LocalFetch
from webseam.web import WebFetchRequest, WebService
from webseam.web.http import HttpCall

TOKEN = "s3cret-t0ken-0123456789"
LOGIN = {"HTTP://Site.test:80/": {"Authorization": "Bearer ${WIKI_TOKEN}", "X-Team": "harbour"}}


@pytest.fixture(autouse=True)
def _token(monkeypatch):
    monkeypatch.setenv("WIKI_TOKEN", f"{TOKEN}\n")


def logins(site):
    return [heard.headers.get("authorization") == f"Bearer {TOKEN}" for heard in site.heard]


async def test_a_settings_file_gives_an_origin_its_headers(public, tmp_path):
    file = tmp_path / "config.toml"
    file.write_text('[local.headers."http://site.test"]\nAuthorization = "Bearer ${WIKI_TOKEN}"')
    async with WebService.load(file) as web:
        await web.fetch("http://site.test/")
    assert logins(public) == [True]


@pytest.mark.parametrize(
    "url", ["http://site.test:81", "https://site.test", "http://www.site.test", "http://other.test"]
)
async def test_no_other_origin_gets_them(url, fetch, public, tls_site):
    await fetch(url, headers=LOGIN)
    [heard] = public.heard + tls_site.heard
    assert not {"authorization", "x-team"} & heard.headers.keys()


CHAINS = {
    "within the origin": (["site.test", "site.test"], [True, True]),
    "away": (["site.test", "other.test"], [True, False]),
    "to another port": (["site.test", "site.test:81"], [True, False]),
    "away and back": (
        ["site.test", "other.test", "site.test", "site.test"],
        [True, False, False, False],
    ),
    "from a stranger": (["other.test", "site.test"], [False, False]),
}


@pytest.mark.parametrize(("hosts", "sent"), CHAINS.values(), ids=list(CHAINS))
async def test_they_never_cross_a_redirect_between_origins(hosts, sent, fetch, public):
    for hop, host in enumerate(hosts[1:]):
        public.add(f"/{hop}", redirect(f"http://{host}/{hop + 1}"))
    await fetch(f"http://{hosts[0]}/0", headers=LOGIN, redirects="any")
    assert logins(public) == sent


async def test_a_configured_cookie_goes_with_those_that_the_site_sets(fetch, public):
    public.add("/", redirect("/next", set_cookie="step=2"))
    await fetch("http://site.test/", headers={"http://site.test": {"Cookie": "id=${WIKI_TOKEN}"}})
    assert public.heard[1].headers["cookie"] == f"id={TOKEN}; step=2"


async def test_one_call_of_a_subclass_gets_them_only_if_it_asks_and_is_admitted(public, fails):
    login = {"http://site.test": {"Cookie": "id=${WIKI_TOKEN}"}}
    local = LocalFetch(headers=login, blocked_domains=["site.test/admin"])
    request = WebFetchRequest("http://site.test/")
    call = HttpCall("POST", request.url, headers={"Cookie": "own=1"})
    for asks in (True, False):
        async with local.open(request, call, origin_headers=asks):
            pass
    with fails("WEB_BLOCKED_URL"):
        async with local.open(request, HttpCall("GET", "http://site.test/admin")):
            pass
    assert [heard.headers["cookie"] for heard in public.heard] == [f"id={TOKEN}; own=1", "own=1"]


@pytest.mark.parametrize("value", ["Bearer ${WIKI_TOKEN}", f"Bearer {TOKEN}"])
async def test_a_secret_that_the_origin_echoes_is_in_no_output(value, fetch, public, fails):
    login = {"http://site.test": {"Authorization": value, "X-Team": "harbour"}}
    public.add("/", redirect(f"/echo?token={TOKEN}"))
    public.add("/echo", reply(f"The harbour team sent {TOKEN}."))
    page = await fetch("http://site.test/", headers=login)
    assert page.body.content == "The harbour team sent [secret]."
    public.add("/", redirect(f"http://other.test/?token={TOKEN}"))
    with fails("WEB_REDIRECT_BLOCKED") as caught:
        await fetch("http://site.test/", headers=login)
    web = WebService.load(local={"headers": login})
    shown = [page, caught.value, LocalFetch(headers=login), web.providers(), web.scope("fetch")]
    assert TOKEN not in repr(shown)


@pytest.mark.parametrize("value", ["", "a\r\nx-evil: 1"])
async def test_a_variable_that_cannot_be_sent_fails_only_its_origin(
    value, fetch, public, fails, monkeypatch
):
    monkeypatch.setenv("WIKI_TOKEN", value)
    with fails("WEB_INVALID_SETTINGS", "WIKI_TOKEN", "http://site.test"):
        await fetch("http://site.test/", headers=LOGIN)
    assert not public.heard
    assert (await fetch("http://other.test/", headers=LOGIN)).status_code == 404


MISTAKES = [
    ({"site.test": {"x-key": TOKEN}}, "scheme and host"),
    ({"https://site.test/wiki": {"x-key": TOKEN}}, "scheme and host"),
    ({"https://*.site.test": {"x-key": TOKEN}}, "scheme and host"),
    ({"Authorization": TOKEN}, "scheme and host"),
    ({"https://site.test": TOKEN}, "under their origin"),
    ({"https://site.test": {f"x-key: {TOKEN}": ""}}, "name"),
    ({"https://site.test": {"x-key": f"{TOKEN}\nx: y"}}, "one line"),
    ({"https://site.test": {"Host": TOKEN}}, "cannot be set"),
]


@pytest.mark.parametrize(("table", "phrase"), MISTAKES)
def test_a_mistake_is_named_without_its_value(table, phrase):
    [warning] = WebService.load(local={"headers": table}).warnings
    assert "[local] headers" in warning
    assert phrase in warning
    assert TOKEN not in warning


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
async def test_a_redirect_carries_no_echoed_secret_to_another_site(path, read, public, fails):
    public.add(path, redirect(f"http://other.test/?token={TOKEN.replace('-', '%2D')}"))
    with fails("WEB_REDIRECT_BLOCKED", "secret", "other.test"):
        await read("http://site.test/", headers=LOGIN, respect_robots=True)
    assert {heard.headers["host"] for heard in public.heard} == {"site.test"}


ECHOES = [
    # header       its value                               what is echoed          is cut out
    ("X-User",      "${USER_NAME}",                         "jsmith",               False),
    ("X-Auth-User", "${USER_NAME}",                         "jsmith",               False),
    ("X-Team",      "${GROUP}",                             "platform-engineering", False),
    ("Cookie",      "wiki_session_cookie=${WIKI_TOKEN}",    "wiki_session_cookie",  False),
    ("Cookie",      "${JAR}",                               "remember_this_user",   False),
    ("Cookie",      "user=${USER_NAME}; id=${WIKI_TOKEN}",  "jsmith",               False),
    ("X-Tenant",    "${WHOSE}",                             "jonathan.smithson",    False),
    ("X-Wiki",      "${USER_NAME}",                         "jsmith",               False),
    ("Cookie",      "user=${WHOSE}",                        "jonathan.smithson",    False),
    ("Cookie",      "user=2|1:0|c2lnbmVk",                  "2|1:0|c2lnbmVk",       True),
    ("X-Forge",     "${WIKI_PW}",                           "correct-horse",        True),
    ("Cookie",      "${JAR}",                               "0123456789ab",         True),
    ("Cookie",      "sid=abc123",                           "abc123",               True),
    ("X-Access",    "${WIKI_TOKEN}",                        TOKEN,                  True),
    ("X-Api-Key",   "${GROUP}",                             "platform-engineering", True),
    ("X-Wiki",      "9f86d081884c7d659a2f",                 "9f86d081884c7d659a2f", True),
]  # fmt: skip


@pytest.mark.parametrize(("header", "value", "echoed", "is_cut"), ECHOES)
async def test_only_secrets_are_cut_out(header, value, echoed, is_cut, fetch, public, monkeypatch):
    monkeypatch.setenv("USER_NAME", "jsmith")
    monkeypatch.setenv("WHOSE", "jonathan.smithson")
    monkeypatch.setenv("WIKI_PW", "correct-horse")
    monkeypatch.setenv("GROUP", "platform-engineering")
    monkeypatch.setenv("JAR", "remember_this_user=0123456789ab; lang=en")
    public.add("/", reply(f"/users/{echoed}"))
    page = await fetch("http://site.test/", headers={"http://site.test": {header: value}})
    assert page.body.content == f"/users/{'[secret]' if is_cut else echoed}"
