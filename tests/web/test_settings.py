import attrs
import pytest

from webseam.fetch.local import LocalFetch
from webseam.web import Settings, SettingsError, WebService


@pytest.fixture
def config(tmp_path, monkeypatch):
    def write(content):
        path = tmp_path / "config.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        monkeypatch.setenv("WEBSEAM_CONFIG", str(path))
        return path

    return write


def local(**overrides):
    return Settings.load(**overrides).table("local", LocalFetch)


def test_arguments_beat_the_environment_which_beats_the_file(config, monkeypatch):
    config("[local]\ntimeout = 1\nmax_redirects = 1\nmax_chars = 1")
    monkeypatch.setenv("WEBSEAM_LOCAL_TIMEOUT", "2")
    monkeypatch.setenv("WEBSEAM_LOCAL_MAX_REDIRECTS", "2")
    monkeypatch.setenv("WEBSEAM_LOCAL_MAX_CHARS", "")
    monkeypatch.setenv("WEBSEAM_LOCAL_NONSENSE", "ignored")
    got = local(local={"timeout": 3})
    assert (got.timeout, got.max_redirects, got.max_chars) == (3, 2, 1)


def test_the_users_folder_is_read_and_the_working_directory_is_not(tmp_path, monkeypatch):
    monkeypatch.delenv("WEBSEAM_CONFIG")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    for name in ("config.toml", "webseam.toml", ".webseam.toml"):
        (tmp_path / name).write_text("[local]\ntimeout = 1")
    assert local().timeout == 30
    Settings.load().path.parent.mkdir(parents=True)
    Settings.load().path.write_text("[local]\ntimeout = 2")
    assert local().timeout == 2


CLEAN = '[local]\nredirects = "any"\nallow_private = true\nblocked_domains = ["a.org", "b.org"]\n'
SAVED = {
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "stray spaces": CLEAN.replace('"any"', '" any "').replace("\n", "  \n  "),
    "capitals": CLEAN.replace("any", "Any").replace("a.org", "A.ORG").replace("local", "Local"),
    "a quoted switch": CLEAN.replace("true", '"Yes"'),
    "a list as text": CLEAN.replace('["a.org", "b.org"]', '"a.org, https://b.org/,"'),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=list(SAVED))
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, config):
    config(content)
    expected = LocalFetch(redirects="any", allow_private=True, blocked_domains=["a.org", "b.org"])
    assert local() == expected


BAD = {
    "unknown key":    ("[local]\ntimout = 3",                   ["[local] timout", "timeout?"]),
    "not a number":   ('[local]\ntimeout = "soon"',             ["[local] timeout", "a number"]),
    "a switch":       ("[local]\ntimeout = true",               ["[local] timeout", "a number"]),
    "not finite":     ("[local]\ntimeout = inf",                ["[local] timeout", "a number"]),
    "out of range":   ("[local]\ntimeout = -1",                 ["[local] timeout", "> 0"]),
    "a fraction":     ("[local]\nmax_redirects = 1.5",          ["max_redirects", "whole"]),
    "not a choice":   ('[local]\nredirects = "all"',            ["redirects", "same-origin"]),
    "not a list":     ("[local]\nallow_networks = 5",           ["allow_networks", "a list"]),
    "not a network":  ('[local]\nallow_networks = ["lan"]',     ["allow_networks", "'lan'"]),
    "not a table":    ("local = 3",                             ["[local]", "table"]),
    "not TOML":       ("timeout: 3",                            ["not valid TOML", "line 1"]),
    "UTF-16":         (CLEAN.encode("utf-16"),                  ["not UTF-8"]),
    "too large":      ("#" * 1_000_001,                         ["over 1 MB"]),
    "too deep":       ("a = " + "[" * 5000 + "]" * 5000,        ["config.toml"]),
}  # fmt: skip


@pytest.mark.parametrize(("content", "phrases"), BAD.values(), ids=list(BAD))
def test_a_bad_file_is_an_error_that_names_the_cause(content, phrases, config, fails):
    config(content)
    with fails("WEB_INVALID_SETTINGS", *phrases):
        local()


def test_a_bad_variable_is_named(monkeypatch, fails):
    monkeypatch.setenv("WEBSEAM_LOCAL_ALLOW_PRIVATE", "maybe")
    with fails("WEB_INVALID_SETTINGS", "WEBSEAM_LOCAL_ALLOW_PRIVATE", "true or false"):
        local()


def test_a_named_file_must_exist(tmp_path, fails):
    with fails("WEB_INVALID_SETTINGS", "absent.toml"):
        Settings.load(tmp_path / "absent.toml")


def test_an_unknown_top_level_key_is_an_error(config, fails):
    config('search_providers = "exa"')
    with fails("WEB_INVALID_SETTINGS", "Did you mean search_provider?"):
        WebService.load()


def test_the_table_of_an_absent_plugin_is_only_a_warning(config):
    config("[acme]\nanything = 1\n[tools]\nmax_results = 3")
    [warning] = WebService.load().warnings
    assert "[acme]" in warning


@pytest.mark.parametrize("pasted", ["sk-secret\n", " sk-secret\r\n", '"sk-secret"'])
def test_a_pasted_key_is_trimmed_and_never_shown(pasted, monkeypatch):
    monkeypatch.setenv("EXA_API_KEY", pasted)
    settings = Settings.load()
    provider = WebService.from_settings(settings).remove_search("exa")
    assert provider.api_key == "sk-secret"
    assert "secret" not in f"{provider!r} {settings!r}"


@pytest.mark.parametrize("garbled", ["sk-secret\nmore", "Bearer sk-secret", "sk-secret…"])
def test_a_garbled_key_names_its_variable_and_not_itself(garbled, monkeypatch):
    monkeypatch.setenv("EXA_API_KEY", garbled)
    with pytest.raises(SettingsError, match="EXA_API_KEY") as caught:
        WebService.load().choose("search")
    assert "secret" not in caught.value.message


def test_an_error_in_a_nested_table_says_which_entry(config, fails):
    @attrs.frozen
    class Entry:
        port: int

    @attrs.frozen
    class Table:
        entries: tuple[Entry, ...] = ()

    config('[[t.entries]]\nport = 1\n[[t.entries]]\nport = "x"')
    with fails("WEB_INVALID_SETTINGS", "port in entry 2 of [t] entries"):
        Settings.load().table("t", Table)


def test_a_partial_view_of_a_table_ignores_its_other_keys():
    @attrs.frozen
    class View:
        workers: int = 4

    settings = Settings.load(Tools={"workers": "2", "page_chars": 9})
    assert settings.table("tools", View, partial=True) == View(2)
    with pytest.raises(SettingsError, match="page_chars"):
        settings.table("tools", View)
