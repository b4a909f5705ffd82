"""The direct route: the model gets no tools, and any search is done before it is asked."""

from collections.abc import Iterator, Sequence

import attrs

from .._conversation.events import Turn
from .._conversation.values import (
    SEARCH,
    Call,
    Conversation,
    Message,
    Result,
    Text,
    each,
    merged,
    opening_length,
)
from .._errors import GatewayError
from .._settings import Route
from .._text_mode.guidance import result_as_text
from .offer import HOW_TO_USE, search_limits, whereabouts
from .rounds import Loop

_NO_DOMAIN_LISTS = (
    "On this route the upstream searches by itself, so a list of domains cannot be kept to. "
    "Leave the list out, or ask for a model of another route."
)


async def run_direct(loop: Loop, conversation: Conversation, route: Route) -> Turn:
    limits = search_limits(conversation, route)
    conversation = attrs.evolve(conversation, tools=(), choice=None, hosted={SEARCH: limits})
    upstream_searches = bool(route.extra_body)
    if upstream_searches and (limits.allowed_domains or limits.blocked_domains):
        raise GatewayError(400, _NO_DOMAIN_LISTS, code="invalid_request")
    if not upstream_searches and (call := loop.web.search_for_question(conversation)):
        results = await loop.web.answer([call], conversation, loop.emit)
        searched = Message("assistant", (call,)), Message("tool", tuple(results))
        conversation = conversation.extended(*searched)
    messages = _inlined(conversation.messages)
    if limits.location:
        messages = _with_system_text(messages, whereabouts(limits.location))
    return await loop.run(attrs.evolve(conversation, messages=messages, hosted={}))


def _with_system_text(messages: Sequence[Message], text: str) -> tuple[Message, ...]:
    opening = opening_length(messages)
    system = merged([*messages[:opening], Message("system", (Text(text),))])
    return (*system, *messages[opening:])


def _inlined(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Turn our results into user text, since a model with no tools can have made no calls."""
    ours = {c.id: c.name for m in messages for c in each(Call, m.parts) if c.ours}
    if not ours:
        return tuple(messages)
    return merged([new for old in messages for new in _split(old, ours) if new.parts])


def _split(message: Message, ours: dict[str, str]) -> Iterator[Message]:
    found = [result for result in each(Result, message.parts) if result.call_id in ours]
    our_parts = [*found, *(call for call in each(Call, message.parts) if call.ours)]
    kept = (part for part in message.parts if part not in our_parts)
    yield attrs.evolve(message, parts=tuple(kept))
    for result in found:
        yield Message("user", (*result_as_text(result, ours[result.call_id]), Text(HOW_TO_USE)))
