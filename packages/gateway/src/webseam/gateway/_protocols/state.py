"""State that a client holds for us, in fields such as `encrypted_content`.

A token is `webseam1.` and then base64url of zlib of a JSON object. There is no key, so any replica
can open it and so can anyone else: it is no secret, and no more trusted than the request it is in.

Clients keep tokens for as long as they keep a conversation. Every later release must open these
fields as they are; add new ones freely, and change the prefix to change a meaning.

    reasoning  {text, field, native}
    call       {id, name, arguments}   with `result`: a call that we answered
    result     {text, is_error, sources: [{url, title, snippet, published_at}]}
    ends_round with `call`: whether the model was asked again after it
    server_id  with `result`: the Messages call that it belongs to, when no hit could carry it
    snippet    the text of one search hit
    next_call  the `native` fields of the call that follows
"""

import base64
import zlib

import attrs

from .._conversation.values import (
    FETCH,
    SEARCH,
    Call,
    Media,
    Native,
    Reasoning,
    Result,
    Source,
    Text,
    each,
    new_id,
    text_of,
)
from .._json import Json, Malformed, child, children, get, load_object, need, readable, string

PREFIX = "webseam1."
MAX_TEXT_CHARACTERS = 200_000
MAX_OPENED_BYTES = 2_000_000
MAX_OPENED_BYTES_PER_REQUEST = 32_000_000

_PICTURE_GONE = "\n\n[The picture is no longer shown. Fetch it again if you need to look at it.]"
_GREATEST_RATIO = 1_032  # Of zlib's compression.


def seal(**state: object) -> str:
    data = readable(state).encode(errors="backslashreplace")
    packed = zlib.compress(data if len(data) <= MAX_OPENED_BYTES else b"{}")
    return PREFIX + base64.urlsafe_b64encode(packed).decode()


class Opener:
    """Opens the tokens of one request, within one allowance for them all."""

    def __init__(self) -> None:
        self._room = MAX_OPENED_BYTES_PER_REQUEST

    def open(self, token: object) -> Json:
        """Return the state, which is empty if the token is foreign, damaged or too large."""
        if not isinstance(token, str) or not token.startswith(PREFIX) or self._room <= 0:
            return {}
        inflater = zlib.decompressobj()
        cost = min(len(token) * _GREATEST_RATIO, MAX_OPENED_BYTES)  # If it fails part of the way.
        try:
            packed = base64.urlsafe_b64decode(token.removeprefix(PREFIX))
            data = inflater.decompress(packed, MAX_OPENED_BYTES)
            cost = len(data)
            return load_object(data) if inflater.eof else {}
        except (ValueError, zlib.error):
            return {}
        finally:
            self._room -= cost


def reasoning_state(reasoning: Reasoning, *, with_text: bool) -> Json:
    text = reasoning.text if with_text else ""
    # A signature is void once the text that it signs has been cut.
    native = reasoning.native if len(text) <= MAX_TEXT_CHARACTERS else {}
    return {"text": text[:MAX_TEXT_CHARACTERS], "field": reasoning.field, "native": native}


def read_reasoning(state: Json, text: str = "") -> Reasoning:
    field = "reasoning" if state.get("field") == "reasoning" else "reasoning_content"
    return Reasoning(text or string(state, "text"), read_native(child(state, "native")), field)


def read_native(state: Json) -> Native:
    return {protocol: child(state, protocol) for protocol in state}


def result_state(result: Result) -> Json:
    """Keep the text alone. A picture would add a megabyte to each of the client's requests."""
    note = _PICTURE_GONE if each(Media, result.content) else ""
    return {
        "text": text_of(result.content)[:MAX_TEXT_CHARACTERS] + note,
        "is_error": result.is_error,
        "sources": [attrs.asdict(source) for source in result.sources],
    }


def read_result(state: Json, call_id: str) -> Result:
    sources = tuple(map(_read_source, children(state, "sources")))
    return Result(call_id, (Text(need(state, "text", str)),), bool(state.get("is_error")), sources)


def _read_source(state: Json) -> Source:
    details = {name: get(state, name, str) for name in ("title", "snippet", "published_at")}
    return Source(need(state, "url", str), **details)


def call_state(call: Call) -> Json:
    return {"id": call.id, "name": call.name, "arguments": call.arguments}


def read_call(state: Json) -> Call:
    if (name := need(state, "name", str)) not in (SEARCH, FETCH):
        raise Malformed("the call is not one of ours")
    return Call(
        string(state, "id") or new_id("call_"), name, need(state, "arguments", str), ours=True
    )
