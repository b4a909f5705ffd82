"""Outlast an upstream's failure: retry briefly, and then ask another model.

Both repeat one round and never a search, and neither repeats a round that has emitted anything.
"""

from collections.abc import Sequence

import attrs

from webseam.web._runtime.retries import with_retries

from .._conversation.events import Emit, Model, Turn, Watched
from .._conversation.tally import Tally
from .._conversation.values import Conversation
from .._errors import GatewayError

PAUSES = (0.2, 0.6, 1.2)
"""Seconds before each retry, where the upstream names none."""
MAX_WAIT_SECONDS = 5
"""The most that a round's retries wait in all. A longer `Retry-After` is the client's to honour."""


async def ask_with_retries(
    model: Model, conversation: Conversation, emit: Emit, tally: Tally
) -> Turn:
    watched, pauses = Watched(emit), []

    def pause_after(error: Exception, usual: float) -> float | None:
        if watched.begun or not (isinstance(error, GatewayError) and error.passing):
            return None
        pauses.append(error.retry_after or usual)
        if sum(pauses) > MAX_WAIT_SECONDS:
            return None
        tally.retries += 1
        return pauses[-1]

    return await with_retries(lambda: model(conversation, watched), PAUSES, pause_after)


@attrs.frozen
class StandIn:
    name: str
    route: str
    model: Model


@attrs.define
class WithFallbacks:
    """A `Model` that asks stand-ins in an outage. One that answers keeps the later rounds."""

    model: Model
    stand_ins: Sequence[StandIn]
    tally: Tally

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        watched = Watched(emit)
        try:
            return await self.model(conversation, watched)
        except GatewayError as error:
            is_outage = error.status == 429 or error.status >= 500
            if watched.begun or not is_outage:
                raise
            turn = await self._ask_stand_ins(conversation, watched)
            if turn is None:
                raise  # The first error is about the model that the client knows.
            return turn

    async def _ask_stand_ins(self, conversation: Conversation, watched: Watched) -> Turn | None:
        while self.stand_ins:
            stand_in, *self.stand_ins = self.stand_ins
            try:
                turn = await stand_in.model(conversation, watched)
            except GatewayError:
                if watched.begun:
                    raise
            else:
                self.model = stand_in.model
                self.tally.fallback, self.tally.route = stand_in.name, stand_in.route
                return turn
        return None
