"""Ask an upstream in the way that it takes, and learn that way from its refusals.

Invariants:

- A request is left alone until that upstream has refused it, or one like it.
- It is sent again only if a repair has changed it, and only while nothing has been emitted.
- A repair is remembered only once the repaired request has been answered, and not for ever: the
  server may be restarted with other flags.
- A refusal that no repair answers leaves as it came, unless it is an overflow.
"""

from collections.abc import Hashable, Iterator, Sequence

import attrs
from cachetools import TTLCache

from .._conversation.events import Emit, Turn, Watched
from .._conversation.mend import mended
from .._conversation.tally import Tally
from .._conversation.values import Conversation
from .._errors import GatewayError
from .._text_mode import in_tool_mode
from . import overflow
from .repairs.table import PLAIN_NAMES, REPAIRS, TEXT_MODE, Refusal, Repair, Rewrite
from .repairs.tools import plain_names, with_own_names
from .retry import ask_with_retries
from .send import Upstream

MAX_REPAIRS_A_ROUND = 12
MAX_REMEMBERED_MODELS = 1_024
MAX_REMEMBERED_REPAIRS = 32  # For each model.
MEMORY_SECONDS = 3_600

_NOT_ABOUT_THE_REQUEST = (401, 402, 403, 429, 503, 529)  # They tell of the key, or of an outage.


@attrs.frozen
class Lesson:
    repair: Repair
    rewrite: Rewrite


class Memory:
    """The lessons of each route and model, in this process."""

    def __init__(self) -> None:
        self._lessons: TTLCache[Hashable, Sequence[Lesson]] = TTLCache(
            MAX_REMEMBERED_MODELS, MEMORY_SECONDS
        )

    def recall(self, upstream: Upstream) -> Sequence[Lesson]:
        return self._lessons.get((upstream.target, upstream.model), ())

    def keep(self, upstream: Upstream, lessons: Sequence[Lesson]) -> None:
        lasting = [lesson for lesson in lessons if lesson.repair.lasting]
        self._lessons[upstream.target, upstream.model] = lasting[-MAX_REMEMBERED_REPAIRS:]


@attrs.define
class Adapting:
    """A `Model` over an upstream, for the rounds of one request."""

    upstream: Upstream
    memory: Memory
    tally: Tally
    _last_prompt: Conversation = attrs.field(init=False)
    """The last request as its tool mode wrote it, before the rewrites."""

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        conversation = attrs.evolve(conversation, messages=mended(conversation.messages))
        known = self.memory.recall(self.upstream)
        learned: list[Lesson] = []
        watched = Watched(emit)
        while True:
            lessons = [*known, *learned]
            try:
                turn = await self._ask(conversation, lessons, watched)
            except GatewayError as error:
                if error.status in _NOT_ABOUT_THE_REQUEST:
                    raise
                may_repeat = not watched.begun and len(learned) < MAX_REPAIRS_A_ROUND
                lesson = self._lesson_from(error, lessons) if may_repeat else None
                if lesson is None:
                    raise overflow.recognised(error, _words_of(error)) from None
                learned.append(lesson)
                self.tally.repairs.append(lesson.repair.name)
            else:
                if any(lesson.repair.lasting for lesson in learned):
                    self.memory.keep(self.upstream, lessons)
                return turn

    async def _ask(self, conversation: Conversation, lessons: list[Lesson], emit: Emit) -> Turn:
        async def send(prompt: Conversation, emit: Emit) -> Turn:
            self._last_prompt = prompt
            request = _rewritten(prompt, lessons)
            return await ask_with_retries(self.upstream, request, emit, self.tally)

        repairs = {lesson.repair for lesson in lessons}
        needs_text = TEXT_MODE in repairs or self.upstream.target.route.tool_mode == "text"
        model = in_tool_mode(send, "text" if needs_text else "native")
        if PLAIN_NAMES not in repairs:
            return await model(conversation, emit)
        # Renamed out here, so that a call that is written as text is known by its new name too.
        return with_own_names(await model(plain_names(conversation), emit), conversation)

    def _lesson_from(self, error: GatewayError, lessons: list[Lesson]) -> Lesson | None:
        """Return the first repair for this refusal that would change the request."""
        refused = _rewritten(self._last_prompt, lessons)
        refused_body = self.upstream.body(refused)
        for lesson in _candidates(Refusal(_words_of(error), refused)):
            repaired = _rewritten(self._last_prompt, [*lessons, lesson])
            if self.upstream.body(repaired) != refused_body:
                return lesson
        return None


def _candidates(refusal: Refusal) -> Iterator[Lesson]:
    for repair in REPAIRS:
        if repair.wording.search(refusal.said):
            yield from (Lesson(repair, rewrite) for rewrite in repair.rewrites(refusal))
            if repair.final:
                return


def _rewritten(conversation: Conversation, lessons: Sequence[Lesson]) -> Conversation:
    """The table's order holds, whatever the order of learning, so replicas write alike."""
    for lesson in sorted(lessons, key=lambda lesson: REPAIRS.index(lesson.repair)):
        conversation = lesson.rewrite(conversation)
    return conversation


def _words_of(error: GatewayError) -> str:
    """A code that is a number is left out, since it could pass for a limit."""
    code = error.code if error.code and not error.code.isdecimal() else ""
    return f"{error.status} {code} {error.kind or ''} {error.message} {error.details}"
