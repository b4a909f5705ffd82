"""The official SDKs behind one face, so that a scenario is written once for all protocols."""

import json

import anthropic
import attrs
import httpx2
import openai

SHELL_SCHEMA = {"type": "object", "properties": {"cmd": {"type": "string"}}, "required": ["cmd"]}
SHELL = {"name": "shell", "description": "Run a command."}
FAILURES = (openai.APIError, anthropic.APIError)


@attrs.frozen
class Answer:
    text: str
    thought: str
    calls: list
    cited: list
    tokens: tuple
    searches: list | None = None
    """Whether each search succeeded, where the protocol shows it."""


def _words(*texts):
    return " ".join(" ".join(texts).split())


def _links(text, annotations):
    for note in annotations:
        span = text[note.start_index : note.end_index]
        assert span.startswith("[") and span.endswith(f"]({note.url})")
    return [note.url for note in annotations]


def _validated(kind, reply):
    """The SDKs accept any shape by default, so hold the reply to their declared types."""
    return kind.model_validate(reply.to_dict(warnings=False))


class Client:
    """Keeps its history as that SDK's users do, by appending what it received."""

    def __init__(self, url, http, model, *, streamed=False, key="sk-client"):
        self.model, self.streamed = model, streamed
        self.history = []
        self.pending = []
        self.raw = None
        self.events = []
        self.connect(url, http, key)

    def connect(self, url, http, key="sk-client"):
        self.sdk = openai.AsyncOpenAI(
            base_url=f"{url}/v1", api_key=key, http_client=http, max_retries=0
        )

    async def ask(self, question, **options):
        self.history.append({"role": "user", "content": question})
        return await self.send(**options)

    async def report(self, output):
        self.history += self.results(output)
        return await self.send()

    async def _collect(self, stream):
        self.events = [event async for event in stream]


class Chat(Client):
    async def send(self, **options):
        tool = {"type": "function", "function": SHELL | {"parameters": SHELL_SCHEMA}}
        request = {"model": self.model, "messages": self.history, "tools": [tool]} | options
        if self.streamed:
            usage = {"include_usage": True}
            async with self.sdk.chat.completions.stream(**request, stream_options=usage) as stream:
                await self._collect(stream)
                self.raw = await stream.get_final_completion()
        else:
            self.raw = await self.sdk.chat.completions.create(**request)
        choice = _validated(openai.types.chat.ChatCompletion, self.raw).choices[0]
        message, usage = choice.message, self.raw.usage
        self.history.append(message.to_dict())
        self.pending = message.tool_calls or []
        assert (choice.finish_reason == "tool_calls") == bool(self.pending)
        return Answer(
            _words(message.content or ""),
            getattr(message, "reasoning_content", ""),
            [(c.function.name, json.loads(c.function.arguments)) for c in self.pending],
            _links(message.content, [note.url_citation for note in message.annotations or ()]),
            (usage.prompt_tokens, usage.completion_tokens),
        )

    def results(self, output):
        return [{"role": "tool", "tool_call_id": c.id, "content": output} for c in self.pending]


class Responses(Client):
    async def send(self, **options):
        tools = [{"type": "web_search"}, SHELL | {"type": "function", "parameters": SHELL_SCHEMA}]
        request = {"model": self.model, "input": self.history, "tools": tools} | options
        if self.streamed:
            async with self.sdk.responses.stream(**request) as stream:
                await self._collect(stream)
                if (last := self.events[-1]).type == "response.failed":
                    request = httpx2.Request("POST", self.sdk.base_url)
                    raise openai.APIError(last.response.error.message, request, body=None)
                self.raw = await stream.get_final_response()
        else:
            self.raw = await self.sdk.responses.create(**request)
        output = _validated(openai.types.responses.Response, self.raw).output
        self.history += [item.to_dict() for item in output]
        self.pending = [item for item in output if item.type == "function_call"]
        texts = [part for item in output if item.type == "message" for part in item.content]
        return Answer(
            _words(*(part.text for part in texts)),
            "".join(part.text for item in output for part in getattr(item, "summary", ())),
            [(call.name, json.loads(call.arguments)) for call in self.pending],
            [url for part in texts for url in _links(part.text, part.annotations)],
            (self.raw.usage.input_tokens, self.raw.usage.output_tokens),
            [item.status == "completed" for item in output if item.type == "web_search_call"],
        )

    def results(self, output):
        return [
            {"type": "function_call_output", "call_id": c.call_id, "output": output}
            for c in self.pending
        ]


class Messages(Client):
    SEARCH = {"type": "web_search_20250305", "name": "web_search"}  # noqa: RUF012

    def connect(self, url, http, key="sk-client"):
        self.sdk = anthropic.AsyncAnthropic(
            base_url=url, api_key=key, http_client=http, max_retries=0
        )

    async def send(self, **options):
        tools = [self.SEARCH, SHELL | {"input_schema": SHELL_SCHEMA}]
        request = {"model": self.model, "messages": self.history, "tools": tools, "max_tokens": 999}
        if self.streamed:
            async with self.sdk.messages.stream(**request | options) as stream:
                await self._collect(stream)
                self.raw = await stream.get_final_message()
        else:
            self.raw = await self.sdk.messages.create(**request | options)
        message = _validated(anthropic.types.Message, self.raw)
        self.history.append(
            {"role": "assistant", "content": [b.to_dict() for b in message.content]}
        )

        def blocks(kind):
            return [block for block in message.content if block.type == kind]

        self.pending = blocks("tool_use")
        searches = [isinstance(b.content, list) for b in blocks("web_search_tool_result")]
        assert (message.stop_reason == "tool_use") == bool(self.pending)
        if not any("queries" in call.input for call in blocks("server_tool_use")):
            assert message.usage.server_tool_use.web_search_requests == sum(searches)
        return Answer(
            _words(*(block.text for block in blocks("text"))),
            "".join(block.thinking for block in blocks("thinking")),
            [(call.name, call.input) for call in self.pending],
            [citation.url for block in blocks("text") for citation in block.citations or ()],
            (message.usage.input_tokens, message.usage.output_tokens),
            searches,
        )

    def results(self, output):
        blocks = [
            {"type": "tool_result", "tool_use_id": c.id, "content": output} for c in self.pending
        ]
        return [{"role": "user", "content": blocks}]


CLIENTS = (Chat, Responses, Messages)
