"""The one exception that callers handle, and how foreign ones are worded for it."""


class WebError(Exception):
    """A failure with a `code` for programs and a `message` for people and models.

    Codes are open: a provider may raise its own, so tolerate those you do not know.
    """

    code: str
    message: str

    def __init__(self, message: str, code: str = "WEB_PROVIDER_ERROR") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class SettingsError(WebError):
    """A failure that only a change to the settings will mend."""

    def __init__(self, message: str, code: str = "WEB_INVALID_SETTINGS") -> None:
        super().__init__(message, code)


def describe(error: BaseException) -> str:
    """Name an exception of someone else's code in a bounded line."""
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text}"[:2000] if text else type(error).__name__


def key_of(provider: object) -> str:
    return str(getattr(provider, "api_key", None) or "").strip()


def redact(text: str, key: str) -> str:
    """Remove a key, which vendors and libraries like to quote in errors."""
    # Replacing a placeholder key such as "k" would only garble the message.
    return text.replace(key, "[key]") if len(key) >= 6 else text
