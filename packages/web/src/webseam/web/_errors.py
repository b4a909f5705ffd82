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


def invalid_arguments(message: str) -> WebError:
    return WebError(message, "WEB_INVALID_ARGUMENTS")


def describe(error: BaseException) -> str:
    """Name an exception of someone else's code in a bounded line."""
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text}"[:2000] if text else type(error).__name__
