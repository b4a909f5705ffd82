"""Part a model's thoughts from its answer as they stream, and drop the markers around both.

Invariants:

- A channel opens only at the start of a reply or straight after another. Anywhere else its marker
  is text, and so is all that follows the first text that is in no channel.
- The result does not depend on how the text is cut, and only a possible marker is held back.
"""

import attrs

from .._conversation.events import ReasoningDelta, TextDelta
from .cursor import any_of, first_word, markup

Delta = TextDelta | ReasoningDelta


@attrs.frozen
class _Channel:
    """The patterns around a stretch of a reply, and the kind of delta that its text becomes."""

    kind: type[Delta]
    opener: str
    closer: str


_START = r"(?:<\|start\|>assistant )?"
_HARMONY_END = r"<\|(?:end|return)\|>"
_MUSE_END = r"<\|eo[mt]\|>"
_INKLING_START = r"(?:<\|message_model\|>)?"

_CHANNELS = (
    _Channel(ReasoningDelta, " <think>", "</think>"),
    _Channel(ReasoningDelta, r" \[THINK\]", r"\[/THINK\]"),  # Mistral
    _Channel(ReasoningDelta, r" <\|channel>thought", r"<channel\|>"),  # Gemma
    _Channel(ReasoningDelta, rf" {_START}<\|channel\|>analysis <\|message\|>", _HARMONY_END),
    _Channel(
        TextDelta,
        rf" {_START}<\|channel\|>(?:final|commentary) (?:<\|constrain\|>\w{{1,16}})?<\|message\|>",
        _HARMONY_END,
    ),
    _Channel(ReasoningDelta, rf" {_START}to=self<\|message\|>", _MUSE_END),
    _Channel(TextDelta, rf" {_START}to=[\w.-]{{1,200}}<\|message\|>", _MUSE_END),
    _Channel(ReasoningDelta, rf" {_INKLING_START}<\|content_thinking\|>", r"<\|end_message\|>"),
    _Channel(TextDelta, rf" {_INKLING_START}<\|content_text\|>", r"<\|end_message\|>"),
)
_ANY_OPENER = any_of(*(channel.opener for channel in _CHANNELS))
_FIRST_CHARACTERS = "<[t"  # Of the openers, which other replies need not compile.


class Channels:
    """The channels of one reply. `feed` and `close` return the deltas that have become certain."""

    def __init__(self) -> None:
        self._held = ""
        self._channel: _Channel | None = None
        self._is_past_channels = False
        self._follows_marker = False

    def feed(self, text: str) -> list[Delta]:
        if self._is_past_channels and not self._follows_marker:
            return [TextDelta(text)]
        text, at = self._held + text, 0
        deltas: list[Delta] = []
        while not self._is_past_channels:
            was_in = self._channel
            at = self._read(was_in, text, at, deltas) if was_in else self._open(text, at)
            needs_more_text = self._channel is was_in and not self._is_past_channels
            if needs_more_text:
                self._held = text[at:]
                return deltas
        self._held = ""
        return deltas + self._delta(TextDelta, text[at:])

    def close(self) -> list[Delta]:
        return self._delta(self._channel.kind if self._channel else TextDelta, self._held)

    def _open(self, text: str, at: int) -> int:
        """Enter the channel that opens at `at`, and return where its content starts."""
        start = first_word(text, at)
        may_open = text[start : start + 1] in _FIRST_CHARACTERS
        opener = markup(_ANY_OPENER).match(text, at, partial=True) if may_open else None
        if opener is None:
            self._is_past_channels = True
        if opener is None or opener.partial:
            return at
        self._channel = next(c for c in _CHANNELS if markup(c.opener).match(text, at))
        self._follows_marker = True
        return opener.end()

    def _read(self, channel: _Channel, text: str, at: int, deltas: list[Delta]) -> int:
        """Add the channel's content to `deltas`, and return how far the text has been read."""
        closer = markup(channel.closer).search(text, at, partial=True)
        end = closer.start() if closer else len(text)
        deltas += self._delta(channel.kind, text[at:end])
        if closer is None or closer.partial:
            return end
        self._channel, self._follows_marker = None, True
        return closer.end()

    def _delta(self, kind: type[Delta], text: str) -> list[Delta]:
        """Make a delta of the text, less any white space that follows a marker."""
        if self._follows_marker:
            text = text.lstrip()
            self._follows_marker = not text
        return [kind(text)] if text else []
