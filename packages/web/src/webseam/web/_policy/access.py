"""Who may use one of our servers, judged by a request's `Host`, `Origin` and key.

The first two stop a web page from reaching a server, across sites or by rebinding its own name.
Each server words its own refusals.
"""

import hmac
import ipaddress
import re
from collections.abc import Iterable

from .._errors import SettingsError

_HOST = re.compile(r"(?:https?://)?(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::(?:\d{1,5}|\*))?")
_LOOPBACK_ORIGIN = r"https?://(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d{1,5})?"
_EVERY_ADDRESS = ("0.0.0.0", "::")


class Access:
    """The rules of a server that listens on `host`. Off loopback it must have a key."""

    def __init__(
        self,
        host: str,
        *,
        keys: Iterable[str],
        allowed_hosts: Iterable[str],
        allowed_origins: Iterable[str],
        how_to_set_a_key: str,
    ) -> None:
        self._keys = {key: key.encode(errors="replace") for key in keys if key}
        self.is_local = _is_loopback(host)
        self.needs_key = bool(self._keys)
        if not self.is_local and not self.needs_key:
            raise SettingsError(
                f"Listening on {host} would let anyone use this server and its keys. "
                f"{how_to_set_a_key}, or use 127.0.0.1."
            )
        listed = {_host_name(name) for name in allowed_hosts} - {""}
        # Such an address has no name to compare with. There the key defeats DNS rebinding.
        self._takes_any_host = host in _EVERY_ADDRESS and not listed
        self._hosts = {host.lower(), "localhost", *listed}
        self.listed_origins = "|".join(map(_origin_pattern, allowed_origins))
        """A regular expression for `allowed_origins`, as CORS middleware takes it."""
        self.origins = "|".join(filter(None, (_LOOPBACK_ORIGIN, self.listed_origins)))
        """A regular expression for those and the origins on loopback, which may always call."""

    def allows_host(self, header: str) -> bool:
        name = _host_name(header)
        return self._takes_any_host or name in self._hosts or _is_loopback(name)

    def allows_origin(self, header: str | None) -> bool:
        """Tell whether this `Origin` may call. A request with none comes from no web page."""
        return header is None or re.fullmatch(self.origins, header.lower()) is not None

    def matching_key(self, sent: str) -> str | None:
        """Return the server's key that a header's value equals, in time that does not tell it."""
        written = sent.encode("latin-1")
        return next((k for k, own in self._keys.items() if hmac.compare_digest(written, own)), None)

    def reveals_key(self, header: str) -> bool:
        written = header.encode("latin-1")
        return any(own in written for own in self._keys.values())


def bearer_key(authorization: str) -> str:
    """Return the key in an `Authorization` header, or nothing if it has another scheme."""
    scheme, _, key = authorization.partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def url_host(host: str) -> str:
    """Write an address as it stands in a URL."""
    return f"[{host}]" if ":" in host else host


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_name(written: str) -> str:
    match = _HOST.fullmatch(written.lower())
    return (match[1] or match[2]) if match else ""


def _origin_pattern(written: str) -> str:
    """A pattern for an origin, whose `*` is any port, or any host of a scheme not the web's."""
    origin = written.lower().rstrip("/")
    if origin.endswith(":*"):
        return re.escape(origin[:-1]) + "[0-9]+"
    if origin.endswith("://*") and origin not in ("http://*", "https://*"):
        return re.escape(origin[:-1]) + ".+"
    return re.escape(origin)
