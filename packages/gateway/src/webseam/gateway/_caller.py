"""Whoever sent a request, once admitted."""

from collections.abc import Mapping

import attrs

from ._json import only
from ._settings import ClientKey

_HEADERS_WITH_NO_SECRET = ("user-agent", "anthropic-beta")


@attrs.frozen
class Caller:
    key: str | None = attrs.field(repr=False)
    """Its own key for the upstream, and never one of the gateway's."""
    headers: Mapping[str, str] = attrs.field(repr=False)
    client_key: ClientKey | None = None
    """The named key by which it was admitted."""

    def without_secrets(self) -> "Caller":
        """The caller as an upstream may see it that its key was not meant for."""
        return Caller(None, only(self.headers, *_HEADERS_WITH_NO_SECRET), self.client_key)
