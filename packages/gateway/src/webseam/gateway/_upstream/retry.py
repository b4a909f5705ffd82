"""Outlast an upstream's failure: retry briefly, and then ask another model.

Both repeat one round and never a search, and neither repeats a round that has emitted anything.
"""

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


@attrs.define
class WithFallbacks:
    """A `Model` that asks stand-ins in an outage. One that answers keeps the later rounds."""

    model: Model
    stand_ins: list[tuple[str, str, Model]]
    """The name of each stand-in, that of its route, and the model."""
    tally: Tally

    async def __call__(self, conversation: Conversation, emit: Emit) -> Turn:
        watched = Watched(emit)
        try:
            return await self.model(conversation, watched)
        except GatewayError as error:
            is_outage = error.status == 429 or error.status >= 500
            while is_outage and self.stand_ins and not watched.begun:
                name, route, model = self.stand_ins.pop(0)
                try:
                    turn = await model(conversation, watched)
                except GatewayError:
                    if watched.begun:
                        raise
                else:
                    self.model, self.tally.fallback, self.tally.route = model, name, route
                    return turn
            raise  # The first error is about the model that the client knows.
