"""What lives as long as the server, and how it is put together to answer one request."""

import asyncio
from collections.abc import Mapping

import attrs

from webseam.tools import WebTools
from webseam.web import Settings
from webseam.web.http import HttpClient

from ._conversation.events import Emit, Turn
from ._conversation.tokens import estimate_tokens
from ._conversation.values import Conversation
from ._errors import GatewayError
from ._json import Json
from ._log import Record
from ._loop.direct import run_direct
from ._loop.offer import offer, our_tools
from ._loop.rounds import Loop
from ._loop.web_calls import WebCalls
from ._parked import ParkedTurns
from ._protocols.reply import Reply
from ._settings import GatewaySettings
from ._text_mode import in_tool_mode
from ._upstream.routes import Target, choose, targets_for
from ._upstream.send import Upstream

MAX_UPSTREAM_CONNECTIONS = 4_096
_MODEL_LIST_SECONDS = 10


@attrs.frozen
class Caller:
    key: str | None = attrs.field(repr=False)
    headers: Mapping[str, str] = attrs.field(repr=False)


class Gateway:
    def __init__(self, settings: Settings, options: GatewaySettings) -> None:
        self.options = options
        self.tools = WebTools.from_settings(settings)
        self.targets = targets_for(options, self.tools.web)
        self.client = HttpClient(max_connections=MAX_UPSTREAM_CONNECTIONS)
        self._our_tools = our_tools(self.tools)
        self._parked = ParkedTurns()

    async def answer(
        self, conversation: Conversation, caller: Caller, reply: Reply, record: Record, emit: Emit
    ) -> Turn:
        target = choose(self.targets, conversation.model)
        route, upstream = target.route, self._upstream(target, caller)
        record.loop = loop = Loop(
            in_tool_mode(upstream, route.tool_mode or "native"),
            WebCalls(self.tools, target.provider, self.options.max_calls),
            route.max_rounds or self.options.max_rounds,
            emit,
        )
        if route.force_web_search:
            return await run_direct(loop, conversation, upstream_searches=bool(route.extra_body))
        conversation = offer(conversation, route, self._our_tools)
        if reply.carries_state:
            return await loop.run(conversation)
        owner = caller.key, conversation.model, conversation.native["chat"].get("user")
        sent = conversation.messages
        conversation = attrs.evolve(conversation, messages=tuple(self._parked.restore(owner, sent)))
        reply.recall(conversation)
        turn = await loop.run(conversation)
        self._parked.park(owner, sent, loop.transcript)
        return turn

    def count_tokens(self, conversation: Conversation) -> int:
        route = choose(self.targets, conversation.model).route
        return estimate_tokens(offer(conversation, route, self._our_tools))

    async def models(self, caller: Caller) -> list[Json]:
        """List the names in the routes, and those of their upstreams that a pattern covers."""
        found = await asyncio.gather(*(self._models_of(t, caller) for t in self.targets))
        models = {m["id"]: m for listed, _ in reversed(found) for m in listed}
        errors = [error for _, error in found if error]
        if errors and not models:
            raise errors[0]
        return sorted(models.values(), key=lambda model: model["id"])

    async def _models_of(
        self, target: Target, caller: Caller
    ) -> tuple[list[Json], GatewayError | None]:
        named = [{"id": name} for name in target.route.models if not set(name) & set("*?[")]
        if len(named) == len(target.route.models) or target.route.upstream_model:
            return named, None
        # The caller's key is for one of the vendors, and this request does not say which.
        forwarding = {t.route.base_url for t in self.targets if t.key is None}
        caller = caller if len(forwarding) == 1 else attrs.evolve(caller, key=None)
        upstream = self._upstream(target, caller)
        try:
            listed = await attrs.evolve(upstream, timeout=_MODEL_LIST_SECONDS).models()
        except GatewayError as error:
            return named, error
        served = [m for m in listed if isinstance(m.get("id"), str) and target.serves(m["id"])]
        return [*named, *served], None

    def _upstream(self, target: Target, caller: Caller) -> Upstream:
        return Upstream(
            client=self.client,
            route=target.route,
            timeout=self.options.timeout,
            key=target.key or caller.key,
            client_headers=caller.headers,
        )
