"""`HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`, read as curl reads them."""

import ipaddress
import re
from collections.abc import Mapping
from urllib.request import getproxies_environment

from ..._errors import SettingsError
from .._call import Origin, Target, parse_target


def read_proxies() -> Mapping[str, str]:
    return {name: value.strip() for name, value in getproxies_environment().items()}


def proxy_in_use() -> bool:
    """Tell whether the environment sends any requests through a proxy."""
    proxies = read_proxies()
    return proxies.get("no") != "*" and any(proxies.get(key) for key in ("http", "https", "all"))


def proxy_for(proxies: Mapping[str, str], origin: Origin) -> Target | None:
    name = origin.scheme if proxies.get(origin.scheme) else "all"
    if not (written := proxies.get(name)):
        return None
    exempt = re.findall(r"[^\s,]+", proxies.get("no", "").lower())
    if any(_exempts(entry, origin.host.rstrip("."), origin.port) for entry in exempt):
        return None
    try:
        return parse_target(written if "://" in written else f"http://{written}")
    except ValueError:
        raise SettingsError(
            f"{name.upper()}_PROXY is not the URL of an HTTP proxy, and SOCKS is not supported. "
            f"Set {origin.scheme.upper()}_PROXY=http://HOST:PORT, or add {origin.host} to NO_PROXY."
        ) from None


def _exempts(entry: str, host: str, port: int) -> bool:
    if entry.count(":") == 1 or "]:" in entry:
        entry = entry.removesuffix(f":{port}")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry == "*" or f".{host}".endswith("." + entry.strip("*."))
