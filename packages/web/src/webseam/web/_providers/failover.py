"""Trying the chosen providers in turn within one deadline."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from .._errors import WebError, describe, key_of, redact
from .._runtime import metrics
from .._runtime.deadline import deadline
from .catalogue import Kind
from .registry import P, Registry

R = TypeVar("R")

# These are the caller's will or policy, which another provider must not get round.
_FINAL = ("WEB_ABORTED", "WEB_BLOCKED_URL", "WEB_REDIRECT_BLOCKED")
_COUNT = {"search": metrics.count_search, "fetch": metrics.count_fetch}


async def first_answer(
    registry: Registry[P], names: Sequence[str], ask: Callable[[P], Awaitable[R]], seconds: float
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
        share = max(0, ends_at - clock()) / (len(usable) - len(codes))
        try:
            async with deadline(share, _late(registry.kind, name, share)):
                answer = await ask(provider)
        except Exception as failure:
            error = _as_web_error(failure, provider)
        else:
            _COUNT[registry.kind](name, "ok")
            return answer
        _COUNT[registry.kind](name, error.code)
        if len(names) == 1 or error.code in _FINAL:
            raise error
        codes.append(error.code)
        reasons[name] = f"{error.code}: {error.message}"
    told = " ".join(f"[{name}] {reason}" for name, reason in reasons.items())
    common_code = codes[0] if len(set(codes)) == 1 else "WEB_PROVIDER_ERROR"
    raise WebError(f"Every {registry.kind} provider failed. {told}", common_code)


def _late(kind: Kind, name: str, seconds: float) -> WebError:
    return WebError(
        f"{name} did not answer within {round(seconds, 1):g} s. Try again, or allow more time "
        f"([tools] {kind}_timeout, or in code the argument timeout).",
        "WEB_TIMEOUT" if kind == "search" else "WEB_FETCH_TIMEOUT",
    )


def _as_web_error(failure: Exception, provider: P) -> WebError:
    """Give any failure a code, and leave behind whatever quotes the provider's key."""
    if isinstance(failure, WebError):
        message = redact(failure.message, key_of(provider))
        return failure if message == failure.message else WebError(message, failure.code)
    detail = redact(describe(failure), key_of(provider))
    error = WebError(f"The provider {provider.id} failed: {detail}. Report this to its author.")
    return error.with_traceback(failure.__traceback__)
