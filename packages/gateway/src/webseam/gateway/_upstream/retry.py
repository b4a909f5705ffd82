"""Outlast an upstream's failure: retry briefly, and then ask another model.

Both repeat one round and never a search, and neither repeats a round that has emitted anything.
"""

import asyncio
import random
from collections.abc import Sequence

import attrs

from .._conversation.events import Emit, Model, Turn, Watched
from .._conversation.tally import Tally
from .._conversation.values import Conversation
from .._errors import GatewayError

PAUSES = (0.2, 0.6, 1.2)
"""Seconds before each retry, where the upstream names none."""
MAX_WAIT_SECONDS = 5
"""For all the retries of a round. A longer `Retry-After` is the client's to honour."""

_JITTER = 0.25


async def ask_with_retries(
    model: Model, conversation: Conversation, emit: Emit, tally: Tally
) -> Turn:
    watched, waited = Watched(emit), 0.0
    for usual_pause in PAUSES:
        try:
            return await model(conversation, watched)
        except GatewayError as error:
            pause = error.retry_after or usual_pause * random.uniform(1 - _JITTER, 1 + _JITTER)
            waited += pause
            if watched.begun or not error.passing or waited > MAX_WAIT_SECONDS:
                raise
        tally.retries += 1
        await asyncio.sleep(pause)
    return await model(conversation, emit)


@attrs.frozen
class StandIn:
    name: str
    route: str
    model: Model


@attrs.define
class WithFallbacks:
    """A `Model`. A stand-in that has answered keeps the rest of the request's rounds."""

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
