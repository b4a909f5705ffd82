"""Pass a turn's events to the client, with its text parted into thoughts, answer and calls."""

from collections.abc import Callable

from .._conversation.events import Emit, Event, ReasoningDelta, TextDelta
from .._conversation.values import Reasoning
from .channels import Channels, Delta
from .harvest import Harvester
from .markers import THOUGHT_END


class TurnReader:
    """The reader of one turn. After `close`, `thoughts` and `shown` hold what the client got."""

    def __init__(
        self, new_harvester: Callable[[], Harvester], emit: Emit, *, is_streamed: bool
    ) -> None:
        self.harvester = new_harvester()
        self.thoughts: list[Reasoning] = []
        self.shown: list[str] = []
        self._new_harvester = new_harvester
        self._emit = emit
        self._channels = Channels()
        self._thought: list[str] = []
        self._gathered: list[str] | None = None if is_streamed else []
        """The text so far of a reply that is not streamed, until it is passed on."""

    def feed(self, event: Event) -> None:
        if not isinstance(event, TextDelta):
            self._release_gathered()
            self._emit(event)
        elif self._gathered is None:
            self._pass_on(self._channels.feed(event.text))
        else:
            self._gathered.append(event.text)

    def close(self) -> None:
        self._release_gathered()
        self._pass_on(self._channels.close())
        self._end_thought()
        self._show(self.harvester.close())

    def _release_gathered(self) -> None:
        """Pass on the text of a reply that is not streamed, with the `<think>` that it may lack."""
        if self._gathered is None:
            return
        text, self._gathered = "".join(self._gathered), None
        if THOUGHT_END in text and self._begins_in_thought(text):
            text = f"<think>{text}"
        self._pass_on(self._channels.feed(text))

    def _begins_in_thought(self, text: str) -> bool:
        trial = self._new_harvester()
        trial.feed(text)
        trial.close()
        return trial.began_in_thought

    def _pass_on(self, deltas: list[Delta]) -> None:
        for delta in deltas:
            if isinstance(delta, ReasoningDelta):
                self._thought.append(delta.text)
                self._emit(delta)
            else:
                self._end_thought()
                self._show(self.harvester.feed(delta.text))

    def _end_thought(self) -> None:
        if self._thought:
            self.thoughts.append(Reasoning("".join(self._thought)))
            self._emit(self.thoughts[-1])
            self._thought.clear()

    def _show(self, text: str) -> None:
        if text:
            self.shown.append(text)
            self._emit(TextDelta(text))
