"""Settings and routes, and the documentation of both."""

import asyncio
import json
import logging
import re
import tomllib

import attrs
import httpx
import pytest

from tests.gateway.clients import Chat
from tests.gateway.documents import example, examples, sections, table
from tests.gateway.running import in_process
from tests.gateway.upstream import Say, page_for, search
from tests.support.surface import gateway_error_codes
from webseam import gateway as public
from webseam.gateway import create_app
from webseam.gateway._settings import GatewaySettings, Route
from webseam.web import Settings, SettingsError

URL = "http://127.0.0.1:1/v1"
SECRET = "sk-very-secret"


def route(**keys):
    return {"routes": [{"base_url": URL} | keys]}


def keys(*variables):
    return route() | {"keys": [{"name": f"k{i}", "key_env": v} for i, v in enumerate(variables)]}


BAD = {
    "no scheme":        ({"upstream": "localhost:11434/v1"},      "http://"),
    "key in the URL":   ({"upstream": f"http://a:{SECRET}@h/"},   "api_key_env"),
    "open to all":      ({"upstream": URL, "host": "0.0.0.0"},    "WEBSEAM_GATEWAY_CLIENT_KEY"),
    "no rounds":        ({"upstream": URL, "max_rounds": 0},      "max_rounds"),
    "misspelt":         (route(toolmode="text"),                  "tool_mode"),
    "unknown protocol": (route(protocol="grpc"),                  "messages"),
    "key not set":      (route(api_key_env="ABSENT_KEY"),         "ABSENT_KEY"),
    "key for a name":   (route(api_key_env=SECRET),               "not the key"),
    "our field":        (route(extra_body={"stream": False}),     "stream"),
    "no such fallback": (route(models=["a"], fallback_models=["b"]), "no route serves"),
    "client's key":     (keys("ABSENT_KEY"),                      "ABSENT_KEY"),
    "one key twice":    (keys("PATH", "PATH"),                    "same"),
    "our header":       (route(forward_headers=["Authorization"]), "Authorization"),
}  # fmt: skip


@pytest.mark.parametrize(("settings", "cause"), BAD.values(), ids=list(BAD))
def test_bad_settings_name_their_cause_and_no_key(settings, cause):
    with pytest.raises(SettingsError, match=cause) as caught:
        create_app(Settings.load(gateway=settings))
    assert SECRET not in str(caught.value)


def test_no_repr_shows_a_key():
    written = route(base_url=f"{URL}?key={SECRET}", extra_body={"key": SECRET})
    settings = Settings.load(gateway=written | {"client_key": SECRET})
    assert SECRET not in repr(settings.table("gateway", GatewaySettings))


VENDORS = {
    "DeepSeek": ("https://api.deepseek.com", "DEEPSEEK_API_KEY", None, "search: deepseek"),
    "Qwen": ("https://dashscope.aliyuncs.com/v1", "DASHSCOPE_API_KEY", None, "search: qwen"),
    "GLM": ("https://api.z.ai/api/anthropic", "ZAI_API_KEY", None, "search: glm"),
    "vendor unusable": ("https://api.deepseek.com", "EXA_API_KEY", None, "search: exa"),
    "lookalike": ("https://notdeepseek.com", "NO_API_KEY", None, "search: tavily-keyless"),
    "named": ("https://api.deepseek.com", "DEEPSEEK_API_KEY", "brave", "cannot search"),
}  # fmt: skip


@pytest.mark.parametrize(("url", "variable", "named", "said"), VENDORS.values(), ids=list(VENDORS))
async def test_start_up_says_how_each_route_searches(
    url, variable, named, said, monkeypatch, caplog
):
    monkeypatch.setenv(variable, SECRET)
    if not named and said.split()[-1] in ("deepseek", "qwen", "glm"):
        monkeypatch.setenv("BRAVE_API_KEY", SECRET)  # With two usable, only the route can choose.
    caplog.set_level(logging.INFO, "webseam.gateway")
    async with in_process(Settings.load(gateway=route(base_url=url, search_provider=named))):
        (record,) = [record for record in caplog.records if record.name == "webseam.gateway"]
    assert said in record.getMessage() and SECRET not in record.getMessage()
    assert (record.levelname == "WARNING") == (said == "cannot search")


CHINA, ABROAD = "https://open.bigmodel.cn/api/anthropic", "https://dashscope-intl.aliyuncs.com/v1"
REGIONS = {
    "GLM in China":    (CHINA,  "ZAI_API_KEY",       None,        {}, "open.bigmodel.cn"),
    "Qwen abroad": (ABROAD, "DASHSCOPE_API_KEY", "DASHSCOPE_API_KEY", {},
                    "dashscope-intl.aliyuncs.com"),
    "another key":     (CHINA,  "ZAI_API_KEY",       "ROUTE_KEY", {}, "api.z.ai"),
    "no vendor's key": (CHINA,  "NO_API_KEY",        None,        {}, "api.tavily.com"),
    "set": (CHINA, "ZAI_API_KEY", None, {"glm": {"base_url": "https://mine.test"}}, "mine.test"),
}  # fmt: skip


