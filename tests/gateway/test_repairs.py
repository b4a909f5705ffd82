"""What an upstream refuses is repaired and remembered, and what it takes is left alone."""

# The refusals are quoted whole, a row each.
# ruff: noqa: E501

import itertools
import json
import re
from functools import partial

import pytest

from tests.gateway.clients import CLIENTS, FAILURES, Chat, Messages, Responses
from tests.gateway.documents import sections
from tests.gateway.upstream import Say, chunk, heredoc, refuse, search, stream
from webseam.gateway._json import without
from webseam.gateway._upstream import memory
from webseam.gateway._upstream.repairs.table import REPAIRS

CHAT = "/v1/chat/completions"
LONG_NAME = "mcp__plugin_" + "x" * 60
SCHEMA = {
    "type": "object",
    "properties": {
        "const": {"const": "a"},
        "names": {"anyOf": [{"propertyNames": {}, "type": ["null", "object"]}]},
        "list": {"type": "array", "default": [{"propertyNames": 1}]},
    },
}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
CALLS = [
    {"id": f"call_{n}", "type": "function", "function": {"name": LONG_NAME, "arguments": "{}"}}
    for n in range(2)
]
AWKWARD = {
    "max_tokens": 32_000,
    "reasoning_effort": "high",
    "tools": [{"type": "function", "function": {"name": LONG_NAME, "parameters": SCHEMA}}],
    "messages": [
        {"role": "system", "content": "<a>"},
        {"role": "user", "content": [{"type": "text", "text": "<b>"}, PICTURE]},
        {"role": "system", "content": "<c>"},
        {"role": "assistant", "content": None, "tool_calls": CALLS},
        {"role": "tool", "tool_call_id": "call_0", "content": "<d>"},
        {"role": "tool", "tool_call_id": "call_1", "content": "<e>"},
        {"role": "user", "content": "<f>"},
        {"role": "assistant", "content": "<g>", "reasoning_content": "Hm."},
        {"role": "user", "content": "<h>"},
        {"role": "user", "content": "<i>"},
    ],
}


def picky(objects_to, status, message, otherwise=None):
    """An upstream that refuses each request to which it objects."""

    async def step(exchange):
        answer = otherwise or Say("Done.")
        await (refuse(status, message) if objects_to(exchange.body) else answer)(exchange)

    return step


def has(text):
    return lambda body: text in json.dumps(body)


def roles(body):
    return [message["role"] for message in body["messages"]]


def calls(body):
    return [message["tool_calls"] for message in body["messages"] if message.get("tool_calls")]


def has_late_system(body):
    return "system" in roles(body)[1:]


def has_user_after_tool(body):
    return ("tool", "user") in itertools.pairwise(roles(body))


def does_not_alternate(body):
    turns = [role for role in roles(body) if role != "system"]
    return has_late_system(body) or turns != (["user", "assistant"] * len(turns))[: len(turns)]


def has_a_call_with_no_thought(body):
    return any("tool_calls" in m and "reasoning_content" not in m for m in body["messages"])


def has_long_ids(body):
    return not all(re.fullmatch("[A-Za-z0-9]{9}", c["id"]) for turn in calls(body) for c in turn)


def over(cap):
    return lambda body: body.get("max_tokens", 0) > cap


