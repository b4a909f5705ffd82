"""The one vocabulary that every protocol is decoded into and encoded from.

Only what the loop reads is modelled. All other fields ride along in `native`, under the name of
the protocol that they are written in, and an encoder reads the entry of its own protocol.

A `Part` is a piece of a message, in the sense of the protocols' "content parts".
A message with the role `tool` holds only results, and follows the message that made the calls.
"""

import hashlib
import itertools
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal, TypeVar

import attrs

from .._json import Json

SEARCH = "websearch"
FETCH = "webfetch"
TOOL_NAMES = {SEARCH: "web_search", FETCH: "web_fetch"}
"""What `webseam.tools`, and Anthropic too, call each of our tools."""
MAX_TOOL_NAME = 64
"""The longest name that servers in OpenAI's style take."""

Native = Mapping[str, Json]
Role = Literal["system", "user", "assistant", "tool"]
P = TypeVar("P")


@attrs.frozen
class Source:
    """A page that the model was shown, and so may cite."""

    url: str
    title: str | None = None
    snippet: str | None = None
    published_at: str | None = None


@attrs.frozen
class Text:
    text: str
    native: Native = attrs.Factory(dict)
    is_attachment: bool = False
    """Whether the text is the content of a document, which nobody typed."""


@attrs.frozen
class Media:
    """An image or a file. Inline data is a `data:` URL."""

    kind: Literal["image", "file"]
    url: str
    name: str | None = None
    native: Native = attrs.Factory(dict)
    detail: str | None = None
    ours: bool = False
    """Whether one of our tools gave it, and not the client."""


@attrs.frozen
class Opaque:
    """Content that only its own protocol can express."""

    kind: str
    native: Native = attrs.Factory(dict)
    gist: str | None = None
    """What to tell a model of another protocol instead."""


Content = Text | Media | Opaque


@attrs.frozen
class Reasoning:
    """A stretch of thought, or with no text, data that an upstream wants back with its turn."""

    text: str
    native: Native = attrs.Factory(dict)
    field: str = "reasoning_content"
    """The field in which a Chat Completions server gave it; servers differ."""


@attrs.frozen
class Call:
    id: str
    name: str
    arguments: str
    """JSON text, as the model wrote it."""
    native: Native = attrs.Factory(dict)
    ours: bool = False
    """Whether the gateway answers the call, and not the client."""


@attrs.frozen
class Result:
    call_id: str
    content: tuple[Content, ...]
    is_error: bool = False
    sources: tuple[Source, ...] = ()
    native: Native = attrs.Factory(dict)


Part = Content | Reasoning | Call | Result


@attrs.frozen
class Message:
    role: Role
    parts: tuple[Part, ...]
    native: Native = attrs.Factory(dict)


@attrs.frozen
class Tool:
    name: str
    description: str | None = None
    parameters: Json | None = None
    """`None` marks a vendor's built-in tool, which only its own protocol can declare."""
    native: Native = attrs.Factory(dict)
    freeform: bool = False
    """Whether the client wants plain text, which the model passes as the argument `input`."""


@attrs.frozen
class ToolChoice:
    mode: Literal["auto", "none", "required", "answer"]
    """`answer` is the loop's own `none`: the prompt stays as it was, with the tools in it."""
    name: str | None = None
    lasting: bool = False
    """Whether the choice outlasts our rounds, as only a call to the client's tools meets it."""


@attrs.frozen(kw_only=True)
class UserLocation:
    """The user's approximate location, as the client gave it."""

    description: str
    country: str | None = None
    """An ISO 3166 code."""


@attrs.frozen(kw_only=True)
class UrlSources:
    """The places where a URL must have stood for the model to open it, with tools by name."""

    user_input: bool
    client_tool: Callable[[str], bool]
    our_tool: Callable[[str], bool]

    def include(self, call: Call) -> bool:
        return (
            self.our_tool(TOOL_NAMES.get(call.name, ""))
            if call.ours
            else self.client_tool(call.name)
        )