@pytest.mark.parametrize(
    ("url", "variable", "own_key", "tables", "host"), REGIONS.values(), ids=list(REGIONS)
)
async def test_a_vendor_searches_in_its_routes_region(
    url, variable, own_key, tables, host, http, monkeypatch
):
    def refuse(request):
        hosts.append(request.url.host)
        return httpx.Response(400)

    hosts = []
    monkeypatch.setenv(variable, SECRET)
    monkeypatch.setenv("ROUTE_KEY", "another")
    direct = route(base_url=url, api_key_env=own_key, force_web_search=True)
    settings = Settings.load(gateway=direct, **tables)
    async with in_process(settings, wrap_transport=lambda _: httpx.MockTransport(refuse)) as served:
        await http.post(f"{served}/v1/responses", json={"model": "m", "input": "Tides?"})
    assert hosts[0] == host


@pytest.mark.parametrize(("named", "chosen"), [(None, "searxng"), ("deepseek", "deepseek")])
async def test_the_top_level_provider_comes_before_the_vendors(named, chosen, monkeypatch, caplog):
    monkeypatch.setenv("DEEPSEEK_API_KEY", SECRET)
    caplog.set_level(logging.INFO, "webseam.gateway")
    routes = route(base_url="https://api.deepseek.com", search_provider=named)
    settings = Settings.load(gateway=routes, search_provider="searxng", searxng={"base_url": URL})
    async with in_process(settings):
        assert f"search: {chosen}" in caplog.text


async def test_a_search_goes_to_the_routes_provider(connect, upstream, web, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", SECRET)
    monkeypatch.setenv("WEBSEAM_SEARCH_PROVIDER", "exa")
    upstream.play(Say(calls=[search("tides")]), Say("Done."))
    await (await connect(Chat, search_provider="tavily")).ask("Hi")
    assert web.queries == ["tides"]


@pytest.mark.parametrize(
    ("protocol", "base", "path"),
    [
        ("chat", "/v4/", "/v4/chat/completions"),
        ("chat", "/v1/chat/completions?version=2", "/v1/chat/completions?version=2"),
        ("messages", "/anthropic", "/anthropic/v1/messages"),
        ("messages", "/v1/messages", "/v1/messages"),
    ],
)
async def test_base_urls_work_as_people_paste_them(protocol, base, path, connect, upstream):
    await (await connect(Chat, protocol=protocol, base_url=upstream.url + base)).ask("Hi")
    assert upstream.seen[0].path == path


def test_the_public_surface():
    assert public.__all__ == ["create_app", "serve"]


@pytest.mark.parametrize(
    ("heading", "kind"), [("The gateway table", GatewaySettings), ("Route keys", Route)]
)
def test_the_settings_tables_are_true(heading, kind):
    def shown(default):
        return json.dumps(default) if isinstance(default, int | str) and default != "" else None

    documented = table("gateway-routes.md", heading)
    assert list(documented) == [field.name for field in attrs.fields(kind)]
    for field in attrs.fields(kind):
        assert shown(field.default) in (None, documented[field.name])


ROUTES = {
    f"{heading} {number}": text
    for page in ("gateway.md", "gateway-routes.md", "gateway-upstreams.md")
    for heading, section in sections(page).items()
    for number, text in enumerate(examples(section, "toml"))
}


@pytest.mark.parametrize("text", ROUTES.values(), ids=list(ROUTES))
async def test_each_documented_route_works(text, upstream, web, http, tmp_path, monkeypatch):
    """Only the hosts are changed: to those of the scripted model and search engine."""
    monkeypatch.setenv("WEBSEAM_GATEWAY_CLIENT_KEY", "sk-client")
    monkeypatch.setenv("ANN_KEY", "sk-ann")
    monkeypatch.setenv("WEBSEAM_TOOLS_FETCH", "false")  # The hits are not on loopback.
    (tmp_path / "config.toml").write_text(
        re.sub(r'(base_url = ")https?://[^/"]+', rf"\1{upstream.url}", text)
    )
    routes = tomllib.loads(text)["gateway"]["routes"]
    for written in routes:
        monkeypatch.setenv(written.get("api_key_env", "UNUSED"), SECRET)
    providers = {"search_provider": "tavily-keyless", "tavily": {"base_url": web.url}}
    async with in_process(Settings.load(tmp_path / "config.toml", **providers)) as url:
        for written in routes:
            mode = "text" if written.get("tool_mode") == "text" else "native"
            upstream.play(searching_once(mode))
            client = Chat(url, http, written.get("models", ["any"])[0].replace("*", "x"))
            cited = (await client.ask("Hi")).cited
            assert cited == [page_for("tides")] * (
                not written.get("extra_body", {}).get("enable_search")
            )
            sent = upstream.seen[-1]
            assert sent.headers.get("authorization") == (
                f"Bearer {SECRET}" if "api_key_env" in written else None
            )
            assert ("OpenAI" in sent.headers["user-agent"]) == ("forward_headers" in written)


def searching_once(mode):
    async def step(exchange):
        prompt = json.dumps(exchange.body)
        exchange.body["model"] = mode
        searches = "websearch" in prompt and "Fact about" not in prompt
        await (Say(calls=[search("tides")]) if searches else Say(f"[Noon]({page_for('tides')})"))(
            exchange
        )

    return step


async def test_the_first_example_runs(gateway, upstream, monkeypatch, capsys):
    upstream.play(searching_once("native"))
    url = await gateway(models=["*"])
    code = example("gateway.md", "Start it", "python").replace("http://127.0.0.1:8080", url)
    monkeypatch.setenv("DEEPSEEK_API_KEY", SECRET)
    await asyncio.to_thread(exec, code, {})
    assert f"About tides {page_for('tides')}" in capsys.readouterr().out


def test_every_error_code_is_documented():
    assert gateway_error_codes() == set(table("gateway-reference.md", "Errors"))
