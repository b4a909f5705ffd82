"""Whoever sent a request, once admitted."""

from collections.abc import Mapping

import attrs

from ._json import only
from ._settings import ClientKey

_HEADERS_WITH_NO_SECRET = ("user-agent", "anthropic-beta")
_AGENT_NAMES = ("codex", "claude-cli/", "claude-code/")
_AGENT_HEADERS = ("x-codex-", "x-claude-code-")  # A program that embeds one may give its own name.


@attrs.frozen
class Caller:
    """The sender of a request, with none of the gateway's keys left on it."""

    key: str | None = attrs.field(repr=False)
    """The key that it sent for the upstream."""
    headers: Mapping[str, str] = attrs.field(repr=False)
    client_key: ClientKey | None = None
    """The named key by which it was admitted."""

    @property
    def declares_search(self) -> bool:
        """Whether the caller is Codex or Claude Code, which ask for search unless it is off."""
        program = self.headers.get("originator") or self.headers.get("user-agent", "")
        has_their_headers = any(name.startswith(_AGENT_HEADERS) for name in self.headers)
        return has_their_headers or program.lower().startswith(_AGENT_NAMES)

    @property
    def cannot_declare_search(self) -> bool:
        """Whether Codex is in the mode in which its request is the same with search on or off."""
        return "x-openai-internal-codex-responses-lite" in self.headers

    def without_secrets(self) -> "Caller":
        """Return what an upstream may see of the caller, if its key was not meant for that one."""
        return Caller(None, only(self.headers, *_HEADERS_WITH_NO_SECRET), self.client_key)
