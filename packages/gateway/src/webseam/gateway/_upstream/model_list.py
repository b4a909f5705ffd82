"""List the names in the routes, and those of their upstreams that a pattern covers."""

import asyncio
from collections.abc import Sequence

from webseam.web.http import HttpClient

from .._caller import Caller
from .._errors import GatewayError
from .._json import Json
from .routes import Target
from .send import Upstream

_SECONDS = 10


async def list_models(client: HttpClient, targets: Sequence[Target], caller: Caller) -> list[Json]:
    """Return the models by name. An upstream that fails is left out, unless that leaves none."""
    if len({target.route.base_url for target in targets if target.key is None}) > 1:
        caller = caller.without_secrets()  # Its key is for one of them, and it does not say which.
    errors: list[GatewayError] = []

    async def served_by(target: Target) -> list[Json]:
        named = [{"id": name} for name in target.route.models if not set(name) & set("*?[")]
        if len(named) == len(target.route.models) or target.route.upstream_model:
            return named
        upstream = Upstream(client=client, target=target, model="", timeout=_SECONDS, caller=caller)
        try:
            listed = [m for m in await upstream.models() if isinstance(m.get("id"), str)]
        except GatewayError as error:
            errors.append(error)
            return named
        return [*named, *(model for model in listed if target.serves(model["id"]))]

    listings = await asyncio.gather(*map(served_by, targets))
    # The first route serves a name, so it has the last word.
    by_name = {model["id"]: model for listing in reversed(listings) for model in listing}
    if errors and not by_name:
        raise errors[0]
    return [by_name[name] for name in sorted(by_name)]