GEMINI = "Invalid JSON payload received. Unknown name \"{}\" at 'tools[0].x[1].value': {}"
REFUSALS = {
    "image, DeepSeek": (has("image_url"), 400, "messages[7]: unknown variant `image_url`, expected `text`"),
    "image, llama-server": (has("image_url"), 500, "image input is not supported - hint: provide the mmproj"),
    "image, vLLM": (has("image_url"), 400, "qwen3 is not a multimodal model"),
    "no image, vLLM": (has("image_url"), 400, "At most 0 image(s) may be provided in one prompt."),
    "image, OpenRouter": (has("image_url"), 404, "No endpoints found that support image input"),
    "image, OpenAI": (has("image_url"), 400, "Invalid content type. image_url is only supported by certain models"),
    "image, Mistral": (has("image_url"), 400, "Image input is not enabled for this model"),
    "image, GLM": (has("image_url"), 400, "messages.content.type is invalid, allowed values: ['text']"),
    "late system, Qwen": (has_late_system, 500, "Jinja Exception: System message must be at the beginning."),
    "user after tool": (has_user_after_tool, 400, "Unexpected role 'user' after role 'tool'"),
    "Devstral": (has_user_after_tool, 400, "roles must alternate user and assistant roles except for tool calls"),
    "Gemma 3": (does_not_alternate, 400, "Conversation roles must alternate user/assistant/user/assistant/..."),
    "Gemma 2": (lambda body: "system" in roles(body), 400, "System role not supported"),
    "ids, Mistral": (has_long_ids, 400, "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."),
    "one call, Llama": (lambda body: len(calls(body)[0]) > 1, 400, "This model only supports single tool-calls at once!"),
    "tools, Ollama": (has('"tools"'), 400, "registry.ollama.ai/library/gemma3:4b does not support tools"),
    "tools, vLLM": (has('"tools"'), 400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    "tools, llama-server": (has('"tools"'), 500, "tools param requires --jinja flag"),
    "long name": (has(LONG_NAME), 400, "Invalid 'tools[3].function.name': string too long. Expected a string with maximum length 64"),
    "keyword": (has('"propertyNames": {}'), 400, GEMINI.format("propertyNames", "Cannot find field.")),
    "list of types": (has('"type": ['), 400, GEMINI.format("type", "Proto field is not repeating, cannot start list.")),
    "no items": (lambda body: not has('"items"')(body), 400, "parameters.properties[list].items: missing field."),
    "thinking, Ollama": (has("reasoning_effort"), 400, '"smol" does not support thinking'),
    "effort, Qwen": (has("reasoning_effort"), 500, "Unexpected reasoning effort high. Supported types are xhigh (default), medium, and low."),
    "thoughts wanted": (has_a_call_with_no_thought, 400, "The `reasoning_content` in the thinking mode must be passed back to the API."),
    "thoughts unwanted": (has("reasoning_content"), 400, "property 'reasoning_content' is unsupported"),
    "limit's name": (has('"max_tokens"'), 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
    "no stated cap": (over(4_096), 400, "max_tokens is too large for this model"),
}  # fmt: skip


@pytest.mark.parametrize("refusal", REFUSALS.values(), ids=list(REFUSALS))
async def test_a_refusal_is_repaired_and_remembered_for_that_model(
    refusal, gateway, http, upstream
):
    upstream.play(picky(*refusal))
    url = await gateway(models=["*"], inject="requested")

    async def requests_for(model):
        upstream.seen.clear()
        assert "Done." in (await http.post(url + CHAT, json=AWKWARD | {"model": model})).text
        assert all(f"<{letter}>" in upstream.prompt() for letter in "abcdefghi")
        return [without(body, "stream", "stream_options") for body in upstream.bodies]

    first, again, other = [await requests_for(model) for model in ("one", "one", "two")]
    assert first[0] == AWKWARD | {"model": "one"}
    assert again == first[-1:] and len(other) == len(first) > 1


async def test_several_refusals_are_repaired_in_one_request(post, upstream):
    names = ("image, vLLM", "Gemma 2", "Gemma 3", "long name", "thinking, Ollama", "no stated cap")
    step = Say("Done.")
    for name in names:
        step = picky(*REFUSALS[name], otherwise=step)
    upstream.play(step)
    assert "Done." in (await post(CHAT, AWKWARD)).text


CAPS = [
    "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
    "<400> InternalError.Algo.InvalidParameter: Range of max_tokens should be [1, 4096]",
    "max_tokens is too large: 32000. This model supports at most 4096 completion tokens",
    "max_tokens: 32000 > 4096, which is the maximum allowed number of output tokens for m-20250",
    "integer above maximum value, expected a value <= 4096, but got 32000 instead.",
    "`max_tokens` must be less than or equal to `4,096`, less than the `context_window`",
]


@pytest.mark.parametrize("model", ["chat-native", "messages-native"])
@pytest.mark.parametrize("message", CAPS)
async def test_a_limit_is_lowered_to_the_cap_and_a_smaller_one_is_kept(
    message, model, connect, upstream
):
    upstream.play(picky(over(4_096), 400, message))
    client = await connect(Chat, model)
    for limit in (32_000, 20_000, 100):
        await client.ask("Hi", max_tokens=limit, reasoning_effort="high")
    assert [body["max_tokens"] for body in upstream.bodies] == [32_000, 4_096, 4_096, 100]
    assert upstream.bodies[1].get("thinking", {}).get("budget_tokens", 0) < 4_096


async def test_a_thinking_budget_shrinks_with_a_limit_that_is_dropped(connect, upstream):
    upstream.play(picky(over(8_192), *REFUSALS["no stated cap"][1:]))
    client = await connect(Messages, "messages-native", streamed=True)
    await client.ask("Hi", max_tokens=32_000, thinking={"type": "enabled", "budget_tokens": 31_999})
    assert upstream.bodies[-1]["thinking"]["budget_tokens"] < upstream.bodies[-1]["max_tokens"]


ROOM = {
    "'max_tokens' or 'max_completion_tokens' is too large: 32000. This model's maximum context "
    "length is 32768 tokens and your request has 17459 input tokens (32000 > 32768 - 17459).": 15_309,
    "This model's maximum context length is 32768 tokens. However, you requested 32000 output "
    "tokens and your prompt contains at least 769 input tokens": None,
    "This model's maximum context length is 32768 tokens. However, you requested 42000 tokens "
    "(10000 in the messages, 32000 in the completion).": 22_768,
    "`inputs` tokens + `max_new_tokens` must be <= 32768. Given: 3000 `inputs` tokens and 32000 "
    "`max_new_tokens`": 29_768,
}


@pytest.mark.parametrize(("message", "room"), ROOM.items(), ids=range(len(ROOM)))
async def test_the_room_left_in_a_window_is_not_remembered(message, room, connect, upstream):
    upstream.play(refuse(400, message), Say("Done."))
    client = await connect(Chat)
    for _ in range(2):
        await client.ask("Hi", max_tokens=32_000)
    assert [body.get("max_tokens") for body in upstream.bodies] == [32_000, room, 32_000]


OVERFLOWS = {
    "request (6031 tokens) exceeds the available context size (4096 tokens), try increasing it": True,
    "This model's maximum context length is 4096 tokens. However, your messages resulted in 6031 tokens.": True,
    "'max_tokens' is too large: 9. This model's maximum context length is 4096 tokens and your request has 6031 input tokens": True,
    "prompt is too long: 6031 tokens > 4096 maximum": True,
    "The input token count (6031) exceeds the maximum number of tokens allowed (4096)": True,
    "This model's maximum prompt length is 4096 but the request contains 6031 tokens.": True,
    "prompt token count of 6031 exceeds the limit of 4096": True,
    "input (6031 tokens) is larger than the max context size (4096 tokens). skipping": True,
    "max_tokens must be at least 1, got -17981.": False,
    "Your input exceeds the context window of this model.": False,
    "Range of input length should be [1, 30720]": False,
    "Your request exceeded model token limit": False,
    "The number of tokens to keep from the initial prompt is greater than the context length": False,
}  # fmt: skip


@pytest.mark.parametrize(("message", "has_sizes"), OVERFLOWS.items(), ids=range(len(OVERFLOWS)))
async def test_an_overflow_is_told_in_each_clients_terms(
    message, has_sizes, gateway, http, upstream
):
    upstream.play(refuse(500, message))
    url, errors = await gateway(fallback_models=["messages-native"]), []
    for kind in CLIENTS:
        with pytest.raises(FAILURES) as caught:
            await kind(url, http, "chat-native").ask("Hi")
        assert caught.value.status_code == 400
        errors.append(caught.value.response.json()["error"])
    assert [error["code"] for error in errors[:2]] == ["context_length_exceeded"] * 2
    sizes = ": 6031 tokens > 4096 maximum" if has_sizes else "."
    assert errors[2]["message"].startswith(f"prompt is too long{sizes}") and len(upstream.seen) == 3


GO_TIMEOUT = "context deadline exceeded (Client.Timeout or context cancellation while reading body)"


@pytest.mark.parametrize("message", ["Not on a Tuesday.", GO_TIMEOUT])
@pytest.mark.parametrize("status", [400, 404, 500])
async def test_an_unknown_refusal_is_passed_on_as_it_came(status, message, post, upstream):
    upstream.play(refuse(status, message))
    response = await post(CHAT, AWKWARD)
    assert (response.status_code, len(upstream.seen)) == (status, 1)
    assert response.json()["error"]["message"] == message


MISTAKES = {
    "a limit below the range": ({"max_tokens": -1}, "the valid range of max_tokens is [1, 8192]"),
    "a limit below one": ({"max_tokens": -1}, "max_tokens must be at least 1, got -1."),
    "one kind of image": ({}, "This model does not support image/bmp. Image format is not supported."),
}  # fmt: skip


@pytest.mark.parametrize(("options", "message"), MISTAKES.values(), ids=list(MISTAKES))
async def test_one_clients_mistake_teaches_nothing(options, message, post, upstream):
    upstream.play(refuse(400, message), Say("Done."))
    response = await post(CHAT, AWKWARD | options)
    assert response.status_code == 400 and "context_length" not in response.text


async def test_a_repair_that_does_not_help_is_forgotten(connect, upstream):
    refusal = refuse(400, "This model does not support tools")
    upstream.play(refusal, refusal, Say("Done."))
    client = await connect(Chat)
    with pytest.raises(FAILURES, match="support tools"):
        await client.ask("Hi")
    await client.send()
    assert ["tools" in body for body in upstream.bodies] == [True, False, True]


async def test_the_memory_is_bounded(connect, upstream, monkeypatch):
    monkeypatch.setattr(memory, "MAX_REMEMBERED_MODELS", 1)
    upstream.play(picky(*REFUSALS["tools, Ollama"]))
    client = await connect(Chat, models=["*"])
    for client.model in ("one", "two", "one"):
        await client.ask("Hi")
    assert len(upstream.seen) == 6


async def test_a_refusal_is_read_where_a_router_relays_it(connect, upstream):
    async def relayed(exchange):
        raw = {"raw": '{"error": "x does not support tools"}'}
        exchange.reply({"error": {"message": "Provider returned error", "metadata": raw}}, 400)

    upstream.play(relayed, Say("Done."))
    assert (await (await connect(Chat)).ask("Hi")).text == "Done."


@pytest.mark.parametrize("kind", CLIENTS)
async def test_a_model_without_tools_still_searches(kind, connect, upstream, web):
    upstream.play(refuse(400, "m does not support tools"), Say(heredoc(search("a"))), Say("Done."))
    assert (await (await connect(kind, streamed=True)).ask("Hi")).text == "Done."
    assert web.queries == ["a"] and "tools" not in upstream.bodies[-1]


TOOL_MODES = {
    "google/gemma-3-27b-it": (None,     False),
    "gemma3n:e4b":           (None,     False),
    "gemma-3-tuned":         ("native", True),
    "gemma-4-31B":           (None,     True),
    "functiongemma-3":       (None,     True),
}  # fmt: skip


@pytest.mark.parametrize("model", TOOL_MODES)
async def test_a_template_that_ignores_tools_is_told_of_them_in_text(model, connect, upstream):
    tool_mode, gets_tools = TOOL_MODES[model]
    await (await connect(Chat, upstream_model=model, tool_mode=tool_mode)).ask("Hi")
    assert ("tools" in upstream.bodies[0]) == gets_tools and "websearch" in upstream.prompt()


LLAMA_CPP = {
    "no tools":      ({"chat_template_caps": {"supports_tools": False}}, None,     False),
    "tools":         ({"chat_template_caps": {"supports_tools": True}},  None,     True),
    "an old server": ({"total_slots": 1},                                None,     True),
    "no JSON":       ("Not found",                                       None,     True),
    "told":          ({"chat_template_caps": {"supports_tools": False}}, "native", True),
}  # fmt: skip


@pytest.mark.parametrize(("props", "mode", "gets_tools"), LLAMA_CPP.values(), ids=list(LLAMA_CPP))
async def test_llama_cpp_is_asked_whether_its_template_has_tools(
    props, mode, gets_tools, connect, upstream
):
    async def as_llama_cpp(exchange):
        exchange.start = partial(exchange.start, server="llama.cpp")
        await Say("With tools." if exchange.tools else "In text.")(exchange)

    upstream.play(as_llama_cpp)
    upstream.listing = props
    client = await connect(Chat, streamed=True, upstream_model="a/b&c", tool_mode=mode)
    assert (await client.ask("Hi")).text == ("With tools." if gets_tools else "In text.")
    assert "websearch" in upstream.prompt()
    asked = [exchange.path for exchange in upstream.listings]
    assert asked == ([] if mode else ["/props?model=a%2Fb%26c"])


@pytest.mark.parametrize(("build", "said"), [("b6412-3c585b3", "In text."), ("fp_1a", "Untold.")])
async def test_llama_cpp_is_known_behind_a_proxy(build, said, connect, upstream):
    async def by_proxy(exchange):
        text = "Untold." if exchange.tools else "In text."
        await stream(chunk("stop", content=text) | {"system_fingerprint": build})(exchange)

    upstream.play(by_proxy)
    upstream.listing = {"chat_template_caps": {"supports_tools": False}}
    assert (await (await connect(Chat, streamed=True, tool_mode=None)).ask("Hi")).text == said


async def test_the_client_gets_its_own_long_name_back(post, upstream):
    async def call_the_chosen(exchange):
        await Say(calls=[(exchange.body["tool_choice"]["function"]["name"], {})])(exchange)

    names = [LONG_NAME + "a", LONG_NAME + "b"]
    tools = [{"type": "function", "function": {"name": name}} for name in names]
    upstream.play(picky(*REFUSALS["long name"], otherwise=call_the_chosen))
    reply = (await post(CHAT, AWKWARD | {"tools": tools, "tool_choice": tools[1]})).json()
    assert reply["choices"][0]["message"]["tool_calls"][0]["function"]["name"] == names[1]


async def test_a_property_with_a_keywords_name_stays(post, upstream):
    lines = (GEMINI.format(word, "Cannot find field.") for word in ("const", "propertyNames"))
    upstream.play(refuse(400, "\n".join(lines)), Say("Done."))
    await post(CHAT, AWKWARD)
    assert upstream.bodies[1]["tools"][0]["function"]["parameters"]["properties"] == {
        "const": {"type": "string", "enum": ["a"]},
        "names": {"anyOf": [{"type": ["null", "object"]}]},
        "list": SCHEMA["properties"]["list"],
    }


async def test_only_the_refused_level_of_effort_is_dropped(connect, upstream):
    upstream.play(picky(has('"high"'), *REFUSALS["effort, Qwen"][1:]))
    client = await connect(Responses)
    for effort in ("high", "low", "high"):
        await client.ask("Hi", reasoning={"effort": effort})
    assert [body.get("reasoning_effort") for body in upstream.bodies] == ["high", None, "low", None]


EFFORTS = {
    "unasked":  ({},                                                         None),
    "named":    ({"output_config": {"effort": "low"}},                       "low"),
    "adaptive": ({"thinking": {"type": "adaptive"}},                         "high"),
    "budget":   ({"thinking": {"type": "enabled", "budget_tokens": 4_000}},  "medium"),
    "off":      ({"thinking": {"type": "disabled"}},                         "none"),
}  # fmt: skip


@pytest.mark.parametrize(("options", "effort"), EFFORTS.values(), ids=list(EFFORTS))
async def test_a_messages_clients_effort_reaches_a_chat_upstream(
    options, effort, connect, upstream
):
    await (await connect(Messages)).ask("Hi", **options)
    assert upstream.bodies[0].get("reasoning_effort") == effort


async def test_effort_that_we_translated_is_dropped_whatever_the_refusal_says(connect, upstream):
    upstream.play(picky(has("reasoning_effort"), 400, "Invalid API parameter."))
    client = await connect(Messages)
    assert (await client.ask("Hi", thinking={"type": "adaptive"})).text == "Done."


async def test_half_an_emoji_in_a_result_does_not_end_the_conversation(gateway, http, upstream):
    upstream.play(picky(has("\\ud83d"), 400, "invalid string: surrogate U+D800..U+DBFF must be"))
    body = json.dumps(AWKWARD | {"model": "chat-native"}).replace("<e>", "<e>\\ud83d")
    assert "Done." in (await http.post(await gateway() + CHAT, content=body)).text
    assert "<e>\N{REPLACEMENT CHARACTER}" in upstream.prompt()


def image(url):
    return {"type": "image_url", "image_url": {"url": url}}


MEDIA = {
    "png": PICTURE,
    "gif": image("data:image/gif;base64,AA=="),
    "link": image("https://a.test/a.png"),
    "webp": image("data:image/webp;base64,AA=="),
    "pdf": {"type": "file", "file": {"file_data": "data:application/pdf;base64,AA=="}},
    "upload": {"type": "file", "file": {"file_id": "file-1"}},
}
REFUSED_MEDIA = {
    "At most 1 image(s) may be provided in one prompt.": "png gif link",
    "At most 3 image(s) may be provided in one request.": "png",
    "Unsupported chat content part type: 'file'": "pdf upload",
    "unsupported content[].type": "pdf upload",
    "invalid message format": "pdf upload",
    "invalid image input": "gif link",
    "image URLs are not currently supported, please use base64 encoded data instead": "link",
}


@pytest.mark.parametrize(("message", "refused"), REFUSED_MEDIA.items())
async def test_only_the_refused_media_become_notes(message, refused, post, upstream):
    upstream.play(refuse(400, message), Say("Done."))
    history = [{"role": "user", "content": [part]} for part in MEDIA.values()]
    assert "Done." in (await post(CHAT, {"messages": history})).text
    sent = dict(zip(MEDIA, upstream.bodies[1]["messages"], strict=True))
    assert [name for name in MEDIA if "left out" in sent[name]["content"]] == refused.split()


PREFILLS = {
    "Assistant response prefill is incompatible with enable_thinking.": "user",
    "Cannot have 2 or more assistant messages at the end of the list.": "assistant",
}


@pytest.mark.parametrize(("message", "ends_a_prefill"), PREFILLS.items())
async def test_the_user_speaks_last_where_that_is_needed(
    message, ends_a_prefill, connect, upstream
):
    upstream.play(refuse(400, message), Say("Done."))
    client = await connect(Chat)
    for count in (2, 1):
        client.history = [{"role": r, "content": "So"} for r in ["user"] + ["assistant"] * count]
        await client.send()
    assert [roles(body)[-1] for body in upstream.bodies] == ["assistant", "user", ends_a_prefill]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"grammar": 'root ::= "a"'}, "Cannot use custom grammar constraints with tools."),
        ({"logprobs": True, "stream": True}, "logprobs is not supported with tools + stream"),
    ],
)
async def test_our_tool_gives_way_unless_it_was_asked_for(option, message, gateway, http, upstream):
    upstream.play(
        picky(lambda body: "tools" in body and option.keys() <= body.keys(), 400, message)
    )
    url, plain = await gateway() + CHAT, {"model": "chat-native", "messages": AWKWARD["messages"]}
    for asked in ({"web_search_options": {}}, {"tools": AWKWARD["tools"]}):
        assert (await http.post(url, json=plain | option | asked)).status_code == 400
    assert "Done." in (await http.post(url, json=plain | option)).text
    await http.post(url, json=plain)
    assert upstream.seen[-1].tools == ["websearch"]


