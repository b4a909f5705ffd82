"""Taking a key as its user pasted it, and keeping it out of messages."""

import re
from collections.abc import Callable

from ._errors import WebError


def pasted_key(written: str) -> str:
    """The key without the spaces and quotes around it, or a `ValueError` if it cannot be sent."""
    # Quotes survive when an env file is read by something other than a shell.
    key = written.strip().strip("\"'")
    if not re.fullmatch(r"[!-~]*", key):
        raise ValueError(
            "a key holds no spaces, line breaks or non-ASCII characters. Copy it again"
        )
    return key


def key_of(provider: object) -> str:
    return str(getattr(provider, "api_key", None) or "").strip()


def redact(text: str, key: str) -> str:
    """Remove a key, which vendors and libraries like to quote in errors."""
    # Replacing a placeholder key such as "k" would only garble the message.
    return text.replace(key, "[key]") if len(key) >= 6 else text


def redacted_error(error: WebError, without_secrets: Callable[[str], str]) -> WebError:
    """The error itself, or a new one with no trace of it if its message holds a secret."""
    message = without_secrets(error.message)
    return error if message == error.message else WebError(message, error.code)
