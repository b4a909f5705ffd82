"""Nothing goes where it was not sent: no key, no pasted secret, no query and no page."""

import pytest

from tests.gateway.clients import FAILURES, SHELL, SHELL_SCHEMA, Chat, Messages, Responses
from tests.gateway.upstream import Say, fetch, refuse, search
from webseam.gateway._conversation.query import query_from
from webseam.gateway._upstream.vendors import other_issuer

ASKED = "Why does this fail?"
PASTED = {
    "fence":          "\n```\nDB_PASSWORD=hunter2hunter2\n```\n",
    "tildes":         "\n~~~sh\nconnect hunter2\n~~~\n",
    "fence in line":  " ```connect hunter2``` ",
    "fence in fence": "\n````md\n```\nhunter2\n```\nhunter2\n````",
    "never closed":   "\n```py\nconnect('hunter2')",
    "indented":       "\r\n\r\n    connect(\r\n\r\n\thunter2)\r\n",
    "HTML":           "<pre><code>hunter2</code></pre>",
    "PEM":            "\n-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----",
    "variable":       " DB_PASSWORD=hunter2hunter2",
    "joined name":    " PGPASSWORD='hunter two'",
    "YAML":           " apiKey: hunter",
    "header":         "\nAuthorization: Basic YW5uOmh1bnRlcg==\n",
    "cookie":         "\nCookie: theme=dark; session=hunter\n",
    "bare header":    " Authorization: hunter2",
    "settings line":  "\n  token: hunter\n",
    "in a sentence":  " password: hunter",
    "plain word":     " secret: p@ssword",
    "Dockerfile":     " DB_PASSWORD hunter2",
    "short flag":     " -phunter2 -p hunter2",
    "flag":           " --db-password hunter -u ann:hunter",
    "prose":          " password is hunter2",
    "Chinese":        " 密码是hunter2",
    "vendor's key":   " sk-ant-api03-abcdefgh-ijklmnop",
    "AWS":            " AKIAIOSFODNN7EXAMPLE wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
    "JWT":            " eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln",
    "hex":            " 9f86d081884c7d659a2feaa0c55ad015",
    "UUID":           " 123e4567-e89b-12d3-a456-426614174000",
}  # fmt: skip


@pytest.mark.parametrize("pasted", PASTED.values(), ids=list(PASTED))
def test_code_and_keys_are_no_part_of_a_query(pasted):
    assert query_from(ASKED + pasted, 400) == ASKED


@pytest.mark.parametrize(
    "typed",
    [
        "Is postgres://ann:hunter@db/x right?",
        "Is <password>hunter2</password> right?",
        "Is define('DB_PASSWORD', 'hunter2'); right?",
        'Is {"token": "hunter"} right?',
        "密码是hunter2对吗right?",
    ],
)
def test_a_secret_is_taken_from_the_middle_of_a_question(typed):
    query = query_from(typed, 400)
    assert "hunter" not in query and query.endswith("right?")


@pytest.mark.parametrize(
    "typed",
    [
        "Turkey: population in 2026",
        "What does `asyncio.timeout` raise in Python 3.11.4?",
        "Is Qwen2.5-Coder-32B-Instruct better, and how do I rotate an API key safely?",
        "Summarise https://github.com/Example/tides2/blob/main/docs/Guide/index.md",
        "CVE-2026-12345 ArrayIndexOutOfBoundsException NODE_ENV=production",
        "布雷斯特今天几点涨潮",
        "密码：忘记了怎么办",
        "primary key: how to choose one in Postgres",
        "foreign key: cascade or restrict",
        "Khyber Pass: history",
        "Victoria's Secret: latest earnings",
        "Forgot password: what now?",
        "Cookie: the best recipe",
        "Prior authorization: usual waiting times",
        "SyntaxError: Unexpected token: punc",
        "Is sorted with key=len stable?",
        "Is the key 2048-bit, and the token ERC-20?",
        "hf_hub_download_timeout with Wav2Vec2ForSequenceClassification or Qwen2ForCausalLM",
        "How do I escape ``` in Markdown?",
        "How do I style the <code> tag?",
        "mkdir -p src/main and docker run -p 8080:80",
    ],
)
def test_a_plain_question_is_its_own_query(typed):
    assert query_from(typed, 400) == typed


@pytest.mark.parametrize("asked", [ASKED, ""], ids=["a question", "only code"])
async def test_a_forced_search_leaves_pasted_code_out(asked, connect, upstream, web):
    client = await connect(Responses)
    tools = [{"type": "web_search"}]
    await client.ask(asked + PASTED["fence"], tools=tools, tool_choice="required")
    assert web.queries == [asked] * bool(asked) and "hunter2" in upstream.prompt()


KEYS = {
    "Anthropic's, at home": ("sk-ant-api03-x", "https://api.anthropic.com",      None),
    "at a lookalike":       ("sk-ant-api03-x", "https://notanthropic.com",       "anthropic.com"),
    "in a path":            ("sk-ant-oat01-x", "https://a.test/.anthropic.com",  "anthropic.com"),
    "OpenAI's":             ("sk-proj-x",      "https://api.deepseek.com",       "openai.com"),
    "of no known vendor":   ("sk-0123456789",  "https://api.deepseek.com",       None),
}  # fmt: skip


@pytest.mark.parametrize(("key", "url", "issuer"), KEYS.values(), ids=list(KEYS))
def test_a_key_is_known_by_its_vendor(key, url, issuer):
    assert other_issuer(key, url) == issuer