@attrs.frozen(kw_only=True)
class ToolLimits:
    """The limits within which one of our tools may be used for a request."""

    max_uses: int | None = None
    allowed_domains: tuple[str, ...] = ()
    blocked_domains: tuple[str, ...] = ()
    max_characters: int | None = None
    location: UserLocation | None = None
    read: int | None = None
    """How many top pages a search reads unless the model says. `None` forbids it to read any."""
    query: str | None = None
    """What to search for, if the whole request is an order to search."""
    url_sources: UrlSources | None = None
    use_cache: bool = True
    is_unasked: bool = False
    """Whether the gateway added the tool by itself."""


@attrs.frozen(kw_only=True)
class Conversation:
    """A request in no protocol's terms: its history, its tools and its options."""

    model: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    choice: ToolChoice | None = None
    native: Native = attrs.Factory(dict)
    """Sampling options and unknown fields. Every decoder supplies the `chat` spelling."""
    hosted: Mapping[str, ToolLimits | None] = attrs.Factory(dict)
    """Our tools that the client asked for, by name. `None` means that it refused one."""
    max_hosted_calls: int | None = None
    streamed: bool = True
    """Whether the reply is wanted as it is made. One that comes whole costs far less to read."""
    output_cap: int | None = None
    """The most tokens that the upstream may be asked for, whatever the options say."""

    @property
    def forbids_calls(self) -> bool:
        return self.choice is not None and self.choice.mode == "none"

    @property
    def wants_json(self) -> bool:
        form = self.native.get("chat", {}).get("response_format")
        return isinstance(form, dict) and form.get("type") in ("json_object", "json_schema")

    def extended(self, *messages: Message) -> "Conversation":
        return self.with_messages((*self.messages, *messages))

    def with_messages(self, messages: Iterable[Message]) -> "Conversation":
        return attrs.evolve(self, messages=tuple(messages))


def each(kind: type[P], parts: Iterable[Part]) -> list[P]:
    return [part for part in parts if isinstance(part, kind)]


def all_parts(messages: Iterable[Message]) -> Iterator[Part]:
    return (part for message in messages for part in message.parts)


def all_content(kind: type[P], messages: Iterable[Message]) -> list[P]:
    """Return the parts of one kind, with those inside results."""
    nested = (p.content if isinstance(p, Result) else (p,) for p in all_parts(messages))
    return each(kind, itertools.chain.from_iterable(nested))


def text_of(parts: Iterable[Part], between: str = "\n\n") -> str:
    return between.join(part.text for part in each(Text, parts) if part.text)


def merged(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Join neighbours of one role, for upstreams that want the roles to alternate."""
    runs: list[list[Message]] = []
    for message in messages:
        if runs and runs[-1][0].role == message.role:
            runs[-1].append(message)
        else:
            runs.append([message])
    return tuple(attrs.evolve(run[0], parts=tuple(all_parts(run))) for run in runs)


def opening_length(messages: Sequence[Message]) -> int:
    """Count the system messages that open a conversation."""
    others = (i for i, message in enumerate(messages) if message.role != "system")
    return next(others, len(messages))


def late_system_as_user(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Make late system text the user's. Moved to the top, it would spoil the prompt's cache."""
    opening = opening_length(messages)
    rest = (Message("user", m.parts) if m.role == "system" else m for m in messages[opening:])
    return (*messages[:opening], *rest)


def resolve(name: str, declared: Collection[str]) -> str | None:
    """Return the declared spelling of a tool's name, overlooking case, `_` and `-`."""
    if name in declared:
        return name
    wanted = _bare(name)
    return next((known for known in declared if _bare(known) == wanted), None)


def _bare(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "")


def with_digest(name: str, identity: str) -> str:
    """Cut a tool's name to fit, and end it with what tells it from every other."""
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:8]
    return f"{name[: MAX_TOOL_NAME - len(digest) - 1]}_{digest}"


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(12)
