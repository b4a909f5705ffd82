import re
import sys
from ipaddress import ip_network

import attrs
import pytest

from tests.support.command import webseam
from tests.support.services import service
from webseam.web import WebService
from webseam.web.testing import FakeFetch

WIKI = {"https://wiki.example.org": {"Authorization": "Bearer ${WIKI_TOKEN}"}}
DIFFERENT = [
    {},
    {"blocked_domains": ["a.org"]},
    {"allowed_domains": ["a.org"]},
    {"local": {"allow_private": True}},
    {"local": {"blocked_domains": ["a.org"]}},
    {"local": {"max_chars": 9}},
    {"local": {"headers": WIKI}},
    {"fetch_provider": "jina"},
    {"fetch_provider": "jina", "jina": {"api_key": "another"}},
    {"fetch_provider": "local,jina"},
    {"fetch_provider": "jina,local"},
]


def test_whatever_could_change_a_page_changes_the_scope(monkeypatch):
    scopes = {WebService.load(**settings).scope("fetch") for settings in DIFFERENT}
    monkeypatch.setenv("WIKI_TOKEN", "another login")
    scopes.add(WebService.load(local={"headers": WIKI}).scope("fetch"))
    assert len(scopes) == len(DIFFERENT) + 1


@attrs.define
class Fenced(FakeFetch):
    fence: object = None


@pytest.mark.parametrize("kind", [ip_network, re.compile])
def test_so_does_a_plugins_setting_of_any_type(kind):
    fences = ["10.0.0.0/8", "10.0.0.0/8", "10.0.0.0/9"]
    first, same, other = (service(Fenced(fence=kind(each))).scope("fetch") for each in fences)
    assert first == same != other


def test_other_settings_do_not():
    written = WebService.load(exa={"api_key": "key"}, local={"timeout": "30"})
    assert written.scope("fetch") == WebService.load().scope("fetch") != written.scope("search")


def test_another_process_has_the_same_scope():
    settings = {"blocked_domains": "a.org,b.org", "local": {"headers": WIKI}}
    code = f"import webseam.web as w; print(w.WebService.load(**{settings}).scope('fetch'))"
    printed = webseam("-c", code, program=sys.executable).stdout
    assert printed.strip() == WebService.load(**settings).scope("fetch")


async def test_the_lists_of_a_running_fetch_count():
    class Nested:
        id = "nested"

        def available(self):
            return True

        async def fetch(self, request):
            scopes.append(web.scope("fetch", "local"))
            return await FakeFetch().fetch(request)

    web = WebService.load()
    web.register_fetch(Nested())
    scopes = [web.scope("fetch", "local")]
    for lists in ([], ["b.org"]):
        await web.fetch("https://a.org/", provider="nested", blocked_domains=lists)
    assert scopes[0] == scopes[1] != scopes[2]