PROMPTS = {
    "cut":            ("High water is at noon. " * 2_000, 4_096,  True),
    "cut, Chinese":   ("今天中午涨潮。" * 2_000,          4_096,  True),
    "whole":          ("High water is at noon. " * 2_000, 12_000, False),
    "whole, Russian": ("Прилив будет в полдень. " * 2_000, 14_000, False),
    "no count":       ("High water is at noon. " * 2_000, 0,      False),
}  # fmt: skip


@pytest.mark.parametrize(("text", "counted", "warns"), PROMPTS.values(), ids=list(PROMPTS))
async def test_a_prompt_that_was_cut_in_silence_is_logged(
    text, counted, warns, connect, upstream, caplog
):
    upstream.play(stream(chunk("stop", content="So.") | {"usage": {"prompt_tokens": counted}}))
    await (await connect(Chat)).ask(text)
    assert ("OLLAMA_CONTEXT_LENGTH" in caplog.text) == warns


COUNTS = {
    "the question alone": (35,  None,     1),
    "with the tools":     (300, None,     0),
    "no count":           (0,   None,     0),
    "told":               (35,  "native", 0),
}  # fmt: skip


@pytest.mark.parametrize(("counted", "mode", "warnings"), COUNTS.values(), ids=list(COUNTS))
async def test_tools_that_were_dropped_in_silence_are_logged_once(
    counted, mode, warnings, connect, upstream, caplog
):
    upstream.play(stream(chunk("stop", content="So.") | {"usage": {"prompt_tokens": counted}}))
    client = await connect(Chat, streamed=True, tool_mode=mode)
    for _ in range(2):
        await client.ask("When is high water?")
    assert caplog.text.count("--tool-mode text") == warnings


