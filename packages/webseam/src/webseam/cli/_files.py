"""Reading a saved file for `webseam extract`."""

import sys
from pathlib import Path

from webseam.web import WebError

_MAX_BYTES = 50_000_000


def read_saved(name: str) -> bytes:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise WebError(
            f"{name} cannot be read: {error.strerror}. Name a file, or - for standard input"
            + ("; for a URL, use `webseam fetch`." if "://" in name else "."),
            "WEB_INVALID_ARGUMENTS",
        ) from None
    if len(data) > _MAX_BYTES:
        raise WebError(f"{name} is over the limit of 50 MB. Split it.", "WEB_FETCH_TOO_LARGE")
    return data
