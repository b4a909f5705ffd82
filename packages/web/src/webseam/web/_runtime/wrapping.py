"""How a service's `wrap_transport` reaches every `HttpClient` that works for it.

It travels in a context variable, for as long as a provider is called. So it also reaches the
clients of a plugin that has never heard of it, whenever and wherever those were made.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from httpx import AsyncBaseTransport

WrapTransport: TypeAlias = Callable[["AsyncBaseTransport"], "AsyncBaseTransport"]
"""A function that is given one of our transports, and returns the one to send through."""

wrapper_in_force: ContextVar[WrapTransport | None] = ContextVar("webseam_wrapper", default=None)


@contextmanager
def wrapping_transports(wrap: WrapTransport | None) -> Iterator[None]:
    """Send the block's requests through `wrap`. `None` leaves any outer wrapper in force."""
    token = wrapper_in_force.set(wrap or wrapper_in_force.get())
    try:
        yield
    finally:
        wrapper_in_force.reset(token)
