"""Change the parts of messages: media, thoughts, and the ids of calls."""

import hashlib
from collections.abc import Callable

import attrs

from ..._conversation.values import (
    Call,
    Content,
    Conversation,
    Media,
    Message,
    Part,
    Reasoning,
    Result,
    Text,
    each,
)
from ..._json import without
from ..._protocols.chat.deltas import REASONING_FIELDS

_SHORT_ID_LENGTH = 9  # Mistral takes no other.


def with_each_part(conversation: Conversation, change: Callable[[Part], Part]) -> Conversation:
    messages = (attrs.evolve(m, parts=tuple(map(change, m.parts))) for m in conversation.messages)
    return attrs.evolve(conversation, messages=tuple(messages))


def without_images(conversation: Conversation) -> Conversation:
    return _without_media(conversation, "image")


def without_files(conversation: Conversation) -> Conversation:
    return _without_media(conversation, "file")


def _without_media(conversation: Conversation, kind: str) -> Conversation:
    note = Text(f"[The {kind} that stood here was left out: you cannot receive {kind}s.]")

    def noted(part: Content) -> Content:
        return note if isinstance(part, Media) and part.kind == kind else part

    def change(part: Part) -> Part:
        if isinstance(part, Result):
            return attrs.evolve(part, content=tuple(map(noted, part.content)))
        return noted(part) if isinstance(part, Media) else part

    return with_each_part(conversation, change)


def short_call_ids(conversation: Conversation) -> Conversation:
    def change(part: Part) -> Part:
        if isinstance(part, Call):
            return attrs.evolve(part, id=_short_id(part.id))
        if isinstance(part, Result):
            return attrs.evolve(part, call_id=_short_id(part.call_id))
        return part

    return with_each_part(conversation, change)


def _short_id(call_id: str) -> str:
    if len(call_id) == _SHORT_ID_LENGTH and call_id.isascii() and call_id.isalnum():
        return call_id
    return hashlib.sha256(ascii(call_id).encode()).hexdigest()[:_SHORT_ID_LENGTH]


def without_thoughts(conversation: Conversation) -> Conversation:
    return attrs.evolve(conversation, messages=tuple(map(_thoughtless, conversation.messages)))


def _thoughtless(message: Message) -> Message:
    parts = tuple(part for part in message.parts if not isinstance(part, Reasoning))
    native = {name: without(fields, *REASONING_FIELDS) for name, fields in message.native.items()}
    return Message(message.role, parts, native)


def a_thought_with_each_call(conversation: Conversation) -> Conversation:
    """An empty one will do for a thinking model that wants its thoughts back."""

    def thoughtful(message: Message) -> Message:
        if each(Reasoning, message.parts) or not each(Call, message.parts):
            return message
        return attrs.evolve(message, parts=(Reasoning(""), *message.parts))

    return attrs.evolve(conversation, messages=tuple(map(thoughtful, conversation.messages)))
