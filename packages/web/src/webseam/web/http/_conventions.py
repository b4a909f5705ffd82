"""Wire conventions that several vendors share."""

from collections.abc import Callable

import attrs

from .._errors import WebError
from .._types import WebSearchRequest
from ._replies import Json, structure


def with_site_operators(
    request: WebSearchRequest, fits: Callable[[str], bool], exclude: str = "-"
) -> str:
    """The query with as much of the domain lists, as `site:` operators, as `fits` accepts.

    The allowed sites go in together or not at all, since a part of them would hide the rest.
    """
    query = request.query
    allowed = " OR ".join(f"site:{host}" for host in request.allowed_domains)
    for operator in (allowed, *(f"{exclude}site:{host}" for host in request.blocked_domains)):
        if operator and fits(longer := f"{query} {operator}"):
            query = longer
    return query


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
