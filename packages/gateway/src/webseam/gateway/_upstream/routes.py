"""Choose a request's route, and each route's key and search provider."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import attrs

from webseam.web import SettingsError, WebError, WebService
from webseam.web._service import TopLevel

from .._errors import GatewayError
from .._json import readable
from .._settings import GatewaySettings, Route, ToolMode, key_from
from .vendors import other_issuer, own_search

NO_UPSTREAM = (
    "The gateway has no upstream, so it serves no model. For one, pass --upstream BASE_URL, or add "
    "[[gateway.routes]] to the settings file."
)

# Their templates leave `tools` out without a word, so no refusal would tell of it.
_IGNORES_TOOLS = re.compile(r"(?<![a-z])gemma[-_]?[23]n?(?![a-z0-9])", re.IGNORECASE)


@attrs.frozen(eq=False)
class Target:
    """A route, with what it needs from the environment."""

    route: Route
    key: str | None = attrs.field(repr=False)
    provider: str | None

    @property
    def name(self) -> str:
        return ",".join(self.route.models)

    def serves(self, model: str) -> bool:
        return any(fnmatchcase(model.lower(), pattern.lower()) for pattern in self.route.models)

    def withholds(self, client_key: str | None) -> str | None:
        """Return the vendor of a client's key that must not be sent to this route's host."""
        if self.key or not client_key or self.route.forward_any_key:
            return None
        return other_issuer(client_key, self.route.base_url)

    def tool_mode(self, upstream_model: str) -> ToolMode:
        return self.route.tool_mode or (
            "text" if _IGNORES_TOOLS.search(upstream_model) else "native"
        )


def targets_for(settings: GatewaySettings, web: WebService, top_level: TopLevel) -> list[Target]:
    routes = settings.all_routes()
    targets = [Target(r, _key(r), _search_provider(r, web, top_level)) for r in routes]
    for name in (name for route in routes for name in route.fallback_models):
        if not any(target.serves(name) for target in targets):
            raise SettingsError(
                f"fallback_models names {readable(name)}, which no route serves. Add a route whose "
                "models cover it."
            )
    return targets


def _key(route: Route) -> str | None:
    if route.api_key_env is None:
        return None
    return key_from(
        route.api_key_env,
        owner=f"The route for {', '.join(route.models)}",
        otherwise="remove api_key_env to forward each client's key",
    )


def _search_provider(route: Route, web: WebService, top_level: TopLevel) -> str | None:
    """Choose the route's setting, then the top-level one, and only then the vendor's own."""
    vendor = own_search(route.base_url)
    if route.search_provider or top_level.search_provider or not vendor:
        return route.search_provider
    try:
        return web.choose("search", vendor)[0]
    except WebError:
        return None


def choose(targets: Sequence[Target], model: str) -> Target:
    for target in targets:
        if target.serves(model):
            return target
    if not targets:
        raise GatewayError(404, NO_UPSTREAM, code="model_not_found")
    served = ", ".join(pattern for target in targets for pattern in target.route.models)
    message = f"No route serves the model {readable(model[:100])}. Ask for one of: {served}."
    raise GatewayError(404, message, code="model_not_found")


def describe(target: Target, web: WebService) -> tuple[str, bool]:
    """Return a line about the route, and whether it can search."""
    route = target.route
    mode = "direct" if route.force_web_search else f"{route.tool_mode or 'native'} tools"
    url = route.base_url.partition("?")[0]
    line = f"{', '.join(route.models)} -> {url} ({route.protocol}, {mode})"
    if route.force_web_search and route.extra_body:
        return f"{line}, search: by the upstream", True
    try:
        return f"{line}, search: {', '.join(web.choose('search', target.provider))}", True
    except WebError as error:
        return f"{line} cannot search. {error.code}: {error.message}", False
