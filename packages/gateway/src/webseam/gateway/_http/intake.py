"""Read requests within limits, each alone and all together. Past the latter, refuse at once."""

import asyncio
from typing import Self
from urllib.parse import parse_qsl

import attrs
from starlette.requests import Request

from .._errors import GatewayError
from .._gateway import MAX_OPEN_REQUESTS
from .._json import Json, Malformed, load_object

MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_FORM_BYTES = 64 * 1024
MAX_BODY_SECONDS = 120
MAX_HELD_BYTES = 192 * 1024 * 1024
"""The most that all open requests may hold, from their first bytes until their replies end."""
SMALL_BODY_BYTES = 128 * 1024
"""A body is charged only for what it has beyond this, so large ones cannot shut out small ones."""

_RETRY_SECONDS = 2
_MAX_LENGTH_DIGITS = 30


@attrs.define
class Load:
    """What the open requests of one gateway hold."""

    requests: int = 0
    held_bytes: int = 0


@attrs.define
class Intake:
    """One request's share of the load, which is given back on leaving the `with`."""

    load: Load
    _held_bytes: int = 0

    def __enter__(self) -> Self:
        self.load.requests += 1
        return self

    def __exit__(self, *_: object) -> None:
        self.load.requests -= 1
        self.load.held_bytes -= self._held_bytes

    async def read(self, request: Request) -> Json:
        return load_object(await self._body(request))

    async def read_fields(self, request: Request) -> Json:
        """Return the fields of the query string, and over them those of a URL-encoded form."""
        body, kind = await self._body(request), request.headers.get("content-type", "").lower()
        if kind.startswith("multipart/"):
            raise Malformed("a form must be URL-encoded, not multipart")
        form = body if kind.startswith("application/x-www-form-urlencoded") else b""
        if len(form) > MAX_FORM_BYTES:
            raise Malformed(f"the form is over {MAX_FORM_BYTES >> 10} kB")
        try:
            return dict(
                parse_qsl(b"&".join((request["query_string"], form)).decode(), errors="strict")
            )
        except UnicodeDecodeError:
            raise Malformed("the fields must be in UTF-8") from None

    async def _body(self, request: Request) -> bytes:
        if request.headers.get("content-encoding", "identity").lower() != "identity":
            raise GatewayError(415, "Send the request without compression.", code="invalid_request")
        if self.load.requests > MAX_OPEN_REQUESTS:
            raise _overloaded()
        # What is only declared is not charged, or idle connections could take all the room.
        self._charge_for(_declared_size(request))
        chunks, size = [], 0
        try:
            async with asyncio.timeout(MAX_BODY_SECONDS):
                async for chunk in request.stream():
                    size += len(chunk)
                    charge = self._charge_for(size)
                    self._held_bytes += charge
                    self.load.held_bytes += charge
                    chunks.append(chunk)
            return b"".join(chunks)
        except TimeoutError:
            message = f"The request did not arrive in {MAX_BODY_SECONDS} seconds. Send it again."
            raise GatewayError(408, message, code="request_timeout") from None
        finally:
            chunks.clear()  # A refusal's traceback would keep them until the next collection.

    def _charge_for(self, size: int) -> int:
        """Return what a body of this size would add to the load, or refuse it."""
        if size > MAX_BODY_BYTES:
            message = (
                f"The request is over {MAX_BODY_BYTES >> 20} MB. Send fewer or smaller images."
            )
            raise GatewayError(413, message, code="request_too_large")
        charge = max(size - SMALL_BODY_BYTES, 0) - self._held_bytes
        if self.load.held_bytes + charge > MAX_HELD_BYTES:
            raise _overloaded()
        return charge


def _declared_size(request: Request) -> int:
    declared = request.headers.get("content-length", "")
    return int(declared) if declared.isdecimal() and len(declared) < _MAX_LENGTH_DIGITS else 0


def _overloaded() -> GatewayError:
    message = "The gateway has too many open requests. Try again shortly, or add a replica."
    headers = {"retry-after": str(_RETRY_SECONDS)}
    return GatewayError(503, message, code="gateway_overloaded", headers=headers)
