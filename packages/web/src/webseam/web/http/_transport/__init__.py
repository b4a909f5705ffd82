"""Our httpx transport: sockets, TLS, proxies and the pool of connections."""

from .transport import LENIENT, REPEATABLE, Transport

__all__ = ["LENIENT", "REPEATABLE", "Transport"]
