"""Change the options of a request: its token limit, its effort, and whether it streams."""

import attrs

from ..._conversation.values import Conversation
from ..._json import without
from ..._protocols.wire import LIMIT_FIELDS


def streamed(conversation: Conversation) -> Conversation:
    return attrs.evolve(conversation, streamed=True)


def limit_of(conversation: Conversation) -> int | None:
    """Return the client's limit on output."""
    limits = map(conversation.native.get("chat", {}).get, LIMIT_FIELDS)
    return next((limit for limit in limits if isinstance(limit, int)), None)


def capped(cap: int, conversation: Conversation) -> Conversation:
    return attrs.evolve(conversation, output_cap=min(cap, conversation.output_cap or cap))


def without_limit_from(refused: int, conversation: Conversation) -> Conversation:
    """Leave the limit to the upstream, unless the client's is below the one that was refused."""
    if (limit_of(conversation) or 0) < refused:
        return conversation
    return _without_options(conversation, *LIMIT_FIELDS)


def limit_under_its_new_name(conversation: Conversation) -> Conversation:
    chat = conversation.native.get("chat", {})
    if "max_tokens" not in chat:
        return conversation
    renamed = {"max_completion_tokens": chat["max_tokens"]} | without(chat, "max_tokens")
    return attrs.evolve(conversation, native={**conversation.native, "chat": renamed})


def effort_of(conversation: Conversation) -> str:
    """Name the level and the kind of thinking that are asked for, briefly enough to remember."""
    level = conversation.native.get("chat", {}).get("reasoning_effort")
    thinking = conversation.native.get("messages", {}).get("thinking") or {}
    return f"{level!s:.16} {thinking.get('type')!s:.16}"


def without_effort(conversation: Conversation) -> Conversation:
    conversation = _without_options(conversation, "reasoning_effort", "thinking")
    options = conversation.native.get("messages", {})
    if "output_config" not in options:
        return conversation
    config = without(options["output_config"] or {}, "effort")
    options = options | {"output_config": config} if config else without(options, "output_config")
    return attrs.evolve(conversation, native={**conversation.native, "messages": options})


def without_effort_of(refused: str, conversation: Conversation) -> Conversation:
    return without_effort(conversation) if effort_of(conversation) == refused else conversation


def without_our_effort(conversation: Conversation) -> Conversation:
    """Drop the field that we made of a Messages client's thinking. A client's own field binds."""
    is_translated = "messages" in conversation.native
    return _without_options(conversation, "reasoning_effort") if is_translated else conversation


def _without_options(conversation: Conversation, *names: str) -> Conversation:
    native = {protocol: without(fields, *names) for protocol, fields in conversation.native.items()}
    return attrs.evolve(conversation, native=native)
