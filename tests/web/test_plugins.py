import pytest

from webseam.web import SettingsError, WebService

ACME = """
    import attrs
    from webseam.web import WebSearchResult, hookimpl

    @attrs.frozen
    class Search:
        id = "acme"
        greeting: str = "hello"
        def available(self): return True
        async def search(self, request): return WebSearchResult(content=self.greeting)

    @attrs.frozen
    class Fetch:
        id = "acme"
        depth: int = 1
        def available(self): return False
        async def fetch(self, request): ...

    @hookimpl
    def webseam_search_providers(): return [Search]

    @hookimpl
    def webseam_fetch_providers(): return [Fetch]
"""
BROKEN = {
    "import error": "import no_such_module",
    "syntax error": "def (",
    "exit": "raise SystemExit(3)",
    "hook raises": ACME.replace("return [Search]", "return 1 / 0"),
    "instances": ACME.replace("[Search]", "[Search()]"),
    "no id": ACME.replace('id = "acme"', "pass"),
    "misspelt hook": ACME.replace("webseam_search_providers", "webseam_search_provider"),
}


async def test_two_classes_of_a_plugin_share_the_table_of_their_id(install, monkeypatch):
    install("acme_plugin", ACME)
    monkeypatch.setenv("WEBSEAM_ACME_GREETING", "hi")
    web = WebService.load(acme={"depth": 3})
    assert (await web.search("q")).content == "hi"
    assert web.remove_fetch("acme").depth == 3
    assert web.warnings == []
    monkeypatch.setenv("WEBSEAM_ACME_GRETING", "hi")
    assert "Did you mean WEBSEAM_ACME_GREETING?" in WebService.load().warnings[0]


@pytest.mark.parametrize("source", BROKEN.values(), ids=list(BROKEN))
def test_a_broken_plugin_breaks_no_other_but_holds_back_the_fallback(source, install, fails):
    install("aaa_broken", source)
    web = WebService.load()
    assert [row.id for row in web.providers() if row.failed] == ["aaa_broken"]
    assert web.choose("fetch") == ("local",)
    assert web.choose("search", "tavily-keyless") == ("tavily-keyless",)
    assert WebService.load(exa={"api_key": "key"}).choose("search") == ("exa",)
    with fails("WEB_PROVIDER_UNAVAILABLE", "aaa_broken", "WEBSEAM_SEARCH_PROVIDER=tavily-keyless"):
        web.choose("search")


def test_a_misconfigured_provider_breaks_no_other_but_holds_back_the_fallback():
    web = WebService.load(exa={"base_url": "api.exa.ai"}, brave={"api_key": "key"})
    assert web.choose("search") == ("brave",)
    assert "[exa] base_url" in web.warnings[0]
    web.remove_search("brave")
    for provider in (None, "exa"):
        with pytest.raises(SettingsError, match=r"\[exa\] base_url"):
            web.choose("search", provider)


def test_of_two_plugins_with_one_id_neither_wins(install, fails):
    install("one", ACME)
    install("two", ACME)
    with fails("WEB_PROVIDER_CONFIGURED_UNAVAILABLE", "one and two", "WEB_DUPLICATE_PROVIDER"):
        WebService.load().choose("search", "acme")


def test_an_available_that_raises_only_makes_its_provider_unusable(install):
    install("acme_plugin", ACME.replace("return True", "return 1 / 0"))
    web = WebService.load(exa={"api_key": "key"})
    assert web.choose("search") == ("exa",)
    assert "ZeroDivisionError" in web.providers()[0].detail


def test_with_no_settings_the_keyless_fallback_and_the_local_fetcher_are_chosen():
    chosen = [row for row in WebService.load().providers() if row.chosen]
    assert [row.id for row in chosen] == ["tavily-keyless", "local"]
    assert "queries go to Tavily" in chosen[0].detail
