"""The table `[tools]`."""

import attrs
from attrs.validators import ge, gt, le

from webseam.read._settings import ReadLimits


@attrs.frozen(kw_only=True)
class ToolSettings(ReadLimits):
    search: bool = True
    fetch: bool = True
    sites: tuple[str, ...] = ()
    max_results: int = attrs.field(default=8, validator=[ge(1), le(100)])
    search_timeout: float = attrs.field(default=30, validator=gt(0))
    search_cache_seconds: float = attrs.field(default=0, validator=ge(0))
    page_chars: int = attrs.field(default=20_000, validator=ge(500))
    links: bool = True
