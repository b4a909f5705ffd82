"""One line for each request. It holds counts, codes and timings, and never a key or a prompt."""

import logging
import time
import traceback

import attrs

from ._conversation.values import FETCH, SEARCH
from ._errors import GatewayError
from ._json import dumps
from ._loop.rounds import Loop

logger = logging.getLogger("webseam.gateway")

CLIENT_LEFT = 499


@attrs.define
class Record:
    method: str
    path: str
    status: int = 200
    model: str | None = None
    error: str | None = None
    loop: Loop | None = None
    _started: float = attrs.Factory(time.monotonic)
    _first: float | None = None

    def saw_output(self) -> None:
        self._first = self._first or time.monotonic()

    def failed(self, failure: Exception) -> GatewayError:
        """Note the failure, and return what the client is to be told."""
        if not isinstance(failure, GatewayError):
            # Its message is left out, since it could quote the request.
            frames = "".join(traceback.format_tb(failure.__traceback__))
            logger.error("Unexpected %s\n%s", type(failure).__name__, frames)
            message = "The gateway failed unexpectedly. Its log says where; please report it."
            failure = GatewayError(500, message, code="internal_error")
        self.status, self.error = failure.status, failure.code or failure.kind
        return failure

    def write(self) -> None:
        fields: dict[str, object] = {"status": self.status}
        if self.model is not None:
            fields["model"] = _shown(self.model)
        if self.loop:
            uses = self.loop.web.uses
            fields |= {"rounds": self.loop.rounds, "searches": uses[SEARCH], "fetches": uses[FETCH]}
        if self._first:
            fields["first_ms"] = round((self._first - self._started) * 1000)
        fields["total_ms"] = round((time.monotonic() - self._started) * 1000)
        if self.error:
            fields["error"] = _shown(self.error)
        pairs = " ".join(f"{name}={value}" for name, value in fields.items())
        logger.info("%s %s %s", _shown(self.method), _shown(self.path), pairs)


def _shown(text: str) -> str:
    """Quote what could pass for another field, another line or a terminal's command."""
    text = text[:80]
    quoted = dumps(text).decode().replace("\x7f", "\\u007f")
    return text if text and quoted[1:-1] == text and " " not in text else quoted
