"""Change the parts of messages: media, text, thoughts, and the ids of calls."""

import hashlib
import itertools
import re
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
    all_content,
    each,
)
from ..._json import without
from ..._protocols.chat.deltas import REASONING_FIELDS

_SHORT_ID_LENGTH = 9  # Mistral takes no other.
_LEFT_OUT = "[The {kind} that stood here was left out: {reason}.]"
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def with_each_part(conversation: Conversation, change: Callable[[Part], Part]) -> Conversation:
    messages = (attrs.evolve(m, parts=tuple(map(change, m.parts))) for m in conversation.messages)
    return conversation.with_messages(messages)


def _with_each_content(
    conversation: Conversation, change: Callable[[Content], Content]
) -> Conversation:
    def change_part(part: Part) -> Part:
        if isinstance(part, Result):
            return attrs.evolve(part, content=tuple(map(change, part.content)))
        return change(part) if isinstance(part, Content) else part

    return with_each_part(conversation, change_part)


def without_images(conversation: Conversation) -> Conversation:
    return _leaving_out("image", "you cannot receive images", lambda _: True, conversation)


def without_our_images(conversation: Conversation) -> Conversation:
    note = Text(_LEFT_OUT.format(kind="image", reason="your server would not take it"))
    return _with_each_content(
        conversation, lambda part: note if isinstance(part, Media) and part.ours else part
    )


def without_files(conversation: Conversation) -> Conversation:
    return _leaving_out("file", "you cannot receive files", lambda _: True, conversation)


def without_image_urls(conversation: Conversation) -> Conversation:
    reason = "you cannot receive an image by its address"
    return _leaving_out("image", reason, lambda url: not url.startswith("data:"), conversation)


def only_images_in(formats: str, conversation: Conversation) -> Conversation:
    taken = re.compile(rf"data:(?:image/(?:{formats}))?;base64,[A-Za-z0-9+/=\r\n]*+")
    reason = "you cannot receive its format"
    return _leaving_out("image", reason, lambda url: not taken.fullmatch(url), conversation)


def newest_images(most: int, conversation: Conversation) -> Conversation:
    count = sum(media.kind == "image" for media in all_content(Media, conversation.messages))
    is_older = (number < count - most for number in itertools.count())
    reason = f"you can receive only the newest {most}"
    return _leaving_out("image", reason, lambda _: next(is_older), conversation)


def _leaving_out(
    kind: str, reason: str, is_refused: Callable[[str], bool], conversation: Conversation
) -> Conversation:
    """Put a note in the place of each image or file, in order, whose URL `is_refused`."""
    note = Text(_LEFT_OUT.format(kind=kind, reason=reason))

    def noted(part: Content) -> Content:
        if isinstance(part, Text) or part.kind != kind:
            return part
        # An opaque one names an upload by its id, which such a server cannot have.
        return part if isinstance(part, Media) and not is_refused(part.url) else note

    return _with_each_content(conversation, noted)


def whole_characters(conversation: Conversation) -> Conversation:
    """Replace half an emoji, which a client cut in UTF-16 and JSON parsers refuse."""

    def whole(part: Content) -> Content:
        if not isinstance(part, Text) or not _HALF_CHARACTER.search(part.text):
            return part
        text = _HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", part.text)
        return attrs.evolve(part, text=text, native={})

    return _with_each_content(conversation, whole)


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
    return conversation.with_messages(map(_thoughtless, conversation.messages))


def _thoughtless(message: Message) -> Message:
    parts = tuple(part for part in message.parts if not isinstance(part, Reasoning))
    native = {name: without(fields, *REASONING_FIELDS) for name, fields in message.native.items()}
    return Message(message.role, parts, native)


def a_thought_with_each_call(conversation: Conversation) -> Conversation:
    """Give each call a thought. An empty one satisfies a model that wants its thoughts back."""

    def thoughtful(message: Message) -> Message:
        if each(Reasoning, message.parts) or not each(Call, message.parts):
            return message
        return attrs.evolve(message, parts=(Reasoning(""), *message.parts))

    return conversation.with_messages(map(thoughtful, conversation.messages))
