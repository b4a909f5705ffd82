"""Answer the model's calls to our tools, within the limits of one request."""

import asyncio
import sys
from base64 import b64encode
from collections.abc import Awaitable, Callable, Sequence

import attrs

from webseam.tools import PagePart, Picture, ToolResult, WebTools
from webseam.tools._arguments import distinct_queries
from webseam.web import WebSearchResult

from .._conversation.events import Emit, Outcome, WebFinished, WebStarted
from .._conversation.query import query_from
from .._conversation.question import question
from .._conversation.tally import Tally
from .._conversation.values import (
    FETCH,
    SEARCH,
    TOOL_NAMES,
    Call,
    Conversation,
    Media,
    Result,
    Source,
    ToolLimits,
    new_id,
)
from .._json import Json, readable, try_object, without
from .supplied import SuppliedUrls

# No model is there to shorten a query that we take from a message. Every vendor takes the second.
_USUAL_QUERY_CHARACTERS = 400
_SAFE_QUERY_CHARACTERS = 128


@attrs.define(kw_only=True)
class WebCalls:
    """Runs the searches and fetches of one request."""

    tools: WebTools
    provider: str | None
    max_calls: int
    may_search: Callable[[], Awaitable[bool]]
    """Takes one search from the caller's allowance, and says whether there was one."""
    tally: Tally
    _own_search: str | None = attrs.field(default=None, init=False)

    def search_for_question(self, conversation: Conversation) -> Call | None:
        """Make the call that the model would have made, if the person typed anything."""
        limits = conversation.hosted.get(SEARCH)
        asked = (limits and limits.query) or question(conversation.messages)
        query = query_from(asked, _USUAL_QUERY_CHARACTERS)
        if not query:
            return None
        self._own_search = new_id("call_")
        return Call(self._own_search, SEARCH, readable({"query": query}), ours=True)

    async def answer(
        self,
        calls: Sequence[Call],
        conversation: Conversation,
        emit: Emit,
        *,
        ends_round: bool = False,
        closing_note: str | None = None,
    ) -> list[Result]:
        """Run a round's calls side by side, and report them in order. Each gets a result.

        The note ends the last result, since some templates take no user message after one.
        """
        running = [call for call in calls if conversation.hosted.get(call.name)][: self.max_calls]
        supplied = SuppliedUrls(())
        if (fetch := conversation.hosted.get(FETCH)) and any(c.name == FETCH for c in running):
            supplied = await asyncio.to_thread(
                SuppliedUrls, conversation.messages, fetch.url_sources
            )
        results = []
        last_of_round = running[-1] if running and ends_round else None
        async with asyncio.TaskGroup() as group:
            tasks = {c.id: group.create_task(self._run(c, conversation, supplied)) for c in running}
            for call in calls:
                note = closing_note if call is calls[-1] else None
                if task := tasks.get(call.id):
                    emit(WebStarted(call, ends_round=call is last_of_round))
                    outcome = _with_note(await task, note)
                    emit(WebFinished(call, outcome))
                else:
                    outcome = _with_note(self._not_run(call, conversation), note)
                results.append(outcome.as_result(call.id))
        return results

    def _not_run(self, call: Call, conversation: Conversation) -> Outcome:
        if call.name in conversation.hosted:
            advice = f"Only {self.max_calls} calls run at once. Repeat this one if you need it."
            return _refusal("WEB_TOO_MANY_CALLS", advice)
        advice = f"There is no tool {readable(call.name[:100])}. Use only the tools that you have."
        return _refusal("WEB_UNKNOWN_TOOL", advice)

    async def _run(self, call: Call, conversation: Conversation, supplied: SuppliedUrls) -> Outcome:
        """Run one call. Its use counts before the first wait, so parallel calls share limits."""
        limits, uses = conversation.hosted[call.name] or ToolLimits(), self.tally.uses
        uses_left = min(
            _left(uses[call.name], limits.max_uses),
            _left(uses.total(), conversation.max_hosted_calls),
        )
        if uses_left <= 0:
            return _used_up()
        arguments = try_object(call.arguments) or {}
        if call.name == FETCH:
            return await self._fetch(arguments, limits, supplied)
        outcome = await self._search_within(uses_left, arguments, limits)
        if outcome.error == "WEB_QUERY_TOO_LONG" and call.id == self._own_search:
            return await self._search(
                {"query": arguments["query"][:_SAFE_QUERY_CHARACTERS]}, limits
            )
        return outcome

    async def _search_within(self, uses_left: int, arguments: Json, limits: ToolLimits) -> Outcome:
        """Run as many of a call's queries as the request and the key allow, and name the rest."""
        queries = distinct_queries(arguments)
        wanted = min(len(queries) or 1, uses_left)  # A call that is amiss is one use.
        self.tally.uses[SEARCH] += wanted
        granted = sum([await self.may_search() for _ in range(wanted)])
        self.tally.uses[SEARCH] -= wanted - granted
        if not granted:
            return _key_spent()
        if granted >= len(queries):
            return await self._search(arguments, limits)
        fewer = without(arguments, "query") | {"queries": queries[:granted]}
        reason = (_key_spent() if granted < wanted else _used_up()).text
        note = f"Not run: {readable([query[:100] for query in queries[granted:]])}. {reason}"
        return _with_note(await self._search(fewer, limits), note)

    async def _search(self, arguments: Json, limits: ToolLimits) -> Outcome:
        result = await self.tools.call(
            TOOL_NAMES[SEARCH],
            without(arguments, "read") if limits.read is None else arguments,
            provider=self.provider,
            allowed_domains=limits.allowed_domains,
            blocked_domains=limits.blocked_domains,
            country=limits.location.country if limits.location else None,
            read=limits.read or 0,
        )
        return _found(result, result.search) if result.search else _failed(result)

    async def _fetch(self, arguments: Json, limits: ToolLimits, supplied: SuppliedUrls) -> Outcome:
        if isinstance(url := arguments.get("url"), str):
            arguments["url"] = supplied.as_supplied(url)
            if arguments["url"] is None:
                advice = "Only a URL from the user or a result can be opened. Search for the page."
                if limits.url_sources:
                    advice = "This URL comes from no source whose URLs the client lets you open."
                return _refusal("WEB_URL_NOT_SUPPLIED", advice)
        self.tally.uses[FETCH] += 1
        result = await self.tools.call(
            TOOL_NAMES[FETCH],
            arguments if limits.use_cache else arguments | {"fresh": True},
            allowed_domains=limits.allowed_domains,
            blocked_domains=limits.blocked_domains,
            max_chars=limits.max_characters,
            search_provider=self.provider,
        )
        return _page(result, result.part) if result.part else _failed(result)


