"""A scripted model that speaks both upstream protocols, and is as strict as the real ones."""

import json
import re

import attrs

from tests.gateway.loopback import Loopback

MARKER = "RCC_TOOL_CALLS_JSON"
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


def heredoc(*calls):
    body = json.dumps({"tool_calls": [{"name": name, "input": args} for name, args in calls]})
    return f"<<{MARKER}\n{body}\n{MARKER}"


def search(query):
    return "websearch", {"query": query}


def fetch(url):
    return "webfetch", {"url": url}


@attrs.frozen
class Say:
    """One turn. A model whose name has `text` in it writes its calls as a heredoc."""

    text: str = ""
    calls: list = ()
    thought: str = ""
    then: object = None
    """Run once the text is out. If it returns true, the turn goes no further."""
    cut: bool = False

    async def __call__(self, exchange):
        text, calls = self.text, self.calls
        if calls and "text" in exchange.body["model"]:
            text, calls = f"{text}\n{heredoc(*calls)}", ()
        turn = len(exchange.body["messages"])
        calls = [(f"call_{turn}_{i}", name, args) for i, (name, args) in enumerate(calls)]
        if not exchange.body["stream"] and not self.then:
            exchange.reply(_chat_completion(self.thought, text, calls, self.cut))
            return
        speaks = _messages_events if exchange.path.endswith("/messages") else _chat_events
        before, after = speaks(self.thought, text, calls, self.cut)
        exchange.start()
        for event in before:
            exchange.event(event)
        if not (self.then and await self.then(exchange)):
            for event in after:
                exchange.event(event)
            if speaks is _chat_events:
                exchange.write("data: [DONE]\n\n")
        exchange.end()


def pieces(text, size=7):
    return [text[i : i + size] for i in range(0, len(text), size)]


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _argument_pieces(arguments):
    return pieces(_as_text(arguments))


