"""List the names in the routes, and those of their upstreams that a pattern covers."""

import asyncio
from collections.abc import Sequence

import attrs

from webseam.web.http import HttpClient

from .._caller import Caller
from .._errors import GatewayError
from .._json import Json
from .routes import Target
from .send import Upstream

_SECONDS = 10


@attrs.frozen
class _Listing:
    models: list[Json]
    error: GatewayError | None = None


async def list_models(client: HttpClient, targets: Sequence[Target], caller: Caller) -> list[Json]:
    """An upstream that fails is left out, unless that leaves nothing."""
    caller = _for_any_upstream(caller, targets)
    listings = await asyncio.gather(*(_listing(client, target, caller) for target in targets))
    by_name: dict[str, Json] = {}
    for listing in reversed(listings):  # The first route serves a name, so it has the last word.
        by_name |= {model["id"]: model for model in listing.models}
    errors = [listing.error for listing in listings if listing.error]
    if errors and not by_name:
        raise errors[0]
    return [by_name[name] for name in sorted(by_name)]


def _for_any_upstream(caller: Caller, targets: Sequence[Target]) -> Caller:
    """The caller's key is for one of the vendors, and this request does not say which."""
    take_its_key = {target.route.base_url for target in targets if target.key is None}
    return caller.without_secrets() if len(take_its_key) > 1 else caller


async def _listing(client: HttpClient, target: Target, caller: Caller) -> _Listing:
    named = [{"id": name} for name in target.route.models if not set(name) & set("*?[")]
    if len(named) == len(target.route.models) or target.route.upstream_model:
        return _Listing(named)
    upstream = Upstream(client=client, target=target, model="", timeout=_SECONDS, caller=caller)
    try:
        listed = await upstream.models()
    except GatewayError as error:
        return _Listing(named, error)
    served = [m for m in listed if isinstance(m.get("id"), str) and target.serves(m["id"])]
    return _Listing([*named, *served])
