"""A line for each request on the logger `webseam.http`, with nothing in it that could be a key."""

import logging
import re
import time

import httpx

_MAX_PATH = 300
_HARMLESS_HEADER = re.compile(r"host|user-agent|origin|referer|(accept|content|sec)\b.*")
_SECRET_WORD = re.compile(r"[^\s;,=]{8,}")

logger = logging.getLogger("webseam.http")


def log_request(request: httpx.Request, outcome: int | str, started_at: float) -> None:
    """Log the status, or what came in its place, and the time until then."""
    if logger.isEnabledFor(logging.INFO):
        milliseconds = (time.monotonic() - started_at) * 1000
        logger.info("%s %s %s in %.0f ms", request.method, _shown(request), outcome, milliseconds)


def _shown(request: httpx.Request) -> str:
    """The address without its query, and without any header's value that its path repeats."""
    path, has_query, _ = request.url.raw_path.decode().partition("?")
    for name, value in request.headers.items():
        if not _HARMLESS_HEADER.fullmatch(name):
            for secret in _SECRET_WORD.findall(value):
                path = path.replace(secret, "[secret]")
    origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
    return origin + path[:_MAX_PATH] + ("?..." if has_query else "")
