"""Who may use the gateway, and which key of theirs may travel on."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers

from webseam.web import SettingsError

from .._errors import GatewayError
from .._settings import GatewaySettings

_HOST = re.compile(r"(?:https?://)?(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_name(written: str) -> str:
    match = _HOST.fullmatch(written.lower())
    return (match[1] or match[2]) if match else ""


class Access:
    def __init__(self, settings: GatewaySettings) -> None:
        self._local = is_loopback(settings.host)
        if not self._local and not settings.client_key:
            raise SettingsError(
                f"Listening on {settings.host} would let anyone use the gateway's keys. Set "
                "WEBSEAM_GATEWAY_CLIENT_KEY to a secret that clients must send, or use 127.0.0.1."
            )
        self._key = settings.client_key.encode(errors="replace")
        self._hosts = {_host_name(host) for host in settings.allowed_hosts} - {""}
        self.origins = [origin.lower().rstrip("/") for origin in settings.allowed_origins]

    def check_browser(self, headers: Headers) -> None:
        """Stop a web page from reaching us, whether across sites or by rebinding its own name."""
        host = _host_name(headers.get("host", ""))
        if self._local and not is_loopback(host) and host not in self._hosts:
            message = "This Host is not the gateway's. Use 127.0.0.1, or add it to allowed_hosts."
            raise GatewayError(403, message, code="host_not_allowed")
        origin = headers.get("origin")
        if (
            origin is not None
            and origin.lower() not in self.origins
            and not is_loopback(_host_name(origin))
        ):
            message = "Pages of this Origin may not use the gateway. Add it to allowed_origins."
            raise GatewayError(403, message, code="origin_not_allowed")

    def callers_key(self, headers: Headers) -> str | None:
        """Admit the caller, and return a key of its own if it sent one. Ours is never returned."""
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        sent = [
            bearer.strip() if scheme.lower() == "bearer" else "",
            headers.get("x-api-key", "").strip(),
        ]
        keys = [key for key in sent if key]
        others = [key for key in keys if not hmac.compare_digest(key.encode("latin-1"), self._key)]
        if self._key and others == keys:
            message = "The gateway's client key is missing or wrong. Send it as the API key."
            raise GatewayError(
                401, message, code="invalid_api_key", headers={"www-authenticate": "Bearer"}
            )
        return others[0] if others else None

    def reveals_key(self, value: str) -> bool:
        return bool(self._key) and self._key in value.encode("latin-1")
