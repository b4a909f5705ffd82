"""One line for each request. It holds counts, codes and timings, and never a key or a prompt."""

import logging
import re
import time
import traceback

import attrs
from starlette.requests import ClientDisconnect

from .._conversation.tally import Tally
from .._conversation.values import FETCH, SEARCH
from .._errors import GatewayError
from .._json import dumps

logger = logging.getLogger("webseam.gateway")

_CLIENT_LEFT = 499
_MAX_ERROR_CHARACTERS = 2_000
_MAX_FIELD_CHARACTERS = 80
_CUT_PROMPT = (
    "The server of the model %s read only %d tokens of about %d, so it has probably dropped the "
    "oldest messages. Raise its context length; for Ollama, set OLLAMA_CONTEXT_LENGTH."
)
_UNREAD_TOOLS = (
    "The server of the model %s read too few tokens to have shown it the tools, so it will "
    'probably never search. Use --tool-mode text, or tool_mode = "text" on its route.'
)
_PLAIN = re.compile(r"[!#-\[\]-~]+")  # Printable ASCII, less the space, quote and backslash.


@attrs.define
class Record:
    """The facts of one request, gathered for its line in the log and for the metrics."""

    method: str
    path: str
    status: int = 200
    key_name: str | None = None
    model: str | None = None
    error: str | None = None
    tally: Tally = attrs.Factory(Tally)
    first_output_seconds: float | None = None
    _started: float = attrs.Factory(time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def saw_output(self) -> None:
        if self.first_output_seconds is None:
            self.first_output_seconds = self.seconds

    def failed(self, failure: Exception) -> GatewayError:
        """Note the failure, and return what the client is to be told."""
        if isinstance(failure, ClientDisconnect):
            failure = GatewayError(_CLIENT_LEFT, "The client left.")
        elif not isinstance(failure, GatewayError):
            # Its message is left out, since it could quote the request.
            frames = "".join(traceback.format_tb(failure.__traceback__))
            logger.error("Unexpected %s\n%s", type(failure).__name__, frames)
            message = "The gateway failed unexpectedly. Its log says where; please report it."
            failure = GatewayError(500, message, code="internal_error")
        failure.message = failure.message[:_MAX_ERROR_CHARACTERS]
        self.status, self.error = failure.status, failure.code or failure.kind
        return failure

    def write(self) -> None:
        fields = {"status": self.status, "key": self.key_name, "model": self.model}
        if self.tally.route:
            fields |= _work(self.tally)
        elif uses := self.tally.uses:
            fields |= {"searches": uses[SEARCH], "fetches": uses[FETCH]}
        if self.first_output_seconds is not None:
            fields["first_ms"] = round(self.first_output_seconds * 1000)
        fields |= {"total_ms": round(self.seconds * 1000), "error": self.error}
        pairs = (f"{name}={_shown(value)}" for name, value in fields.items() if value is not None)
        logger.info("%s %s %s", _shown(self.method), _shown(self.path), " ".join(pairs))
        if self.tally.cut_prompt:
            logger.warning(_CUT_PROMPT, _shown(self.model or ""), *self.tally.cut_prompt)
        if self.tally.unread_tools:
            logger.warning(_UNREAD_TOOLS, _shown(self.model or ""))


def _work(tally: Tally) -> dict[str, int | str | None]:
    return {
        "rounds": tally.rounds,
        "searches": tally.uses[SEARCH],
        "fetches": tally.uses[FETCH],
        "input_tokens": tally.usage.input,
        "output_tokens": tally.usage.output,
        "retries": tally.retries or None,
        "repairs": ",".join(tally.repairs) or None,
        "fallback": tally.fallback,
    }


def _shown(value: int | str) -> int | str:
    """Quote what could pass for another field, another line or a terminal's command."""
    if isinstance(value, int):
        return value
    text = value[:_MAX_FIELD_CHARACTERS]
    return text if _PLAIN.fullmatch(text) else dumps(text).decode().replace("\x7f", "\\u007f")
