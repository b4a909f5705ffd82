"""Our plugins are imported only when used, and what stands in for the import is true of them."""

import os
import subprocess
import sys
from importlib.metadata import entry_points

import pytest

from webseam.gateway._settings import GatewaySettings
from webseam.mcp._http import McpSettings
from webseam.read._settings import ReadSettings
from webseam.routes._github import GitHub
from webseam.semantic.catalogue import SemanticSettings
from webseam.tools._settings import ToolSettings
from webseam.web import WebService
from webseam.web._providers import catalogue, plugins
from webseam.web._providers.slips import KEYS
from webseam.web._service import TopLevel
from webseam.web._settings.layers import variable
from webseam.web._settings.tables import keys_of

ENTRIES = entry_points(group="webseam")
OFFERS = [offer for entry in ENTRIES for offer in plugins.offers_of(entry)]
OTHER_TABLES = {
    "github": GitHub,
    "semantic": SemanticSettings,
    "": TopLevel,
    "read": ReadSettings,
    "tools": ToolSettings,
    "mcp": McpSettings,
    "gateway": GatewaySettings,
}


@pytest.fixture
def plain_install(monkeypatch):
    """Only the plugins that come with no extra, and those whose names are added to the list."""
    names = ["local", "tavily"]
    monkeypatch.setattr(plugins, "entry_points", lambda group: [ENTRIES[name] for name in names])
    return names


def test_the_catalogue_is_true_of_the_plugins():
    listed = {(catalogue.plugin_of(n), k, n) for k, names in catalogue.IDS.items() for n in names}
    listed |= {(name, "route", name) for name in catalogue.ROUTE_HOSTS}
    assert listed == {(plugin, kind, cls.id) for plugin, kind, cls in OFFERS}
    assert all(catalogue.is_our_plugin(entry.name, entry.value) for entry in ENTRIES)
    for _, kind, cls in (offer for offer in OFFERS if offer.kind != "route"):
        is_vendor = kind == "search" and cls.id in catalogue.KEY_VARIABLES
        is_ready = cls.id in catalogue.READY_WITH_NOTHING
        assert getattr(cls, "named_only", False) is not (is_vendor or is_ready)
        if is_vendor:
            assert plugins.key_variables(cls) == catalogue.KEY_VARIABLES[cls.id]


def test_the_known_keys_are_those_of_the_classes():
    """A new setting goes into `slips.KEYS`, or its variable would be called a slip."""
    real = {(table, key) for table, cls in OTHER_TABLES.items() for key in keys_of(cls)}
    assert real == {(table, key) for table, keys in KEYS.items() for key in keys.split()}


def test_a_fetch_imports_no_other_plugin(site):
    script = """if 1:
        import sys
        from webseam.web import BlockingWebService, WebService
        web = WebService.load(local={"allow_private": True}, blocked_domains="b.org")
        assert web.warnings == []
        with BlockingWebService(web) as blocking:
            blocking.fetch(sys.argv[1])
        print(*sys.modules)
    """
    environ = {**os.environ, "EXA_API_KEY": "key"}
    loaded = subprocess.check_output([sys.executable, "-c", script, site.url], env=environ).split()
    assert b"webseam.fetch.local" in loaded
    unused = (b"webseam.search", b"webseam.site", b"webseam.fetch.jina", b"webseam.fetch.browser")
    assert not [name for name in loaded if name.startswith(unused)]


@pytest.mark.parametrize("table", ["exa", "site", "jina", "browser", "tavily-keyless"])
def test_a_slip_in_the_table_of_an_unused_plugin_is_reported(table):
    [warning] = WebService.load(**{table: {"base_ulr": "x"}}).warnings
    assert f"[{table}] base_ulr" in warning


def test_a_provider_that_is_not_yet_made_still_owns_its_id(install, fails):
    install("rival", "from webseam.search.exa import webseam_search_providers")
    with fails("WEB_PROVIDER_CONFIGURED_UNAVAILABLE", "exa and rival"):
        WebService.load().choose("search", "exa")
    with fails("WEB_DUPLICATE_PROVIDER"):
        WebService.load().register_search(WebService.load().remove_search("brave"))


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("EXA_API_KEY", "exa"),
        ("BRAVE_SEARCH_API_KEY", "brave"),
        ("DEEPSEEK_API_KEY", "deepseek"),
        ("WEBSEAM_SERPER_API_KEY", "serper"),
        ("WEBSEAM_SEARXNG_BASE_URL", "searxng"),
    ],
)
def test_a_variable_for_a_missing_extra_holds_back_the_fallback(
    name, extra, plain_install, monkeypatch, fails
):
    monkeypatch.setenv(name, "https://secret.example")
    web = WebService.load()
    with fails("WEB_PROVIDER_UNAVAILABLE", name, f"webseam[{extra}]", "=tavily-keyless") as caught:
        web.choose("search")
    assert "secret" not in caught.value.message
    assert [(row.id, row.installed) for row in web.providers() if row.failed] == [(extra, False)]
    assert (web.choose("fetch"), web.warnings) == (("local",), [])
    assert web.choose("search", "tavily-keyless") == ("tavily-keyless",)


