"""The table `[tools]`."""

import attrs
from attrs.validators import ge, gt, le


@attrs.frozen(kw_only=True)
class ToolSettings:
    search: bool = True
    fetch: bool = True
    max_results: int = attrs.field(default=8, validator=[ge(1), le(100)])
    search_timeout: float = attrs.field(default=30, validator=gt(0))
    fetch_timeout: float = attrs.field(default=60, validator=gt(0))
    page_chars: int = attrs.field(default=20_000, validator=ge(500))
    cache_bytes: int = attrs.field(default=64_000_000, validator=ge(0))
    cache_seconds: float = attrs.field(default=900, validator=ge(0))
    workers: int = attrs.field(default=4, validator=[ge(1), le(64)])
    convert_timeout: float = attrs.field(default=20, validator=gt(0))
    convert_memory: int = attrs.field(default=1024, validator=ge(256))
