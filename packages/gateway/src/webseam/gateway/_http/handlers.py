"""What each path does with a request."""

import functools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import attrs
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.types import ASGIApp

from .._apps import searxng
from .._apps.offer import Offer
from .._apps.web import AppWeb
from .._caller import Caller
from .._conversation.values import Conversation
from .._errors import GatewayError
from .._gateway import Gateway, Job
from .._json import Json, Malformed
from .._protocols.messages import client_request as messages_request
from .._protocols.reply import Reply
from .._upstream.model_list import list_models
from .._upstream.routes import NO_UPSTREAM, describe
from .access import Admission
from .deliver import Delivery, json_response, while_connected
from .intake import Intake, Load
from .log import Record, logger

if TYPE_CHECKING:
    from .metrics import Metrics

MAX_MODEL_CHARACTERS = 256


@attrs.frozen
class Exchange:
    """One HTTP request."""

    request: Request
    headers: dict[str, str] = attrs.field(repr=False)
    record: Record
    intake: Intake


_Decoder = Callable[[Json], Conversation]


@attrs.frozen
class Handlers:
    """The handlers of the paths, and all that they share."""

    admission: Admission
    gateway: Gateway
    offer: Offer
    load: Load = attrs.Factory(Load)

    @functools.cached_property
    def metrics(self) -> "Metrics":
        """They are first wanted once a reply has gone, so that no start waits for their library."""
        from .metrics import Metrics

        return Metrics(self.load)

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async with self.gateway.tools as tools, self.gateway.client:
            for warning in tools.warnings:
                logger.warning("%s", warning)
            if not self.gateway.targets:
                logger.info(
                    "SearXNG and Firecrawl, without /v1; %s", self.offer.describe(tools.web)
                )
                logger.info(NO_UPSTREAM)
            for target in self.gateway.targets:
                line, can_search = describe(target, tools.web)
                (logger.info if can_search else logger.warning)("Route %s", line)
            yield

    async def converse(self, decode: _Decoder, encoder: type[Reply], exchange: Exchange) -> ASGIApp:
        caller, record = self._admit(exchange), exchange.record
        await self.gateway.allowance(caller).take_request()
        body = await exchange.intake.read(exchange.request)
        conversation = _checked(decode(body), record)
        reply = encoder(body, conversation)
        job = Job(attrs.evolve(conversation, streamed=reply.streamed), caller, reply, record.tally)
        work = functools.partial(self.gateway.answer, job)
        return Delivery(work, reply, record, self.gateway.options.keep_alive)

    async def count_tokens(self, exchange: Exchange) -> ASGIApp:
        caller = self._admit(exchange)
        body = await exchange.intake.read(exchange.request)
        conversation = _checked(messages_request.decode(body), exchange.record)
        tokens = await self.gateway.count_tokens(conversation, caller)
        return json_response({"input_tokens": tokens})

    async def models(self, exchange: Exchange) -> ASGIApp:
        """Answer in a shape that both OpenAI's and Anthropic's clients read."""
        usual = {
            "object": "model",
            "type": "model",
            "created": 0,
            "owned_by": "webseam",
            "created_at": "1970-01-01T00:00:00Z",
        }
        found = await list_models(self.gateway.client, self.gateway.targets, self._admit(exchange))
        data = [usual | {"display_name": model["id"]} | model for model in found]
        return json_response({"object": "list", "data": data, "has_more": False})

    async def serve_app(
        self,
        answer: Callable[[AppWeb, Json], Awaitable[Json]],
        read: Callable[[Intake, Request], Awaitable[Json]],
        exchange: Exchange,
    ) -> ASGIApp:
        allowance = self.gateway.allowance(self._admit(exchange, is_app=True))
        await allowance.take_request()
        fields = await read(exchange.intake, exchange.request)
        web = AppWeb(self.gateway.tools.reader, self.offer, allowance, exchange.record.tally)
        return json_response(await while_connected(answer(web, fields), exchange.request.receive))

    async def searxng_config(self, exchange: Exchange) -> ASGIApp:
        self._admit(exchange, is_app=True)
        return json_response(searxng.CONFIG)

    async def refuse_app(self, exchange: Exchange) -> ASGIApp:
        self._admit(exchange, is_app=True)
        raise Malformed("of Firecrawl's API, only POST /v2/search and /v2/scrape are supported")

    async def health(self, _: Exchange) -> ASGIApp:
        return json_response({"status": "ok"})

    async def show_metrics(self, exchange: Exchange) -> ASGIApp:
        self._admit(exchange)
        return self.metrics.response()

    async def refuse_websocket(self, _: Exchange) -> ASGIApp:
        """Answer 426, on which Codex falls back to HTTP at once, with no retries."""
        message = "The gateway has no WebSocket. Send POST /v1/responses."
        raise GatewayError(426, message, code="websocket_not_supported")

    def _admit(self, exchange: Exchange, *, is_app: bool = False) -> Caller:
        admit = self.admission.admit_app if is_app else self.admission.admit
        caller = admit(exchange.headers)
        exchange.record.key_name = caller.client_key.name if caller.client_key else None
        return caller


def _checked(conversation: Conversation, record: Record) -> Conversation:
    record.model = conversation.model
    if not 0 < len(conversation.model) <= MAX_MODEL_CHARACTERS:
        raise Malformed(f"`model` must be a name of 1 to {MAX_MODEL_CHARACTERS} characters")
    if not conversation.messages:
        raise Malformed("it holds no message")
    return conversation
