"""Answer the model's calls to our tools, within the terms of one request."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from webseam.tools import ToolResult, WebTools

from .._conversation.events import Emit, Outcome, WebFinished, WebStarted
from .._conversation.question import question
from .._conversation.values import (
    FETCH,
    SEARCH,
    TOOL_NAMES,
    Call,
    Conversation,
    Hosted,
    Result,
    Source,
    Text,
    new_id,
)
from .._json import Json, readable, try_object
from .supplied import SuppliedUrls

# No model is there to shorten a query that we take from a message. Every vendor takes the second.
_USUAL_QUERY_CHARACTERS = 400
_SAFE_QUERY_CHARACTERS = 128


class WebCalls:
    def __init__(self, tools: WebTools, provider: str | None, max_calls: int) -> None:
        self.uses: Counter[str] = Counter()
        self._tools = tools
        self._provider = provider
        self._max_calls = max_calls
        self._own_search: str | None = None

    def search_for_question(self, conversation: Conversation) -> Call | None:
        """Make the call that the model would have made, if the person typed anything."""
        terms = conversation.hosted.get(SEARCH)
        asked = (terms and terms.query) or question(conversation.messages)
        query = " ".join(asked.lstrip()[:_USUAL_QUERY_CHARACTERS].split())
        if not query:
            return None
        self._own_search = new_id("call_")
        return Call(self._own_search, SEARCH, readable({"query": query}), ours=True)

    async def answer(
        self, calls: Sequence[Call], conversation: Conversation, emit: Emit
    ) -> list[Result]:
        """Run a round's calls side by side, and report them in order. Each gets a result."""
        running = [call for call in calls if conversation.hosted.get(call.name)][: self._max_calls]
        supplied = SuppliedUrls(())
        if any(call.name == FETCH for call in running):
            supplied = await asyncio.to_thread(SuppliedUrls, conversation.messages)
        outcomes: dict[str, Outcome] = {}
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._run(call, conversation, supplied)) for call in running]
            for call, task in zip(running, tasks, strict=True):
                emit(WebStarted(call))
                outcomes[call.id] = await task
                emit(WebFinished(call, outcomes[call.id]))
        return [_result(c, outcomes.get(c.id) or self._not_run(c, conversation)) for c in calls]

    def _not_run(self, call: Call, conversation: Conversation) -> Outcome:
        if call.name in conversation.hosted:
            advice = f"Only {self._max_calls} calls run at once. Repeat this one if you need it."
            return _refusal("WEB_TOO_MANY_CALLS", advice)
        advice = f"There is no tool {readable(call.name[:100])}. Use only the tools that you have."
        return _refusal("WEB_UNKNOWN_TOOL", advice)

    async def _run(self, call: Call, conversation: Conversation, supplied: SuppliedUrls) -> Outcome:
        terms = conversation.hosted[call.name] or Hosted()
        total = conversation.max_hosted_calls
        if _spent(self.uses[call.name], terms.max_uses) or _spent(self.uses.total(), total):
            return _refusal("WEB_MAX_USES", "This tool is used up. Answer with what you have.")
        arguments = try_object(call.arguments) or {}
        if call.name == FETCH and isinstance(url := arguments.get("url"), str):
            arguments["url"] = supplied.as_supplied(url)
            if arguments["url"] is None:
                advice = "Only a URL from the user or a result can be opened. Search for the page."
                return _refusal("WEB_URL_NOT_SUPPLIED", advice)
        self.uses[call.name] += 1
        outcome = await self._call(call.name, arguments, terms)
        if outcome.error == "WEB_QUERY_TOO_LONG" and call.id == self._own_search:
            shorter = {"query": arguments["query"][:_SAFE_QUERY_CHARACTERS]}
            return await self._call(call.name, shorter, terms)
        return outcome

    async def _call(self, name: str, arguments: Json, terms: Hosted) -> Outcome:
        result = await self._tools.call(
            TOOL_NAMES[name],
            arguments,
            provider=self._provider if name == SEARCH else None,
            allowed_domains=terms.allowed_domains,
            blocked_domains=terms.blocked_domains,
        )
        if result.is_error:
            return Outcome(text=result.text, error=result.data["error"]["code"])
        if name == SEARCH:
            return Outcome(text=result.text, sources=tuple(map(_source, result.data["sources"])))
        return _page(result, terms.max_characters)


def _spent(used: int, limit: int | None) -> bool:
    return limit is not None and used >= limit


def _page(result: ToolResult, max_characters: int | None) -> Outcome:
    if result.data["status_code"] >= 400:
        return Outcome(text=result.text, error="WEB_HTTP_STATUS")
    text, whole = result.text, result.data["content"].rstrip("\n")
    content = whole[:max_characters]
    if content != whole:
        heading, _, _ = text.rpartition(whole)
        text = f"{heading}{content}\n\n[The rest is over the client's limit. Pass find to see it.]"
    return Outcome(text=text, sources=(_source(result.data),), content=content)


def _source(data: Json) -> Source:
    return Source(data["url"], data.get("title"), data.get("snippet"), data.get("published_at"))


def _refusal(code: str, advice: str) -> Outcome:
    return Outcome(text=f"{code}: {advice}", error=code)


def _result(call: Call, outcome: Outcome) -> Result:
    return Result(call.id, (Text(outcome.text),), outcome.error is not None, outcome.sources)
