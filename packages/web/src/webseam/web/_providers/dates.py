"""Reading the dates that vendors put on their results, and servers in their headers."""

import re
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?")
_YEAR_FIRST = re.compile(r"^(\d{4})/(\d\d)/(\d\d)")
_IN_ENGLISH = re.compile(r"(?:[A-Za-z]{3,9}\.? \d\d?,|\d\d? [A-Za-z]{3,9}) \d{4}")


def iso_date(written: object) -> str | None:
    """A date in ISO 8601, no more precise than it came; `None` for anything unreadable."""
    if not isinstance(written, str):
        return None
    text = _YEAR_FIRST.sub(r"\1-\2-\3", written.strip())
    for parse in (date.fromisoformat, datetime.fromisoformat, _english_day, parsedate_to_datetime):
        try:
            parsed = parse(text)
        except (ValueError, OverflowError):
            continue
        return text if _ISO_TIME.fullmatch(text) else parsed.isoformat()
    return None


def stated_day(written: str | None) -> date | None:
    """The day that a source gives, in its own time zone."""
    iso = iso_date(written)
    return date.fromisoformat(iso[:10]) if iso else None


def http_time(written: str) -> float | None:
    """The date of an HTTP header, in seconds since 1970; `None` for anything unreadable."""
    try:
        moment = parsedate_to_datetime(written)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def _english_day(text: str) -> date:
    """`Mar 14, 2026` or `14 March 2026`, read as mail reads them, which is in any locale."""
    if not _IN_ENGLISH.fullmatch(text):
        raise ValueError("not a day in English")
    return parsedate_to_datetime(re.sub("[.,]", "", text) + " 00:00").date()
