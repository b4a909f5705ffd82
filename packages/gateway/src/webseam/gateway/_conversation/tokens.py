"""Estimate a prompt's size. The upstream's tokenizer is unknown, so this errs on the high side."""

import math
from collections.abc import Iterable

from .._json import readable
from .values import (
    Call,
    Conversation,
    Media,
    Opaque,
    Part,
    Reasoning,
    Result,
    Text,
    Tool,
    all_content,
    all_parts,
)

_ASCII_PER_TOKEN = 3.5
_MOST_BYTES_PER_TOKEN = 7
_PER_MESSAGE = 4
_PER_MEDIA = 1_600


def estimate_tokens(conversation: Conversation) -> int:
    tools = map(_declaration, conversation.tools)
    overhead = _PER_MESSAGE * len(conversation.messages)
    return overhead + sum(map(_in_text, tools)) + _in_parts(all_parts(conversation.messages))


def least_tokens(conversation: Conversation) -> int:
    """Return about half of what the messages' text usually takes. No whole prompt counts less."""
    return _least_in(part.text for part in all_content(Text, conversation.messages))


def least_tokens_of_our_tools(conversation: Conversation) -> int:
    """Return what they add to `least_tokens`. A client's may be deferred, or shown only in part."""
    return _least_in(_declaration(t) for t in conversation.tools if t.name in conversation.hosted)


def _declaration(tool: Tool) -> str:
    return readable([tool.name, tool.description, tool.parameters])


def _least_in(texts: Iterable[str]) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts) // _MOST_BYTES_PER_TOKEN


def _in_parts(parts: Iterable[Part]) -> int:
    return sum(map(_in_part, parts))


def _in_part(part: Part) -> int:
    match part:
        case Text() | Reasoning():
            return _in_text(part.text)
        case Call():
            return _PER_MESSAGE + _in_text(part.name + part.arguments)
        case Result():
            return _PER_MESSAGE + _in_parts(part.content)
        case Media():
            return _PER_MEDIA
        case Opaque():
            return _in_text(readable(part.native))


def _in_text(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / _ASCII_PER_TOKEN) + len(text) - plain
