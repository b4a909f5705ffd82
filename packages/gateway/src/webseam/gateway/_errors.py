"""The failure that a client is told about, before any protocol has given it a shape."""

from collections.abc import Mapping

# Anthropic's names, which most other vendors use too.
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class GatewayError(Exception):
    """A failure of a request. `status` and `headers` are sent only if no reply has begun.

    `kind` and `code` keep an upstream's own error type and code where it gave them. `details` is
    more that it said, which no client is shown. A `passing` failure may be gone on a retry.
    """

    def __init__(
        self,
        status: int,
        message: str,
        *,
        code: str | None = None,
        kind: str | None = None,
        headers: Mapping[str, str] | None = None,
        details: str = "",
        passing: bool = False,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.code = code
        self.kind = kind
        self.headers = headers or {}
        self.details = details
        self.passing = passing
        self.retry_after: float | None = None


class ContextOverflow(GatewayError):
    """The conversation does not fit the model. Each client compacts on a sign of its own."""

    def __init__(self, message: str, prompt_tokens: int | None, window: int | None) -> None:
        super().__init__(400, message, code="context_length_exceeded")
        self.prompt_tokens = prompt_tokens
        self.window = window


def bad_request(problem: Exception) -> GatewayError:
    return GatewayError(400, f"Bad request: {problem}.", code="invalid_request")
