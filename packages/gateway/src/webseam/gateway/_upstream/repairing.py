"""Ask an upstream in the way that it takes, and learn that way from its refusals.

Invariants:

- A request is left alone until that upstream has refused it, or one like it.
- It is sent again only if a repair has changed it, and only while nothing has been emitted.
- A repair is remembered only once the repaired request has been answered, and not for ever: the
  server may be restarted with other flags.
- A refusal that no repair answers leaves as it came, unless it is an overflow.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import attrs

from .._conversation.events import Emit, Event, Turn, Watched
from .._conversation.mend import mended
from .._conversation.tally import Tally
from .._conversation.tokens import estimate_tokens, least_tokens, least_tokens_of_our_tools
from .._conversation.values import Call, Conversation, each
from .._errors import GatewayError
from .._text_mode import TextCallModel
from . import overflow
from .memory import LearnedRepairs
from .repairs.options import limit_of, streamed
from .repairs.table import PLAIN_NAMES, REPAIRS, TEXT_MODE, Lesson, Refusal
from .repairs.tools import plain_names, with_own_names
from .retry import ask_with_retries
from .send import Upstream

MAX_REPAIRS_A_ROUND = 12

_SMALLEST_WINDOW = 2_048
_NOT_ABOUT_THE_REQUEST = (401, 402, 403, 429, 503, 529)  # They tell of the key, or of an outage.


@attrs.define
class RepairingModel:
    """A `Model` that repairs what its upstream refuses, for the rounds of one request."""

    upstream: Upstream
    learned: LearnedRepairs
    tally: Tally
    _last_prompt: Conversation = attrs.field(init=False)
    """The last request as its tool mode wrote it, before the rewrites."""

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        conversation = conversation.with_messages(mended(conversation.messages))
        known = self.learned.lessons
        new: list[Lesson] = []
        watched = Watched(emit)
        while True:
            lessons = [*known, *new]
            try:
                turn = await self._ask(conversation, lessons, watched)
            except GatewayError as error:
                if error.status in _NOT_ABOUT_THE_REQUEST:
                    raise
                may_repeat = not watched.begun and len(new) < MAX_REPAIRS_A_ROUND
                lesson = self._lesson_from(error, lessons) if may_repeat else None
                if lesson is None:
                    raise overflow.recognised(
                        error, _words_of(error), limit_of(conversation)
                    ) from None
                new.append(lesson)
                self.tally.repairs.append(lesson.repair.name)
            else:
                if any(lesson.repair.lasting for lesson in new):
                    self.learned.learn(lessons)
                self._check_prompt_size(_rewritten(self._last_prompt, lessons), turn)
                return turn

    def _check_prompt_size(self, prompt: Conversation, turn: Turn) -> None:
        """Note a count far below the prompt's size: servers drop messages or tools in silence.

        No repair follows from it, since some proxies count only the messages, or nothing truly.
        """
        read, least = (turn.last_usage or turn.usage).input, least_tokens(prompt)
        if least > _SMALLEST_WINDOW and 0 < read < least:
            self.tally.cut_prompt = read, estimate_tokens(prompt)
        if each(Call, turn.parts):
            self.learned.may_ignore_tools = False
        elif self._is_in_doubt and least < read < least + least_tokens_of_our_tools(prompt):
            self.tally.unread_tools, self.learned.may_ignore_tools = True, False

    @property
    def _is_in_doubt(self) -> bool:
        """Whether neither the route nor an earlier turn has settled that tools are shown."""
        return self.learned.may_ignore_tools and not self.upstream.target.route.tool_mode

    async def _ask(self, conversation: Conversation, lessons: list[Lesson], emit: Emit) -> Turn:
        async def send(prompt: Conversation, emit: Emit) -> Turn:
            return await ask_with_retries(partial(self._try, lessons), prompt, emit, self.tally)

        repairs = {lesson.repair for lesson in lessons}
        usual_mode = self.upstream.target.tool_mode(self.upstream.model)
        model = TextCallModel(send, is_taught=TEXT_MODE in repairs or usual_mode == "text")
        if PLAIN_NAMES not in repairs:
            return await model(conversation, emit)
        # Renamed out here, so that a call that is written as text is known by its new name too.
        return with_own_names(await model(plain_names(conversation), emit), conversation)

    async def _try(self, lessons: list[Lesson], prompt: Conversation, emit: Emit) -> Turn:
        if prompt.streamed:
            self._last_prompt = prompt
            return await self.upstream(_rewritten(prompt, lessons), emit)
        # This client sees nothing before the end, so a reply that breaks off can be asked again.
        events: list[Event] = []
        self._last_prompt = prompt if self.learned.is_quick else streamed(prompt)
        with self.learned.timing():
            turn = await self.upstream(_rewritten(self._last_prompt, lessons), events.append)
        for event in events:
            emit(event)
        return turn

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
        if re.search(repair.wording, refusal.said):
            yield from (Lesson(repair, rewrite) for rewrite in repair.rewrites(refusal))
            if repair.final:
                return


def _rewritten(conversation: Conversation, lessons: Sequence[Lesson]) -> Conversation:
    """Apply lessons in the table's order, not that of learning, so that replicas write alike."""
    for lesson in sorted(lessons, key=lambda lesson: REPAIRS.index(lesson.repair)):
        conversation = lesson.rewrite(conversation)
    return conversation


def _words_of(error: GatewayError) -> str:
    """Join all that an error says, but for a numeric code, which could pass for a limit."""
    code = error.code if error.code and not error.code.isdecimal() else ""
    return f"{error.status} {code} {error.kind or ''} {error.message} {error.details}"
