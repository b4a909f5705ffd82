"""How a caller's domain lists reach the provider that fetches for it, wherever that runs.

A request carries its lists, and `request.check` is exact from anywhere. But `check_domain` is given
no request, and neither is a service that a provider calls in turn. They find the lists so:

1. The context has them, which covers the fetch's task and all that inherits from it.
2. `run_in_executor` drops the context, so the loop of a plugin's fetch is made to pass them on.
3. A thread of the plugin's own has no trace of its fetch. There `check_domain` applies the lists
   of every fetch that a plugin is running: it may refuse too much, but never too little.

Lists only add up: whoever enters new ones includes those already in force.
"""

import asyncio
import os
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from .._providers.catalogue import is_ours
from .domains import DomainRules, Rules, enforce

T = TypeVar("T")

_in_force: ContextVar[Rules | None] = ContextVar("webseam_domain_rules", default=None)
_running_in_plugins: dict[object, Rules] = {}
_loops_that_pass_rules = weakref.WeakSet[asyncio.AbstractEventLoop]()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_running_in_plugins.clear)


def rules_in_force() -> Rules:
    """The lists of the fetch that led to the running code, if one did."""
    return _in_force.get() or ()


def check_domain(url: str, *more: DomainRules) -> None:
    """Raise `WEB_BLOCKED_URL` unless the running fetch's rules, and `more`, permit the URL."""
    rules = _in_force.get()
    if rules is None:
        rules = tuple(each for lists in _running_in_plugins.copy().values() for each in lists)
    enforce(url, (*rules, *more))


@contextmanager
def enforcing(rules: Rules, provider: object) -> Iterator[None]:
    """Put `rules` in force while `provider` fetches."""
    fetch = object()
    # Our own providers ask the request, so an application that uses no other is left alone.
    if not is_ours(provider):
        _pass_rules_to_executors(asyncio.get_running_loop())
        _running_in_plugins[fetch] = rules
    try:
        with _entered(rules):
            yield
    finally:
        _running_in_plugins.pop(fetch, None)


@contextmanager
def _entered(rules: Rules) -> Iterator[None]:
    token = _in_force.set(rules)
    try:
        yield
    finally:
        _in_force.reset(token)


def _pass_rules_to_executors(loop: asyncio.AbstractEventLoop) -> None:
    """Wrap the loop's `run_in_executor`. What is run outside a fetch goes through unchanged."""
    if loop in _loops_that_pass_rules:
        return
    plain = loop.run_in_executor

    def run_in_executor(executor: Executor | None, func: Callable[..., Any], *args: Any) -> Any:
        if (rules := _in_force.get()) is None:
            return plain(executor, func, *args)
        return plain(executor, _call_under, rules, func, *args)

    loop.run_in_executor = run_in_executor  # type: ignore[method-assign, assignment]
    _loops_that_pass_rules.add(loop)


def _call_under(rules: Rules, func: Callable[..., T], *args: Any) -> T:
    with _entered(rules):
        return func(*args)