@pytest.mark.parametrize("model", ["chat-native", "messages-native"])
@pytest.mark.parametrize("route_asks", [False, True])
async def test_a_vendors_key_goes_elsewhere_only_if_the_route_asks(
    route_asks, model, gateway, http, upstream
):
    url = await gateway({"upstream": upstream.url}, forward_any_key=route_asks)
    client = Messages(url, http, model, key="sk-ant-api03-secret")
    await client.ask("Hi")
    await client.sdk.models.list()
    assert ("sk-ant-" in str(upstream.seen[0].headers)) == route_asks
    assert "sk-ant-" not in str(upstream.listings[0].headers)


async def test_a_refusal_says_that_the_key_was_held_back(gateway, http, upstream):
    upstream.play(refuse(401, "No key."))
    with pytest.raises(FAILURES, match=r"No key.*anthropic\.com.*forward_any_key"):
        await Messages(await gateway(), http, "chat-native", key="sk-ant-api03-x").ask("Hi")


CODEX = {"user-agent": "codex_exec/0.177.3 (Debian 12.0.0; x86_64)"}
INJECTIONS = {
    "an SDK":           ({},                                        None,     True),
    "Codex":            (CODEX,                                     None,     False),
    "Codex, embedded":  ({"originator": "x", "x-codex-window-id": "1"}, None, False),
    "Claude Code":      ({"user-agent": "claude-cli/2.1.358"},      None,     False),
    "the route's wish": (CODEX,                                     "always", True),
}  # fmt: skip


@pytest.mark.parametrize(("headers", "inject", "gets"), INJECTIONS.values(), ids=list(INJECTIONS))
async def test_a_client_that_declares_search_gets_none_unasked(
    headers, inject, gets, connect, upstream
):
    client = await connect(Responses, inject=inject)
    await client.ask("Hi", tools=[], extra_headers=headers)
    await client.ask("Hi", extra_headers=headers)
    assert ["websearch" in seen.tools for seen in upstream.seen] == [gets, True]


async def test_codex_that_cannot_ask_for_search_is_warned_of_once(connect, caplog):
    client = await connect(Responses)
    lite = CODEX | {"x-openai-internal-codex-responses-lite": "true"}
    for _ in range(2):
        await client.ask("Hi", tools=[], extra_headers=lite)
    assert caplog.text.count('inject = "always"') == 1


def tools_with(**fetch_options):
    fetcher = {"type": "web_fetch_20260309", "name": "web_fetch"} | fetch_options
    return [Messages.SEARCH, fetcher, SHELL | {"input_schema": SHELL_SCHEMA}]


def naming(kind, *names):
    return {"type": kind, "tools": [{"type": "tool_reference", "name": name} for name in names]}


NONE = {"type": "none"}
URL_SOURCES = {
    "unset":             ({},                                                   "user shell page"),
    "no user":           ({"user_input": NONE},                                 "shell page"),
    "no client tool":    ({"client_tool_results": NONE},                        "user page"),
    "only that tool":    ({"client_tool_results": naming("only", "shell")},     "user shell page"),
    "all but that tool": ({"client_tool_results": naming("except", "shell")},   "user page"),
    "no server tool":    ({"server_tool_results": NONE},                        "user shell"),
    "only pages":        ({"server_tool_results": naming("only", "web_fetch")}, "user shell"),
    "all but searches":  ({"server_tool_results": naming("except", "web_search")}, "user shell"),
}  # fmt: skip


@pytest.mark.parametrize(("sources", "opened"), URL_SOURCES.values(), ids=list(URL_SOURCES))
async def test_url_sources_say_what_may_be_opened(sources, opened, connect, upstream, web):
    paths = {"user", "shell", "page"}
    upstream.play(
        Say(calls=[search("local"), ("shell", {"cmd": "ls"})]),
        Say(calls=[fetch(f"{web.url}/{path}") for path in paths]),
        Say("Done."),
    )
    client, tools = await connect(Messages), tools_with(url_sources=sources)
    await client.ask(f"See {web.url}/user", tools=tools)
    client.history += client.results(f"{web.url}/shell")
    await client.send(tools=tools)
    assert {path[1:] for path in web.fetched} & paths == set(opened.split())
    assert client.raw.to_json().count("url_not_in_prior_context") == 3 - len(opened.split())


@pytest.mark.parametrize(
    "sources",
    [
        {"user_input": naming("only", "shell")},
        {"client_tool_results": {"type": "some"}},
        {"client_tool_results": naming("except", "shel")},
        {"user_inputs": NONE},
    ],
)
async def test_url_sources_that_are_not_understood_are_refused(sources, connect):
    with pytest.raises(FAILURES, match=r"400.*url_sources"):
        await (await connect(Messages)).ask("Hi", tools=tools_with(url_sources=sources))


FRESHNESS = {
    "by default":      ({},                   {},               1),
    "the client asks": ({"use_cache": False}, {"fresh": False}, 2),
    "the model asks":  ({},                   {"fresh": True},  2),
}  # fmt: skip


@pytest.mark.parametrize(("options", "arguments", "reads"), FRESHNESS.values(), ids=list(FRESHNESS))
async def test_a_page_is_read_anew_on_request(options, arguments, reads, connect, upstream, web):
    url = f"{web.url}/status"
    call = Say(calls=[("webfetch", {"url": url} | arguments)])
    upstream.play(call, call, Say("Done."))
    await (await connect(Messages)).ask(f"See {url}", tools=tools_with(**options))
    assert web.fetched.count("/status") == reads


async def test_a_local_model_is_not_reached_through_the_proxy(connect, upstream, web, monkeypatch):
    """The search engine stands in for the proxy, as it records what it is sent."""
    for name in ("HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, web.url)
    assert (await (await connect(Chat)).ask("Hi")).text == "Hello."
    assert len(upstream.seen) == 1 and not web.requests
