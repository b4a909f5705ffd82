"""Wire conventions that several vendors share."""

from collections.abc import Callable, Iterator
from datetime import date

import attrs

from ..._errors import WebError
from ..._providers.search_request import RECENCY_DAYS, today
from ..._types import WebSearchRequest
from .replies import Json, structure

_EARLIEST = date(1970, 1, 1)


def with_site_operators(
    request: WebSearchRequest, fits: Callable[[str], bool], exclude: str = "-"
) -> str:
    """The query with as much of the domain lists, as `site:` operators, as `fits` accepts.

    The allowed sites go in together or not at all, since a part of them would hide the rest.
    """
    query = request.query
    allowed = " OR ".join(f"site:{place}" for place in _places(request))
    for operator in (allowed, *(f"{exclude}site:{host}" for host in request.blocked_domains)):
        if operator and fits(longer := f"{query} {operator}"):
            query = longer
    return query


def _places(request: WebSearchRequest) -> Iterator[str]:
    """The allowed hosts, with the paths that the caller's `site` gave them."""
    for host in request.allowed_domains:
        named = [site for site in request.sites if site.partition("/")[0] == host]
        yield from (site.replace(" ", "%20") for site in named or [host])


def days_back(request: WebSearchRequest) -> int | None:
    """How many whole days ago `published_after` is."""
    return (today() - request.published_after).days if request.published_after else None


def recency(request: WebSearchRequest) -> str | None:
    """The shortest of `day`, `week`, `month` and `year` that reaches back to `published_after`."""
    if (needed := days_back(request)) is None:
        return None
    return next((name for name, days in RECENCY_DAYS.items() if days >= needed), None)


def date_range(request: WebSearchRequest) -> tuple[date, date] | None:
    """The first and the last day, for a vendor that needs both if it is given either."""
    if not request.published_after and not request.published_before:
        return None
    first = request.published_after or min(_EARLIEST, request.published_before or _EARLIEST)
    return first, request.published_before or max(first, today())


def output_items(body: Json, kind: str) -> list[Json]:
    """The items of one type in a reply shaped like OpenAI's Responses, if it was completed."""
    status = body.get("status") or "completed"
    if status != "completed":
        raise WebError(f"The vendor's model ended its search as {str(status)[:40]!r}. Try again.")
    return [item for item in structure(body["output"], list[Json]) if item.get("type") == kind]


@attrs.frozen
class _Part:
    type: str = ""
    text: str = ""


def output_text(body: Json) -> str:
    """What the model wrote in such a reply."""
    messages = (item.get("content") or [] for item in output_items(body, "message"))
    return "\n\n".join(
        "".join(part.text for part in structure(parts, list[_Part]) if part.type == "output_text")
        for parts in messages
    )
