"""The boundary at which a transport's exceptions become `WebError`s."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from .._errors import WebError

_MAY_PASS = (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError)


class Dropped(WebError):
    """The connection failed in a way that may not happen twice."""


@contextmanager
def as_web_errors(peer: str) -> Iterator[None]:
    """Turn httpx's exceptions into `WebError`s.

    Our transport has already worded one, as the cause. Another's words could quote a key.
    """
    try:
        yield
    except httpx.RequestError as error:
        if isinstance(error.__cause__, WebError):
            raise error.__cause__ from None
        kind = Dropped if isinstance(error, _MAY_PASS) else WebError
        raise kind(
            f"The request to {peer} failed with {type(error).__name__}. Check the address and "
            "wrap_transport, or try again later."
        ) from None
