"""The gateway's Prometheus metrics, beside those that the libraries count.

A label is a path of ours, an HTTP status, or a name from the settings or the table of repairs. The
model's name is the client's choice, so the route stands for it.
"""

from prometheus_client import Counter, Gauge, Histogram
from starlette.responses import Response

from webseam.web._runtime import metrics

from .intake import Load
from .log import Record

_PREFIX = "webseam_gateway"
_FIRST_TOKEN_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)


class Metrics:
    def __init__(self, load: Load) -> None:
        self._registry = metrics.new_registry()
        self._requests = self._counter("requests", "Requests.", "path", "route", "key", "status")
        self._rounds = self._counter("rounds", "Turns taken from a model.", "route")
        self._tokens = self._counter("tokens", "Tokens of all rounds.", "route", "key", "kind")
        self._retries = self._counter("retries", "Rounds sent again after a failure.", "route")
        self._repairs = self._counter("repairs", "Refusals that were repaired.", "route", "repair")
        self._fallbacks = self._counter("fallbacks", "Requests taken over by a route.", "route")
        self._first_token = Histogram(
            f"{_PREFIX}_time_to_first_token_seconds",
            "From a request's arrival to its first output.",
            ["route"],
            buckets=_FIRST_TOKEN_BUCKETS,
            registry=self._registry,
        )
        in_flight = Gauge(f"{_PREFIX}_open_requests", "Open requests.", registry=self._registry)
        in_flight.set_function(lambda: load.requests - 1)  # Less the one that asks.

    def count(self, path: str, record: Record) -> None:
        tally, key = record.tally, record.key_name or ""
        route = tally.route
        self._requests.labels(path, route, key, record.status).inc()
        if not route:
            return
        self._rounds.labels(route).inc(tally.rounds)
        self._tokens.labels(route, key, "input").inc(tally.usage.input)
        self._tokens.labels(route, key, "output").inc(tally.usage.output)
        if record.first_output_seconds is not None:
            self._first_token.labels(route).observe(record.first_output_seconds)
        if tally.retries:
            self._retries.labels(route).inc(tally.retries)
        for repair in tally.repairs:
            self._repairs.labels(route, repair).inc()
        if tally.fallback:
            self._fallbacks.labels(route).inc()

    def response(self) -> Response:
        body, content_type = metrics.render(self._registry)
        return Response(body, headers={"content-type": content_type})

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"{_PREFIX}_{name}", description, labels, registry=self._registry)
