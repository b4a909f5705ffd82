"""How a caller's domain lists reach a service that its provider calls in turn.

A request carries its lists, so `request.check` is exact from any task or thread. A service is given
no request, and finds them in the context. Whoever enters new lists includes those already in force.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .domains import Rules

_in_force: ContextVar[Rules] = ContextVar("webseam_domain_rules", default=())


def rules_in_force() -> Rules:
    """The lists of the fetch that led to the running code, if one did."""
    return _in_force.get()


@contextmanager
def enforcing(rules: Rules) -> Iterator[None]:
    """Put `rules` in force while a provider fetches."""
    token = _in_force.set(rules)
    try:
        yield
    finally:
        _in_force.reset(token)
