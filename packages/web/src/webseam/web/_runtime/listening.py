"""The socket on which one of our servers listens."""

import socket

from .._errors import SettingsError

_BACKLOG = 2_048


def listen(host: str, port: int) -> socket.socket:
    """Bind an address, or raise a `SettingsError` that says why it cannot be had."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SettingsError(
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --host or --port."
        ) from None
    # asyncio turns Nagle's delay off only for sockets that say they are TCP.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
