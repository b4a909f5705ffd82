"""Trying the chosen providers in turn within one deadline, and recording how each fared."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from webseam.text.invisible import one_line

from .._errors import WebError, describe
from .._keys import key_of, redact, redacted_error
from .._runtime import metrics
from .._runtime.deadline import deadline
from .._types import WebFetchRequest, WebSearchRequest
from .catalogue import Kind
from .registry import P, Registry

Request = TypeVar("Request", WebSearchRequest, WebFetchRequest)
R = TypeVar("R")

# These are the caller's will or policy, which another provider must not get round.
_FINAL = ("WEB_ABORTED", "WEB_BLOCKED_URL", "WEB_REDIRECT_BLOCKED")
_COUNTERS = {"search": metrics.SEARCHES, "fetch": metrics.FETCHES}
_CREDENTIALS = re.compile(r"^([^/]*//)?[^/?]*@")
_QUERY_OF_A_URL = re.compile(r"(https?://[^\s?#]*[?#])\S+")
_MAX_LOGGED = 500

_log = logging.getLogger("webseam.web")
_log.addHandler(logging.NullHandler())  # Or Python would print warnings that nobody asked for.


async def first_answer(
    registry: Registry[P],
    names: Sequence[str],
    ask: Callable[[P, Request], Awaitable[R]],
    request: Request,
    seconds: float,
) -> R:
    """Ask each usable provider until one answers.

    Each gets an equal share of the time that is left, so one that hangs leaves the next a chance.
    """
    clock = asyncio.get_running_loop().time
    ends_at = clock() + seconds
    reasons = {name: registry.obstacle(name) for name in names}
    usable = {name: registry.providers[name] for name in names if not reasons[name]}
    codes: list[str] = []
    for name, provider in usable.items():
        began = clock()
        share = max(0, ends_at - began) / (len(usable) - len(codes))
        try:
            async with deadline(share, _late(registry.kind, name, share)):
                answer = await ask(provider, request)
        except Exception as failure:
            error = _as_web_error(failure, provider)
        else:
            _record(registry.kind, name, request, "ok", clock() - began)
            return answer
        _record(registry.kind, name, request, error.code, clock() - began)
        _warn(registry.kind, name, error)
        if len(names) == 1 or error.code in _FINAL:
            raise error
        codes.append(error.code)
        reasons[name] = f"{error.code}: {error.message}"
    told = " ".join(f"[{name}] {reason}" for name, reason in reasons.items())
    common_code = codes[0] if len(set(codes)) == 1 else "WEB_PROVIDER_ERROR"
    raise WebError(f"Every {registry.kind} provider failed. {told}", common_code)


@contextmanager
def logged_refusal(kind: Kind) -> Iterator[None]:
    """Log the failure of a call that ends before any provider is asked."""
    try:
        yield
    except WebError as error:
        _warn(kind, "none", error)
        raise


def _record(kind: Kind, name: str, request: Request, outcome: str, seconds: float) -> None:
    _COUNTERS[kind].add(name, outcome)
    asked = request.query if isinstance(request, WebSearchRequest) else _shown(request.url)
    _log.info("%s %r provider=%s %s %.2f s", kind, asked[:_MAX_LOGGED], name, outcome, seconds)


def _shown(url: str) -> str:
    """A URL less its password, its query and its fragment, which may hold a token."""
    return re.sub(r"(?s)([?#]).+", r"\1...", _CREDENTIALS.sub(r"\1", url))


def _warn(kind: Kind, name: str, error: WebError) -> None:
    """Log a failure without what was searched for, since servers always show their warnings."""
    reason = one_line(f"{error.code}: {error.message}"[:_MAX_LOGGED])
    _log.warning("%s failed: provider=%s %s", kind, name, _QUERY_OF_A_URL.sub(r"\1...", reason))


def _late(kind: Kind, name: str, seconds: float) -> WebError:
    return WebError(
        f"{name} did not answer within {round(seconds, 1):g} s. Try again, or allow more time "
        f"([tools] {kind}_timeout, or in code the argument timeout).",
        "WEB_TIMEOUT" if kind == "search" else "WEB_FETCH_TIMEOUT",
    )


def _as_web_error(failure: Exception, provider: P) -> WebError:
    """Give any failure a code, and leave behind whatever quotes the provider's key."""
    if isinstance(failure, WebError):
        return redacted_error(failure, lambda message: redact(message, key_of(provider)))
    detail = redact(describe(failure), key_of(provider))
    error = WebError(f"The provider {provider.id} failed: {detail}. Report this to its author.")
    return error.with_traceback(failure.__traceback__)
