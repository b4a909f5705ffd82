"""Which proxy a request takes: by the variables as curl reads them, or else by the system's."""

import asyncio
import ipaddress
import re
import urllib.request
from collections.abc import Mapping
from typing import Self

import attrs

from ..._errors import SettingsError
from ..._policy.addresses import unwrapped
from .._urls import Origin, Target, parse_target

_SOCKS5_SPELLINGS = re.compile(r"^socks(5h)?://", re.IGNORECASE)


@attrs.frozen(repr=False)
class Proxies:
    """The proxy settings, as they were when they were read."""

    settings: Mapping[str, str]
    """The values for `http`, `https`, `all` and `no`."""
    is_the_systems: bool

    @classmethod
    def read(cls) -> Self:
        settings = {name: value.strip() for name, value in urllib.request.getproxies().items()}
        return cls(settings, is_the_systems=not urllib.request.getproxies_environment())

    async def choose(self, origin: Origin) -> Target | None:
        """The proxy that leads to `origin`, or `None` to connect directly."""
        name = origin.scheme if self.settings.get(origin.scheme) else "all"
        if not (written := self.settings.get(name)) or await self._is_direct(origin):
            return None
        url = _SOCKS5_SPELLINGS.sub(
            "socks5://", written if "://" in written else f"http://{written}"
        )
        try:
            return parse_target(url, ("http", "https", "socks5"))
        except ValueError:
            setting = "The system's proxy" if self.is_the_systems else f"{name.upper()}_PROXY"
            raise SettingsError(
                f"{setting} is not the URL of an HTTP or SOCKS5 proxy. Set {name.upper()}_PROXY to "
                f"http://HOST:PORT or socks5://HOST:PORT, or add {origin.host} to NO_PROXY."
            ) from None

    async def _is_direct(self, origin: Origin) -> bool:
        host = origin.host.rstrip(".")
        if _is_this_machine(host):
            return True
        if self.is_the_systems:  # Its list of exceptions, for which some Pythons look the name up.
            return bool(await asyncio.to_thread(urllib.request.proxy_bypass, host))
        exempt = re.findall(r"[^\s,]+", self.settings.get("no", "").lower())
        return any(_exempts(entry, host, origin.port) for entry in exempt)


def proxy_in_use() -> bool:
    """Tell whether the variables or the system's settings send any requests through a proxy."""
    settings = Proxies.read().settings
    return settings.get("no") != "*" and any(settings.get(key) for key in ("http", "https", "all"))


def _is_this_machine(host: str) -> bool:
    """Tell whether a proxy would take the host for itself. Local servers announce `0.0.0.0`."""
    try:
        address = unwrapped(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _exempts(entry: str, host: str, port: int) -> bool:
    if entry.count(":") == 1 or "]:" in entry:
        entry = entry.removesuffix(f":{port}")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry == "*" or f".{host}".endswith("." + entry.strip("*."))
