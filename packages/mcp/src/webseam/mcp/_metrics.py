"""What the server counts of its calls."""

import time
from collections.abc import Awaitable

from prometheus_client import Counter, Histogram

from webseam.tools import ToolResult
from webseam.web._runtime import metrics

_BUCKETS = (0.01, 0.05, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)


class Metrics:
    def __init__(self) -> None:
        self.registry = metrics.new_registry()
        self._calls = Counter(
            "webseam_mcp_calls", "Calls of a tool.", ["tool", "outcome"], registry=self.registry
        )
        self._seconds = Histogram(
            "webseam_mcp_call_seconds",
            "How long a call of a tool took.",
            ["tool"],
            buckets=_BUCKETS,
            registry=self.registry,
        )

    async def measured(self, tool: str, call: Awaitable[ToolResult]) -> ToolResult:
        """Await a call of one of the listed tools."""
        started, outcome = time.monotonic(), "cancelled"
        try:
            result = await call
            outcome = "error" if result.is_error else "ok"
            return result
        finally:
            self._calls.labels(tool, outcome).inc()
            self._seconds.labels(tool).observe(time.monotonic() - started)
