"""Which IP addresses are public.

`ipaddress.is_global` admits multicast, several IPv6 wrappings of private IPv4 addresses and more,
and its answers change between Python versions. So the table is our own.
"""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import attrs

from .._errors import WebError

Network = IPv4Network | IPv6Network

_NOT_PUBLIC = [
    ip_network(network)
    for network in (
        "0.0.0.0/8",  # This host.
        "10.0.0.0/8",
        "100.64.0.0/10",  # Carrier NAT, Tailscale and Alibaba Cloud's metadata.
        "127.0.0.0/8",
        "168.63.129.16/32",  # Azure's host agent, at an address that looks public.
        "169.254.0.0/16",  # Link-local, and most clouds' metadata.
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",  # Multicast, reserved and broadcast.
        "2001::/23",  # Teredo, which wraps IPv4, among others.
        "2001:db8::/32",
        "2002::/16",  # 6to4, which wraps IPv4.
        "3fff::/20",
    )
]
_GLOBAL_IPV6 = ip_network("2000::/3")
_WRAPPING_IPV4 = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"))
# Proxies in TUN mode answer every lookup from such a range, and route the connection themselves.
_FAKE_IP = (ip_network("198.18.0.0/15"), ip_network("fdfe:dcba:9876::/64"), ip_network("fc00::/18"))


def unwrapped(address: str) -> IPv4Address | IPv6Address:
    """The IPv4 address inside an IPv6 one that only wraps it, and any other as it is."""
    parsed = ip_address(address)
    wrapped = any(parsed in network for network in _WRAPPING_IPV4)
    return IPv4Address(int(parsed) & 0xFFFFFFFF) if wrapped else parsed


def is_public(address: str) -> bool:
    parsed = unwrapped(address)
    routable = parsed.version == 4 or parsed in _GLOBAL_IPV6
    return routable and not any(parsed in network for network in _NOT_PUBLIC)


def fake_ip_range(host: str, address: str) -> Network | None:
    """The range from which a proxy made up this address for a name, which it tells nothing of."""
    is_literal = ":" in host or host.replace(".", "").isdigit()
    ranges = (network for network in _FAKE_IP if unwrapped(address) in network)
    return None if is_literal else next(ranges, None)


def _networks(written: Iterable[str | Network]) -> tuple[Network, ...]:
    return tuple(ip_network(network, strict=False) for network in written)


@attrs.frozen
class AddressGuard:
    """Keeps an `HttpClient` or a `Transport` to public addresses and the `allowed` networks."""

    allowed: tuple[Network, ...] = attrs.field(default=(), converter=_networks)

    def __call__(self, host: str, address: str) -> None:
        parsed = unwrapped(address)
        if is_public(address) or any(parsed in network for network in self.allowed):
            return
        if fake := fake_ip_range(host, address):
            raise WebError(
                f"{host} resolves into {fake}, as names do behind a fake-IP proxy such as Clash. "
                f"If this machine runs one, set WEBSEAM_LOCAL_ALLOW_NETWORKS={fake} "
                "([local] allow_networks).",
                "WEB_BLOCKED_URL",
            )
        # The address stays unsaid: it would map the private network for whoever chose the URL.
        raise WebError(
            f"{host} is not on the public internet, so it was not fetched. Use a public URL. The "
            "operator can allow it with [local] allow_networks or allow_private (--allow-private).",
            "WEB_BLOCKED_URL",
        )
