"""What lives as long as the server, and how it is put together to answer one request."""

import logging

import attrs

from webseam.tools import WebTools
from webseam.web import Settings
from webseam.web._runtime.wrapping import WrapTransport
from webseam.web._service import TopLevel
from webseam.web._settings.layers import TOP_LEVEL
from webseam.web.http import HttpClient

from ._caller import Caller
from ._conversation.events import Emit, Model, Turn
from ._conversation.tally import Tally
from ._conversation.tokens import estimate_tokens
from ._conversation.values import SEARCH, Conversation
from ._limits import Allowance
from ._loop.direct import run_direct
from ._loop.offer import OurTools, offer
from ._loop.parked import ParkedTurns
from ._loop.rounds import Loop
from ._loop.web_calls import WebCalls
from ._protocols.reply import Reply
from ._settings import GatewaySettings
from ._upstream.memory import LearnedRepairs, new_memory
from ._upstream.repairing import RepairingModel
from ._upstream.retry import WithFallbacks
from ._upstream.routes import Target, choose, targets_for
from ._upstream.send import Upstream
from ._upstream.vendors import with_search_regions

MAX_OPEN_REQUESTS = 4_096

_CODEX_HAS_NO_SEARCH = (
    "Codex gets no search on the route %s: under this model name it does not say whether search is "
    'turned off. Give Codex the upstream model\'s own name, or set inject = "always" on the route.'
)


@attrs.frozen
class Job:
    """One request, admitted and decoded."""

    conversation: Conversation
    caller: Caller
    reply: Reply
    tally: Tally


class Gateway:
    """Answers requests with the routes, tools and connections that outlive them."""

    def __init__(
        self, settings: Settings, options: GatewaySettings, wrap_transport: WrapTransport | None
    ) -> None:
        self.options = options
        settings = with_search_regions(settings, options.all_routes())
        self.tools = WebTools.from_settings(settings, wrap_transport=wrap_transport)
        self.targets = targets_for(options, self.tools.web, settings.table(TOP_LEVEL, TopLevel))
        self.client = HttpClient(max_connections=MAX_OPEN_REQUESTS, wrap_transport=wrap_transport)
        self._store = self.tools.web.store
        self._our_tools = OurTools(self.tools)
        self._memory = new_memory()
        self._warned: set[Target] = set()

    def allowance(self, caller: Caller) -> Allowance:
        return Allowance(self._store, caller.client_key)

    async def answer(self, job: Job, emit: Emit) -> Turn:
        target = choose(self.targets, job.conversation.model)
        route, job.tally.route = target.route, target.name
        web = WebCalls(
            tools=self.tools,
            provider=target.provider,
            max_calls=self.options.max_calls,
            may_search=self.allowance(job.caller).take_search,
            tally=job.tally,
        )
        max_rounds = route.max_rounds or self.options.max_rounds
        loop = Loop(self._model(job, target), web, max_rounds, emit, job.tally)
        if route.force_web_search:
            return await run_direct(loop, job.conversation, route)
        conversation = await self._offer(job.conversation, job.caller, target)
        if route.inject == "auto" and job.caller.cannot_declare_search:
            self._warn_once(target, conversation)
        if job.reply.carries_state:
            return await loop.run(conversation)
        return await self._run_with_parking(loop, conversation, job)

    async def count_tokens(self, conversation: Conversation, caller: Caller) -> int:
        target = choose(self.targets, conversation.model)
        return estimate_tokens(await self._offer(conversation, caller, target))

    async def _offer(
        self, conversation: Conversation, caller: Caller, target: Target
    ) -> Conversation:
        ours = await self._our_tools.described(target.provider)
        return offer(conversation, caller, target.route, ours)

    def _warn_once(self, target: Target, conversation: Conversation) -> None:
        if SEARCH not in conversation.hosted and target not in self._warned:
            self._warned.add(target)
            logging.getLogger("webseam.gateway").warning(_CODEX_HAS_NO_SEARCH, target.name)

    async def _run_with_parking(self, loop: Loop, conversation: Conversation, job: Job) -> Turn:
        key_name = job.caller.client_key and job.caller.client_key.name
        user = conversation.native["chat"].get("user")
        parked = ParkedTurns(self._store, (key_name, job.caller.key, conversation.model, user))
        sent = conversation.messages
        conversation = conversation.with_messages(await parked.restored(sent))
        job.reply.recall(conversation)
        turn = await loop.run(conversation)
        await parked.park(sent, loop.transcript)
        return turn

    def _model(self, job: Job, target: Target) -> Model:
        model, stand_ins = self._repairing(job, target, job.conversation.model, job.caller), []
        for name in target.route.fallback_models:
            other = choose(self.targets, name)
            is_same_upstream = other.route.base_url == target.route.base_url
            caller = job.caller if is_same_upstream else job.caller.without_secrets()
            stand_ins.append((name, other.name, self._repairing(job, other, name, caller)))
        return WithFallbacks(model, stand_ins, job.tally) if stand_ins else model

    def _repairing(self, job: Job, target: Target, model: str, caller: Caller) -> Model:
        upstream = Upstream(
            client=self.client,
            target=target,
            model=target.route.upstream_model or model,
            timeout=self.options.timeout,
            caller=caller,
            client_keeps_up=job.reply.client_keeps_up,
        )
        learned = self._memory.setdefault((target, upstream.model), LearnedRepairs())
        return RepairingModel(upstream, learned, job.tally)