async def test_tools_that_a_server_need_not_show_bring_no_warning(post, upstream, caplog):
    """Templates leave out a schema's depths, and a repair or the client may take ours away."""
    schema = {"type": "object", "$defs": {"port": {"enum": ["Brest"] * 1_000}}}
    tools = [{"type": "function", "function": {"name": "tide", "parameters": schema}}]
    asked = {"messages": [{"role": "user", "content": "When is high water?"}]}
    upstream.play(stream(chunk("stop", content="So.") | {"usage": {"prompt_tokens": 300}}))
    assert "So." in (await post(CHAT, asked | {"tools": tools}, tool_mode=None)).text
    upstream.play(
        refuse(400, "Cannot use custom grammar constraints with tools."),
        stream(chunk("stop", content="So.") | {"usage": {"prompt_tokens": 35}}),
    )
    assert "So." in (await post(CHAT, asked, tool_mode=None)).text
    upstream.play(stream(chunk("stop", content="So.") | {"usage": {"prompt_tokens": 35}}))
    assert "So." in (await post(CHAT, asked | {"tool_choice": "none"}, tool_mode=None)).text
    assert "--tool-mode text" not in caplog.text


@pytest.mark.parametrize("odd", ["n/a", [], [1], 7, {"prompt_tokens": "35", "input_tokens": [1]}])
@pytest.mark.parametrize("protocol", ["chat", "messages"])
@pytest.mark.parametrize("is_whole", [False, True])
async def test_no_reply_is_failed_over_its_usage_or_build(odd, protocol, is_whole, post, upstream):
    odds, text = {"usage": odd, "system_fingerprint": odd}, {"type": "text", "text": "So."}
    said = {"content": "So."}
    choices = [{"message": said, "delta": said, "finish_reason": "stop"} | odds]
    whole = {"choices": choices, "content": [text], "stop_reason": "end_turn"} | odds
    events = [
        {"type": "message_start", "message": odds},
        {"type": "content_block_start", "index": 0, "content_block": text},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}} | odds,
    ]

    async def reply(exchange):
        exchange.reply(whole)

    upstream.play(reply if is_whole else stream(*([whole] if protocol == "chat" else events)))
    asked = {"model": f"{protocol}-native", "messages": [{"role": "user", "content": "Hi"}]}
    answer = await post(CHAT, asked, tool_mode=None)
    assert answer.json()["choices"][0]["message"]["content"] == "So."


def test_every_repair_is_documented():
    first_cells = re.findall(r"^\| (`.*?) \|", sections("gateway-upstreams.md")["Refusals"], re.M)
    assert set(re.findall(r"\w+", " ".join(first_cells))) == {repair.name for repair in REPAIRS}
