"""What the application, and not the model, decides about a call."""

from collections.abc import Sequence
from datetime import date

import attrs


@attrs.frozen(kw_only=True)
class Terms:
    """The keywords of `WebTools.call`, which bind all that the call searches and reads."""

    provider: str | Sequence[str] | None
    allowed_domains: tuple[str, ...]
    blocked_domains: tuple[str, ...]
    published_after: date | str | None
    published_before: date | str | None
    language: str | None
    country: str | None