def chunk(finish=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return head | {"choices": [choice]}


def _chat_events(thought, text, calls, cut):
    before = [chunk(role="assistant")]
    before += [chunk(reasoning_content=piece) for piece in pieces(thought)]
    before += [chunk(content=piece) for piece in pieces(text)]
    after = []
    for index, (call_id, name, arguments) in enumerate(calls):
        opening = {"id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        rest = ({"function": {"arguments": piece}} for piece in _argument_pieces(arguments))
        after += [chunk(tool_calls=[{"index": index, **part}]) for part in (opening, *rest)]
    after.append(chunk(_finish_reason(calls, cut)))
    return before, [*after, chunk() | {"choices": [], "usage": USAGE}]


def _chat_completion(thought, text, calls, cut):
    message = {"role": "assistant", "content": text or None, "reasoning_content": thought or None}
    message["tool_calls"] = [
        {"id": call_id, "type": "function", "function": {"name": name, "arguments": _as_text(args)}}
        for call_id, name, args in calls
    ]
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(calls, cut)}
    return chunk() | {"object": "chat.completion", "choices": [choice], "usage": USAGE}


def _finish_reason(calls, cut):
    return "length" if cut else "tool_calls" if calls else "stop"


def signature_of(thought):
    return f"signed:{thought}"


def _messages_events(thought, text, calls, cut):
    blocks = []
    if thought:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(thought)]
        deltas.append({"type": "signature_delta", "signature": signature_of(thought)})
        blocks.append(({"type": "thinking", "thinking": ""}, deltas))
    if text:
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces(text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    spoken = len(blocks)
    for call_id, name, arguments in calls:
        deltas = [
            {"type": "input_json_delta", "partial_json": p} for p in _argument_pieces(arguments)
        ]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    before = [{"type": "message_start", "message": {"usage": {"input_tokens": 10}}}]
    after = []
    for index, (block, deltas) in enumerate(blocks):
        (before if index < spoken else after).extend(
            [
                {"type": "content_block_start", "index": index, "content_block": block},
                *({"type": "content_block_delta", "index": index, "delta": d} for d in deltas),
                {"type": "content_block_stop", "index": index},
            ]
        )
    reason = "max_tokens" if cut else "tool_use" if calls else "end_turn"
    ending = {
        "type": "message_delta",
        "delta": {"stop_reason": reason},
        "usage": {"output_tokens": 5},
    }
    return before, [*after, ending, {"type": "message_stop"}]


def refuse(status, message, **headers):
    async def step(exchange):
        exchange.reply({"error": {"message": message}}, status, **headers)

    return step


def stream(*payloads):
    """A step that sends these events, and any strings among them as they are."""

    async def step(exchange):
        exchange.start()
        for payload in payloads:
            (exchange.event if isinstance(payload, dict) else exchange.write)(payload)
        exchange.end()

    return step


async def overloaded(exchange):
    error = {"type": "overloaded_error", "message": "The model is overloaded."}
    named = {"type": "error"} if exchange.path.endswith("/messages") else {}
    exchange.event(named | {"error": error})
    return True


def _check_chat(body):
    waiting = []
    for message in body["messages"]:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
            continue
        assert message["role"] in ("system", "user", "assistant"), "unknown role"
        assert not waiting, "a call has no result"
        calls = message.get("tool_calls") or ()
        assert all(isinstance(json.loads(c["function"]["arguments"]), dict) for c in calls)
        waiting = [call["id"] for call in calls]
    assert not waiting, "a call has no result"
    return [tool.get("function", {}).get("name") for tool in body.get("tools", ())]


def _check_messages(body):
    assert body["max_tokens"] > 0
    waiting, role = set(), "assistant"
    for message in body["messages"]:
        assert {role, message["role"]} == {"user", "assistant"}, "roles must alternate"
        role, blocks = message["role"], message["content"]
        assert blocks, "empty message"
        assert {b.get("tool_use_id") for b in blocks[: len(waiting)]} == waiting, (
            "results come first"
        )
        assert sum("tool_use_id" in block for block in blocks) == len(waiting), "stray result"
        waiting = {block["id"] for block in blocks if block["type"] == "tool_use"}
        assert all(re.fullmatch(r"[\w-]+", call_id) for call_id in waiting), "bad id"
        for block in blocks:
            assert block["type"] != "server_tool_use" and "citations" not in block
            if block["type"] == "thinking":
                assert block["signature"] == signature_of(block["thinking"]), "bad signature"
    return [tool["name"] for tool in body.get("tools", ())]


def tool_names(exchange):
    """Check the request as a vendor would, and return the names of its tools."""
    body = exchange.body
    names = (_check_messages if exchange.path.endswith("/messages") else _check_chat)(body)
    assert len(set(names)) == len(names), "a tool is declared twice"
    assert names or not {"tools", "tool_choice", "parallel_tool_calls"} & set(body), "no tools"
    assert "webseam1." not in json.dumps(body), "gateway state leaked"
    if "text" in body["model"]:
        assert not names and not re.search('"(tool_call_id|tool_use_id)"', json.dumps(body))
    return names


class Upstream(Loopback):
    """Plays its script a step a request, and repeats the last step."""

    def __init__(self):
        self.script = [Say("Hello.")]
        self.seen = []
        self.listings = []
        self.listing = {"data": [{"id": "qwen3"}, {"id": "llama4"}]}

    def play(self, *steps):
        self.script = list(steps)

    @property
    def bodies(self):
        return [exchange.body for exchange in self.seen]

    def prompt(self, index=-1):
        return json.dumps(self.bodies[index], ensure_ascii=False)

    async def handle(self, exchange):
        if exchange.method == "GET":
            self.listings.append(exchange)
            return exchange.reply(self.listing)
        self.seen.append(exchange)
        try:
            exchange.tools = tool_names(exchange)
        except (AssertionError, ValueError) as fault:
            return exchange.reply({"error": {"message": f"Invalid history: {fault}"}}, 418)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return await step(exchange)


def page_for(query):
    return f"https://example.org/{re.sub(r'[^a-z0-9]+', '-', query.lower())}"


class Web(Loopback):
    """Tavily's search API, and some pages. A query of `fail` is refused."""

    def __init__(self):
        self.queries = []
        self.fetched = []
        self.pause = None
        self.snippet = None
        self.answer = None
        self.requests = []

    async def handle(self, exchange):
        if exchange.method == "GET":
            self.fetched.append(exchange.path)
            page = f"High water is at noon. More at {self.url}/next"
            body, status = ("Gone.", 404) if "missing" in exchange.path else (page, 200)
            return exchange.reply(body, status, "text/plain")
        query = exchange.body["query"]
        self.queries.append(query)
        self.requests.append(exchange.body)
        if self.pause:
            await self.pause(exchange)
        if query == "fail":
            return exchange.reply({"detail": {"error": "No."}}, 400)
        first = {"url": page_for(query), "title": f"About {query}"}
        second = {
            "url": "https://other.test/a_(b)",
            "title": "Elsewhere",
            "content": "Other words.",
        }
        hits = [first | {"content": self.snippet or f"Fact about {query}."}, second]
        if query == "local":
            hits = [{"url": f"{self.url}/page", "title": "Here", "content": "A page."}]
        results = [] if query == "nothing" else hits
        return exchange.reply({"results": results, "answer": self.answer})