def test_so_does_its_table_but_not_what_is_used_only_when_named(plain_install, monkeypatch, fails):
    with fails("WEB_PROVIDER_UNAVAILABLE", "[exa]", "webseam[exa]"):
        WebService.load(exa={"api_key": "key"}).choose("search")
    monkeypatch.setenv("JINA_API_KEY", "key")
    [row] = [row for row in WebService.load(site={"path": "x"}).providers()[:2] if row.chosen]
    assert (row.id, row.fallback, row.set_up) == ("tavily-keyless", True, False)


AMBIGUOUS, UNAVAILABLE = "WEB_PROVIDER_AMBIGUOUS", "WEB_PROVIDER_UNAVAILABLE"
KEYS_SET = {
    "alone, it is used":         ("DEEPSEEK_API_KEY",                       "deepseek"),
    "it yields to a search key": ("DEEPSEEK_API_KEY EXA_API_KEY",           "exa"),
    "two of them yield":         ("DEEPSEEK_API_KEY ZAI_API_KEY EXA_API_KEY", "exa"),
    "two alone":                 ("DEEPSEEK_API_KEY ZAI_API_KEY",           AMBIGUOUS),
    "one that was given to us":  ("WEBSEAM_DEEPSEEK_API_KEY EXA_API_KEY",   AMBIGUOUS),
    "that one over another":     ("WEBSEAM_DEEPSEEK_API_KEY ZAI_API_KEY",   "deepseek"),
    "a search key has no extra": ("DEEPSEEK_API_KEY BRAVE_API_KEY",         UNAVAILABLE),
    "a model key has no extra":  ("DEEPSEEK_API_KEY OLLAMA_API_KEY",        "deepseek"),
}  # fmt: skip


@pytest.mark.parametrize(("names", "outcome"), KEYS_SET.values(), ids=list(KEYS_SET))
def test_a_model_vendors_key_is_the_weaker_choice(
    names, outcome, plain_install, monkeypatch, fails
):
    plain_install += ["deepseek", "glm", "exa"]
    for name in names.split():
        monkeypatch.setenv(name, "key")
    if outcome.isupper():
        with fails(outcome):
            WebService.load().choose("search")
    else:
        assert WebService.load().choose("search") == (outcome,)


SLIPS = {
    "WEBSEAM_ALLOWED_DOMAIN": "WEBSEAM_ALLOWED_DOMAINS?",
    "WEBSEAM_ALLOW_PRIVATE": "WEBSEAM_LOCAL_ALLOW_PRIVATE?",
    "WEBSEAM_GATEWAY_CLIENTKEY": "WEBSEAM_GATEWAY_CLIENT_KEY?",
    "WEBSEAM_EXA_KEY": "WEBSEAM_EXA_API_KEY?",
    "WEBSEAM_blocked_domain": "WEBSEAM_BLOCKED_DOMAINS?",
    "WEBSEAM_XYZZY": "unset it.",
}


@pytest.mark.parametrize(("name", "advice"), SLIPS.items())
def test_an_unknown_variable_is_named_with_the_nearest(name, advice, monkeypatch):
    monkeypatch.setenv(name, "secret")
    [warning] = WebService.load().warnings
    assert name in warning
    assert warning.endswith(advice)
    assert "secret" not in warning


@pytest.mark.parametrize("extras", [[], sorted(ENTRIES.names)], ids=["plain", "all"])
def test_no_real_variable_is_called_unknown(extras, plain_install, monkeypatch):
    plain_install += extras
    real = [variable(cls.id, key) for _, _, cls in OFFERS for key in keys_of(cls)]
    real += [variable(name, k) for name, cls in OTHER_TABLES.items() if name for k in keys_of(cls)]
    for name in [*real, "WEBSEAM_KEY", "WEBSEAM_WIKI_TOKEN", "WEBSEAM_UPSTREAM_KEY"]:
        monkeypatch.setenv(name, "1")
    web = WebService.load(
        local={"headers": {"https://a.org": {"x-key": "${WEBSEAM_WIKI_TOKEN}"}}},
        gateway={"routes": [{"api_key_env": "WEBSEAM_UPSTREAM_KEY"}]},
    )
    assert not [warning for warning in web.warnings if "is no setting" in warning]