def _left(used: int, limit: int | None) -> int:
    return sys.maxsize if limit is None else limit - used


def _found(result: ToolResult, search: WebSearchResult) -> Outcome:
    sources = tuple(Source(s.url, s.title, s.snippet, s.published_at) for s in search.sources)
    content = search.content or ""
    return Outcome(text=result.text, sources=sources, content=content, queries=result.queries)


def _page(result: ToolResult, part: PagePart) -> Outcome:
    text, page = result.text, part.page
    if page.status_code >= 400:
        return Outcome(text=text, error="WEB_HTTP_STATUS")
    source = Source(page.url, page.title, published_at=page.published_at)
    images = tuple(map(_media, result.images))
    return Outcome(text=text, sources=(source,), content=part.content.rstrip("\n"), images=images)


def _media(picture: Picture) -> Media:
    url = f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"
    return Media("image", url, ours=True)


def _failed(result: ToolResult) -> Outcome:
    assert result.error is not None
    return Outcome(text=result.text, error=result.error.code)


def _refusal(code: str, advice: str) -> Outcome:
    return Outcome(text=f"{code}: {advice}", error=code)


def _used_up() -> Outcome:
    return _refusal("WEB_MAX_USES", "This tool is used up. Answer with what you have.")


def _key_spent() -> Outcome:
    advice = "This key has used up its searches for the day. Say so, and answer without."
    return _refusal("WEB_SEARCH_LIMIT", advice)


def _with_note(outcome: Outcome, note: str | None) -> Outcome:
    return attrs.evolve(outcome, text=f"{outcome.text}\n\n{note}") if note else outcome
