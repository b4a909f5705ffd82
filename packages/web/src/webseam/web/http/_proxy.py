"""`HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`, read as curl reads them."""

import ipaddress
import re
from collections.abc import Mapping
from urllib.parse import unquote
from urllib.request import getproxies_environment

import attrs
from ada_url import URL

from .._errors import SettingsError


@attrs.frozen
class Proxy:
    origin: str
    auth: tuple[bytes, bytes] | None = attrs.field(repr=False)


def read_proxies() -> Mapping[str, str]:
    return {name: value.strip() for name, value in getproxies_environment().items()}


def proxy_in_use() -> bool:
    """Tell whether the environment sends any requests through a proxy."""
    proxies = read_proxies()
    return proxies.get("no") != "*" and any(proxies.get(key) for key in ("http", "https", "all"))


def proxy_for(proxies: Mapping[str, str], scheme: str, host: str, port: int) -> Proxy | None:
    name = scheme if proxies.get(scheme) else "all"
    exempt = re.findall(r"[^\s,]+", proxies.get("no", "").lower())
    if not proxies.get(name) or any(_exempts(entry, host.rstrip("."), port) for entry in exempt):
        return None
    try:
        url = URL(proxies[name] if "://" in proxies[name] else f"http://{proxies[name]}")
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:"):
        raise SettingsError(
            f"{name.upper()}_PROXY is not the URL of an HTTP proxy, and SOCKS is not supported. "
            f"Set {scheme.upper()}_PROXY=http://HOST:PORT, or add {host} to NO_PROXY."
        )
    return Proxy(url.origin, credentials(url))


def credentials(url: URL) -> tuple[bytes, bytes] | None:
    if not url.username and not url.password:
        return None
    return unquote(url.username).encode(), unquote(url.password).encode()


def _exempts(entry: str, host: str, port: int) -> bool:
    if entry.count(":") == 1 or "]:" in entry:
        entry = entry.removesuffix(f":{port}")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry == "*" or f".{host}".endswith("." + entry.strip("*."))
