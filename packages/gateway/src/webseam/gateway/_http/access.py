"""Who may use the gateway, and which key of theirs may travel on."""

import re
from base64 import b64decode
from collections.abc import Mapping

from webseam.web import SettingsError
from webseam.web._policy.access import Access, bearer_key

from .._caller import Caller
from .._errors import GatewayError
from .._settings import ClientKey, GatewaySettings, key_from


class Admission:
    """Applies the rules of access to a request's headers, and refuses in the gateway's words."""

    def __init__(self, settings: GatewaySettings) -> None:
        self._named_keys = _named_keys(settings)
        self.access = Access(
            settings.host,
            keys=[*self._named_keys, settings.client_key],
            allowed_hosts=settings.allowed_hosts,
            allowed_origins=settings.allowed_origins,
            how_to_set_a_key=(
                "Set WEBSEAM_GATEWAY_CLIENT_KEY to a secret that clients must send, add "
                "[[gateway.keys]]"
            ),
        )

    def check_browser(self, headers: Mapping[str, str]) -> None:
        """Refuse a foreign web page. Off loopback the key does so, and `Host` is a balancer's."""
        if self.access.is_local and not self.access.allows_host(headers.get("host", "")):
            message = "This Host is not the gateway's. Use 127.0.0.1, or add it to allowed_hosts."
            raise GatewayError(403, message, code="host_not_allowed")
        if not self.access.allows_origin(headers.get("origin")):
            message = "Pages of this Origin may not use the gateway. Add it to allowed_origins."
            raise GatewayError(403, message, code="origin_not_allowed")

    def admit_app(self, headers: Mapping[str, str]) -> Caller:
        """Admit as `admit` does, but no web page that is not listed, and with Basic's password."""
        self._refuse_unlisted_page(headers)
        if password := _basic_password(headers.get("authorization", "")):
            headers = {**headers, "authorization": f"Bearer {password}"}
        return self.admit(headers)

    def admit(self, headers: Mapping[str, str]) -> Caller:
        """Return the caller with none of the gateway's keys left on it, or refuse it."""
        sent = bearer_key(headers.get("authorization", "")), headers.get("x-api-key", "").strip()
        matches = {key: self.access.matching_key(key) for key in sent if key}
        gateway_key = next(filter(None, matches.values()), "")
        if self.access.needs_key and not gateway_key:
            message = "The gateway's client key is missing or wrong. Send it as the API key."
            raise GatewayError(
                401, message, code="invalid_api_key", headers={"www-authenticate": "Bearer"}
            )
        own_key = next((key for key, match in matches.items() if not match), None)
        harmless = {n: value for n, value in headers.items() if not self.access.reveals_key(value)}
        return Caller(own_key, harmless, self._named_keys.get(gateway_key))

    def _refuse_unlisted_page(self, headers: Mapping[str, str]) -> None:
        """A page can send a GET with no `Origin`, as an image or a link.

        Browsers then tell of it in `Sec-Fetch-Site`, which is `none` only for an address that the
        person opened. To a plain-HTTP name they leave that out too, and only `User-Agent` remains:
        a page cannot change it without sending `Origin`, and every browser's names Gecko.
        """
        message = "A web page may call this path only from an Origin in allowed_origins."
        if origin := headers.get("origin"):
            is_welcome = bool(re.fullmatch(self.access.listed_origins, origin.lower()))
        elif sent_from := headers.get("sec-fetch-site"):
            is_welcome = sent_from == "none"
        else:
            is_welcome = self.access.needs_key or "Gecko" not in headers.get("user-agent", "")
            message += " An app with a browser's User-Agent needs a client key on the gateway."
        if not is_welcome:
            raise GatewayError(403, message, code="origin_not_allowed")


def _basic_password(authorization: str) -> str:
    scheme, _, encoded = authorization.partition(" ")
    try:
        credentials = b64decode(encoded) if scheme.lower() == "basic" else b""
    except ValueError:
        return ""
    return credentials.decode("latin-1").partition(":")[2]


def _named_keys(settings: GatewaySettings) -> dict[str, ClientKey]:
    named = {
        key_from(key.key_env, owner=f"The client {key.name}", otherwise="remove its table"): key
        for key in settings.keys
    }
    distinct_names = {key.name for key in named.values()}
    if len(distinct_names) < len(settings.keys) or settings.client_key in named:
        raise SettingsError(
            "Two of the gateway's client keys have the same name or the same value. Give each of "
            "[[gateway.keys]] and client_key its own."
        )
    return named
