"""What the operator has offered to apps, which name no model and so have no route.

Apps get the top-level settings, but not what every route has closed.
"""

from collections.abc import Sequence

import attrs

from webseam.tools._settings import ToolSettings
from webseam.web import Settings, WebError, WebService
from webseam.web._providers.aiming import INDEX
from webseam.web._providers.registry import provider_ids
from webseam.web._service import TopLevel
from webseam.web._settings.layers import TOP_LEVEL

from .._gateway import Gateway
from .._upstream.routes import Target


@attrs.frozen
class Offer:
    settings: ToolSettings
    provider: tuple[str, ...] | None
    """`None` leaves the choice to the service. Empty means that there is none for apps."""
    may_read: bool

    def why_no_search(self) -> str | None:
        if not self.settings.search:
            return "Searching is turned off by [tools] search = false."
        if self.provider == ():
            return "No search provider is offered to apps. Set search_provider at the top level."
        return None

    def describe(self, web: WebService) -> str:
        try:
            search = self.why_no_search() or ", ".join(web.choose("search", self.provider))
        except WebError as error:
            search = f"{error.code}: {error.message}"
        return f"reading: {'on' if self.may_read else 'off'}, search: {search}"


def offer_to_apps(settings: Settings, gateway: Gateway) -> Offer:
    tools, targets = settings.table("tools", ToolSettings), gateway.targets
    some_route_reads = not targets or any(target.route.fetch is not False for target in targets)
    may_read = tools.fetch and gateway.options.fetch is not False and some_route_reads
    return Offer(tools, _provider(settings.table(TOP_LEVEL, TopLevel), targets), may_read)


def _provider(top_level: TopLevel, targets: Sequence[Target]) -> tuple[str, ...] | None:
    """Where every route has its own provider, ask no other vendor than one that was chosen.

    An index then needs both the top level and a route: either alone may mean it for someone else.
    """
    if not targets or any(target.provider is None for target in targets):
        return None
    of_routes = [name for target in targets for name in provider_ids(target.provider)]
    named = provider_ids(top_level.search_provider)
    offered = [name for name in named if name != INDEX or INDEX in of_routes]
    return tuple(offered or [name for name in of_routes if name != INDEX][:1])
