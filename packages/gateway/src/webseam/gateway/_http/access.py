"""Who may use the gateway, and which key of theirs may travel on."""

import hmac
import ipaddress
import re
from collections.abc import Mapping

import attrs

from webseam.web import SettingsError

from .._caller import Caller
from .._errors import GatewayError
from .._settings import ClientKey, GatewaySettings, key_from

_HOST = re.compile(r"(?:https?://)?(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_name(written: str) -> str:
    match = _HOST.fullmatch(written.lower())
    return (match[1] or match[2]) if match else ""


@attrs.frozen
class _Secret:
    value: bytes = attrs.field(repr=False)
    named: ClientKey | None


def _secrets(settings: GatewaySettings) -> list[_Secret]:
    secrets = []
    for key in settings.keys:
        value = key_from(key.key_env, owner=f"The client {key.name}", otherwise="remove its table")
        secrets.append(_Secret(value.encode(errors="replace"), key))
    if settings.client_key:
        secrets.append(_Secret(settings.client_key.encode(errors="replace"), None))
    names_differ = len({key.name for key in settings.keys}) == len(settings.keys)
    if not names_differ or len({secret.value for secret in secrets}) < len(secrets):
        raise SettingsError(
            "Two of the gateway's client keys have the same name or the same value. Give each of "
            "[[gateway.keys]] and client_key its own."
        )
    return secrets


class Access:
    def __init__(self, settings: GatewaySettings) -> None:
        self._local = is_loopback(settings.host)
        self._secrets = _secrets(settings)
        if not self._local and not self._secrets:
            raise SettingsError(
                f"Listening on {settings.host} would let anyone use the gateway's keys. Set "
                "WEBSEAM_GATEWAY_CLIENT_KEY to a secret that clients must send, add "
                "[[gateway.keys]], or use 127.0.0.1."
            )
        self._hosts = {_host_name(host) for host in settings.allowed_hosts} - {""}
        self.origins = [origin.lower().rstrip("/") for origin in settings.allowed_origins]

    def check_browser(self, headers: Mapping[str, str]) -> None:
        """Stop a web page from reaching us, whether across sites or by rebinding its own name."""
        host = _host_name(headers.get("host", ""))
        if self._local and not is_loopback(host) and host not in self._hosts:
            message = "This Host is not the gateway's. Use 127.0.0.1, or add it to allowed_hosts."
            raise GatewayError(403, message, code="host_not_allowed")
        origin = headers.get("origin")
        if origin is not None and not self._may_call(origin):
            message = "Pages of this Origin may not use the gateway. Add it to allowed_origins."
            raise GatewayError(403, message, code="origin_not_allowed")

    def admit(self, headers: Mapping[str, str]) -> Caller:
        """Return the caller with none of the gateway's keys left on it, or refuse it."""
        sent = _keys_in(headers)
        matches = (s for s in self._secrets for key in sent if _is_same(key, s.value))
        secret = next(matches, None)
        if self._secrets and secret is None:
            message = "The gateway's client key is missing or wrong. Send it as the API key."
            raise GatewayError(
                401, message, code="invalid_api_key", headers={"www-authenticate": "Bearer"}
            )
        own = (key for key in sent if not any(_is_same(key, s.value) for s in self._secrets))
        harmless = {name: value for name, value in headers.items() if not self._reveals(value)}
        return Caller(next(own, None), harmless, secret.named if secret else None)

    def _may_call(self, origin: str) -> bool:
        return origin.lower() in self.origins or is_loopback(_host_name(origin))

    def _reveals(self, header: str) -> bool:
        written = header.encode("latin-1")
        return any(secret.value in written for secret in self._secrets)


def _keys_in(headers: Mapping[str, str]) -> list[str]:
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    keys = bearer if scheme.lower() == "bearer" else "", headers.get("x-api-key", "")
    return [key.strip() for key in keys if key.strip()]


def _is_same(sent: str, secret: bytes) -> bool:
    return hmac.compare_digest(sent.encode("latin-1"), secret)
