"""A caller's arguments as a `WebSearchRequest`, in the one spelling that providers may rely on."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from .._errors import WebError, invalid_arguments
from .._types import WebSearchRequest

_FILTERS = ("published_after", "published_before", "language", "country")
RECENCY_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}

_MAX_QUERY = 2000
_LANGUAGE_TAG = re.compile(r"(?P<language>[A-Za-z]{2,3})(?:[-_](?P<region>[A-Za-z]{2}))?")
_COUNTRY = re.compile("[A-Za-z]{2}")


def today() -> date:
    return datetime.now(UTC).date()


def checked_request(
    query: str,
    *,
    max_results: int | None,
    published_after: date | str | None,
    published_before: date | str | None,
    recency: str | None,
    language: str | None,
    country: str | None,
) -> WebSearchRequest:
    if max_results is not None and max_results < 1:
        raise invalid_arguments("max_results must be 1 or more.")
    starts = (_day(published_after, "published_after"), _start_of(recency))
    first = max(filter(None, starts), default=None)
    last = _day(published_before, "published_before")
    if first and last and first > last:
        raise invalid_arguments(
            f"The dates run from {first} back to {last}. Put the earlier one first."
        )
    language, region = _language_and_region(language)
    return WebSearchRequest(
        _query(query),
        max_results=max_results,
        published_after=first,
        published_before=last,
        language=language,
        country=_country(country or region),
    )


def unapplied_filters(
    provider: object, request: WebSearchRequest, left_out: Iterable[str]
) -> tuple[str, ...]:
    """The filters asked for that a provider has no way to pass on, or has `left_out` this time."""
    passed_on = set(getattr(provider, "search_filters", ())).difference(left_out)
    return tuple(name for name in _FILTERS if getattr(request, name) and name not in passed_on)


def _query(written: str) -> str:
    query = written.encode(errors="replace").decode().strip()  # Half a surrogate cannot be sent.
    if not query:
        raise invalid_arguments("The query is empty. Give words to search for.")
    if len(query) > _MAX_QUERY:
        raise WebError(
            f"The query has {len(query):,} characters, and the limit is {_MAX_QUERY:,}. "
            "Shorten it to a few key words.",
            "WEB_QUERY_TOO_LONG",
        )
    return query


def _day(written: date | str | None, name: str) -> date | None:
    if not written:
        return None
    try:
        return datetime.fromisoformat(str(written).strip()).date()
    except ValueError:
        raise invalid_arguments(
            f"{name} must be a date written year first, such as 2026-01-15."
        ) from None


def _start_of(recency: str | None) -> date | None:
    if not recency:
        return None
    if (days := RECENCY_DAYS.get(str(recency).strip().lower())) is None:
        raise invalid_arguments(f"recency must be one of {', '.join(RECENCY_DAYS)}.")
    return today() - timedelta(days)


def _language_and_region(written: str | None) -> tuple[str | None, str | None]:
    if not written:
        return None, None
    if not (tag := _LANGUAGE_TAG.fullmatch(str(written).strip())):
        raise invalid_arguments("language must be a code such as fr, or fr-CA with its country.")
    return tag["language"].lower(), tag["region"]


def _country(written: str | None) -> str | None:
    if not written:
        return None
    if not _COUNTRY.fullmatch(code := str(written).strip().upper()):
        raise invalid_arguments("country must be a code of two letters, such as CA.")
    return "GB" if code == "UK" else code
