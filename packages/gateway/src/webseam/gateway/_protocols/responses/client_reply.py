"""Write an OpenAI Responses reply: our calls appear as `web_search_call` items.

Codex returns those items without their results, but returns `reasoning` items whole. So each is
followed by a reasoning item whose `encrypted_content` holds the call and what it found.
"""

import time

from webseam.tools._arguments import distinct_queries

from ..._conversation.events import (
    Event,
    Outcome,
    ReasoningDelta,
    TextDelta,
    Turn,
    Usage,
    WebFinished,
    WebStarted,
)
from ..._conversation.values import SEARCH, Call, Conversation, Reasoning, new_id
from ..._errors import ContextOverflow, GatewayError
from ..._json import Json, only, present, strings, try_object, without
from .. import state
from ..reply import Reply, openai_error
from ..tools import freeform_input
from .toolbox import TOOL_SEARCH

_INCOMPLETE = {"length": "max_output_tokens", "filter": "content_filter"}
_ECHOED = (
    "instructions",
    "max_output_tokens",
    "max_tool_calls",
    "metadata",
    "reasoning",
    "temperature",
    "text",
    "tool_choice",
    "tools",
    "top_p",
    "parallel_tool_calls",
)


class ResponsesReply(Reply):
    error_body = staticmethod(openai_error)

    def __init__(self, request: Json, conversation: Conversation) -> None:
        super().__init__(request, conversation)
        self._declared = {tool.name: tool.native["responses"] for tool in conversation.tools}
        self._wants_results = "web_search_call.results" in strings(request, "include")
        self._echo = only(request, *_ECHOED)
        self._head = {
            "id": new_id("resp_"),
            "created_at": int(time.time()),
            "model": conversation.model,
        }
        self._output: list[Json] = []
        self._item: Json = {}
        self._pieces: list[str] = []
        self._sequence = 0
        self._ends_round = False
        self._event("created", response=self._response("in_progress") | self._echo)
        self.keep_alive()

    def _on(self, event: Event) -> None:
        match event:
            case TextDelta(text):
                self._write(text)
            case ReasoningDelta(text):
                self._think(text)
            case Reasoning():
                self._end_thought(event)
            case WebStarted(call, ends_round):
                self._ends_round = ends_round
                self._add("ws_", type="web_search_call", status="in_progress", action=_action(call))
                self._item_event("web_search_call.in_progress")
                self._item_event("web_search_call.searching")
            case WebFinished(call, outcome):
                self._end_web_call(call, outcome)
            case Call():
                self._call(event)

    def finish(self, turn: Turn) -> Json:
        reason = _INCOMPLETE.get(turn.stop)
        status = "incomplete" if reason else "completed"
        self._end_message(status)
        response = self._response(status) | self._echo
        response |= {"output": self._output, "usage": _usage(turn.context_usage)}
        response["incomplete_details"] = {"reason": reason} if reason else None
        self._event(status, response=response)
        return response

    def fail(self, error: GatewayError) -> None:
        details = {"code": _failure_code(error), "message": error.message}
        response = self._response("failed") | {"output": self._output, "error": details}
        self._event("failed", response=response)

    def keep_alive(self) -> None:
        """Repeat `in_progress`, since Codex counts a stream of comments as idle."""
        self._event("in_progress", response=self._response("in_progress"))

    def _write(self, text: str) -> None:
        if self._item.get("type") != "message":
            self._add("msg_", type="message", role="assistant", status="in_progress", content=[])
            self._item_event("content_part.added", content_index=0, part=_text_part("", []))
        self._pieces.append(text)
        self._item_event("output_text.delta", content_index=0, delta=text, logprobs=[])

    def _end_message(self, status: str = "completed") -> None:
        if self._item.get("type") != "message":
            return
        text = "".join(self._pieces)
        cited = [{"type": "url_citation", **link.fields()} for link in self._sources.cited_in(text)]
        for index, annotation in enumerate(cited):
            details = {"annotation_index": index, "annotation": annotation}
            self._item_event("output_text.annotation.added", content_index=0, **details)
        part = _text_part(text, cited)
        self._item_event("output_text.done", content_index=0, text=text, logprobs=[])
        self._item_event("content_part.done", content_index=0, part=part)
        self._done(status=status, content=[part])

    def _think(self, text: str) -> None:
        if self._item.get("type") != "reasoning":
            self._add("rs_", type="reasoning", summary=[])
            self._item_event("reasoning_summary_part.added", summary_index=0, part=_summary(""))
        self._item_event("reasoning_summary_text.delta", summary_index=0, delta=text)

    def _end_thought(self, reasoning: Reasoning) -> None:
        held = state.reasoning_state(reasoning, with_text=True)
        if self._item.get("type") != "reasoning":
            self._remember(reasoning=held)
            return
        summary = _summary(reasoning.text)
        self._item_event("reasoning_summary_text.done", summary_index=0, text=reasoning.text)
        self._item_event("reasoning_summary_part.done", summary_index=0, part=summary)
        self._done(summary=[summary], encrypted_content=state.seal(reasoning=held))

    def _end_web_call(self, call: Call, outcome: Outcome) -> None:
        action = self._item["action"]
        if call.name == SEARCH:
            action["sources"] = [{"type": "url", "url": source.url} for source in outcome.sources]
        if self._wants_results:
            self._item["results"] = [
                present(type="text_result", url=s.url, title=s.title, snippet=s.snippet)
                for s in outcome.sources
            ]
        if outcome.error is None:
            self._item_event("web_search_call.completed")
        self._done(status="completed" if outcome.error is None else "failed")
        self._remember(
            call=state.call_state(call),
            result=state.result_state(outcome.as_result()),
            next_call=call.native,
            ends_round=self._ends_round,
        )

    def _call(self, call: Call) -> None:
        if call.native:
            self._remember(next_call=call.native)
        declared = self._declared[call.name]
        fields = {**without(declared, "type"), "call_id": call.id, "status": "in_progress"}
        if declared["type"] == TOOL_SEARCH:
            arguments = try_object(call.arguments) or {}
            self._add(
                "ts_", type="tool_search_call", execution="client", arguments=arguments, **fields
            )
            self._done(status="completed")
        elif declared["type"] == "custom":
            self._add("ctc_", type="custom_tool_call", input="", **fields)
            self._end_call("input", freeform_input(call.arguments))
        else:
            self._add("fc_", type="function_call", arguments="", **fields)
            self._end_call("arguments", call.arguments, name=declared["name"])

    def _end_call(self, field: str, value: str, **more: str) -> None:
        stream = f"{self._item['type']}_{field}"
        self._item_event(f"{stream}.delta", delta=value)
        self._item_event(f"{stream}.done", **{field: value}, **more)
        self._done(status="completed", **{field: value})

    def _remember(self, **held: object) -> None:
        self._add("rs_", type="reasoning", summary=[])
        self._done(encrypted_content=state.seal(**held))

    def _add(self, id_prefix: str, **item: object) -> None:
        self._end_message()
        self._item, self._pieces = {"id": new_id(id_prefix), **item}, []
        self._event("output_item.added", output_index=len(self._output), item=self._item)

    def _done(self, **changes: object) -> None:
        item, self._item = self._item | changes, {}
        self._event("output_item.done", output_index=len(self._output), item=item)
        self._output.append(item)

    def _item_event(self, name: str, /, **fields: object) -> None:
        self._event(name, item_id=self._item["id"], output_index=len(self._output), **fields)

    def _event(self, name: str, /, **fields: object) -> None:
        self._send({"type": f"response.{name}", "sequence_number": self._sequence, **fields})
        self._sequence += 1

    def _response(self, status: str) -> Json:
        return {
            **self._head,
            "object": "response",
            "status": status,
            "error": None,
            "incomplete_details": None,
            "output": [],
            "parallel_tool_calls": True,
            "store": False,
            "tool_choice": "auto",
            "tools": [],
        }


def _text_part(text: str, annotations: list[Json]) -> Json:
    return {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}


def _summary(text: str) -> Json:
    return {"type": "summary_text", "text": text}


def _action(call: Call) -> Json:
    written = try_object(call.arguments) or {}
    texts = {name: value for name, value in written.items() if isinstance(value, str)}
    url, pattern = texts.get("url", ""), texts.get("find")
    if call.name == SEARCH:
        queries = distinct_queries(written) or [texts.get("query", "")]
        return {"type": "search", "query": queries[0], "queries": queries}
    if pattern:
        return {"type": "find_in_page", "url": url, "pattern": pattern}
    return {"type": "open_page", "url": url}


def _failure_code(error: GatewayError) -> str:
    """Choose among the codes that Codex acts on: it retries all but the first two."""
    if isinstance(error, ContextOverflow):
        return "context_length_exceeded"
    if error.status < 500 and error.status not in (408, 429):
        return "invalid_prompt"
    return "rate_limit_exceeded" if error.status == 429 else "server_error"


def _usage(usage: Usage) -> Json:
    cache = {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write}
    return {
        "input_tokens": usage.input,
        "input_tokens_details": cache,
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    }
