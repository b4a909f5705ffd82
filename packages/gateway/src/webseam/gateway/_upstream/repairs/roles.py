"""Put messages in the orders that strict chat templates demand, and lose no text."""

from collections.abc import Iterator

import attrs

from ..._conversation.values import (
    Call,
    Conversation,
    Media,
    Message,
    Reasoning,
    Result,
    Text,
    each,
    late_system_as_user,
    merged,
    opening_length,
)

_BEGIN = Message("user", (Text("Begin."),))
_GO_ON = Message("user", (Text("Go on."),))
_BRIDGE = Message("assistant", (Text("Noted."),))  # Mistral refuses an empty one.


def one_system_message(conversation: Conversation) -> Conversation:
    messages = late_system_as_user(conversation.messages)
    opening = opening_length(messages)
    return conversation.with_messages((*merged(messages[:opening]), *messages[opening:]))


def no_system_message(conversation: Conversation) -> Conversation:
    messages = (
        Message("user", message.parts) if message.role == "system" else message
        for message in conversation.messages
    )
    return alternating(conversation.with_messages(messages))


def alternating(conversation: Conversation) -> Conversation:
    """Let the user speak first, no role speak twice, and only the assistant follow a result."""
    messages = late_system_as_user(conversation.messages)
    said = [new for old in messages if _says_anything(old) for new in _with_media_apart(old)]
    ordered: list[Message] = []
    for message in merged(said):
        previous = ordered[-1].role if ordered else "system"
        if (previous, message.role) == ("system", "assistant"):
            ordered.append(_BEGIN)
        elif (previous, message.role) == ("tool", "user"):
            ordered.append(_BRIDGE)
        ordered.append(message)
    return conversation.with_messages(ordered)


def user_speaks_last(run: int, conversation: Conversation) -> Conversation:
    """Add a word from the user where the history ends in `run` messages of the model's."""
    ends_with_model = [m.role for m in conversation.messages[-run:]] == ["assistant"] * run
    return conversation.extended(_GO_ON) if ends_with_model else conversation


def one_call_a_message(conversation: Conversation) -> Conversation:
    results: dict[str, Result] = {}
    backwards: list[Message] = []
    for message in reversed(conversation.messages):
        if message.role == "tool":
            results = {result.call_id: result for result in each(Result, message.parts)}
        else:
            backwards += reversed(list(_call_by_call(message, results)))
    return conversation.with_messages(reversed(backwards))


def _call_by_call(message: Message, results: dict[str, Result]) -> Iterator[Message]:
    calls = each(Call, message.parts)
    if not calls:
        yield message
    lead = tuple(part for part in message.parts if not isinstance(part, Call))
    for call in calls:
        yield attrs.evolve(message, parts=(*lead, call))
        yield Message("tool", (results[call.id],))
        lead = ()


def _says_anything(message: Message) -> bool:
    spoken = (part for part in message.parts if not isinstance(part, Reasoning))
    return any(not isinstance(part, Text) or part.text.strip() for part in spoken)


def _with_media_apart(message: Message) -> Iterator[Message]:
    """Move the images of results to a user message now, so that it can take its turn."""
    results = each(Result, message.parts)
    media = [part for result in results for part in each(Media, result.content)]
    if not media:
        yield message
        return
    yield Message("tool", tuple(map(_without_media, results)))
    yield Message("user", (Text("From the tool results:"), *media))


def _without_media(result: Result) -> Result:
    kept = tuple(part for part in result.content if not isinstance(part, Media))
    return attrs.evolve(result, content=kept or (Text("See the next user message."),))
