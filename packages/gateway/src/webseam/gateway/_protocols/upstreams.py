"""The protocols that an upstream may speak, by the name that a route gives."""

from collections.abc import Callable

import attrs

from .._conversation.events import Emit
from .._conversation.values import Conversation
from .._json import Json
from .chat import upstream_request as chat_request
from .chat.upstream_reply import ChatDecoder
from .messages import upstream_request as messages_request
from .messages.upstream_reply import MessagesDecoder
from .wire import Decoder


@attrs.frozen(kw_only=True)
class Wire:
    """One upstream protocol. None of its functions does any I/O."""

    api_root: Callable[[str], str]
    path: str
    headers: Callable[[str | None], dict[str, str]]
    client_headers: tuple[str, ...] = ()
    """The headers that belong with the body, and so are always passed on."""
    encode: Callable[[Conversation], Json]
    decoder: Callable[[Emit], Decoder]


def _bearer(key: str | None) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def _anthropic_headers(key: str | None) -> dict[str, str]:
    # Anthropic reads the first form of the key, and some of its imitators only the second.
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {}) | _bearer(key)


WIRES = {
    "chat": Wire(
        api_root=lambda base: base,
        path="/chat/completions",
        headers=_bearer,
        encode=chat_request.encode,
        decoder=ChatDecoder,
    ),
    "messages": Wire(
        api_root=lambda base: base.removesuffix("/v1") + "/v1",
        path="/messages",
        headers=_anthropic_headers,
        client_headers=("anthropic-beta",),
        encode=messages_request.encode,
        decoder=MessagesDecoder,
    ),
}
