"""The installed routes, by host. One of ours is imported when its host is first read."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from .._errors import WebError
from .._policy.urls import web_url
from .._settings.digest import digest_of
from .plugins import Plugins


class RouteTable:
    """The routes of the installed plugins. Strangers' come first, so they can replace ours."""

    def __init__(self, plugins: Plugins | None = None) -> None:
        self._rows: list[tuple[Sequence[str], Callable[[], Any]]] = []
        if plugins:
            for name, hosts in plugins.route_hosts().items():
                self._rows.append((hosts, partial(plugins.make, "route", name)))

    def matching(self, url: str) -> list[Any]:
        """The routes for the host of `url`, or a `WebError` if one cannot be made."""
        host = _host(url)
        return [make() for hosts, make in self._rows if any(fnmatchcase(host, h) for h in hosts)]

    def digest(self, url: str) -> str:
        """A digest of those routes' settings, or nothing if there are no routes."""
        try:
            routes = self.matching(url)
        except WebError as error:
            return digest_of(error.message)
        return digest_of(routes) if routes else ""


def _host(url: str) -> str:
    """The host, with any unusual port: another service may listen there."""
    parsed = web_url(url)
    return parsed.host.removesuffix(".") if parsed else ""
