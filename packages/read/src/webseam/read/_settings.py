"""The reader's settings: the table `[read]`, and its share of `[tools]`."""

from collections.abc import Iterable
from typing import Literal

import attrs
from attrs.validators import ge, gt, le

Render = Literal["auto", "always", "never"]


def _apart(languages: Iterable[str]) -> tuple[str, ...]:
    """Each language by itself, since tesseract's users write `chi_sim+eng`."""
    return tuple(" ".join(languages).replace("+", " ").split())


@attrs.frozen(kw_only=True)
class ReadSettings:
    render: Render = "auto"
    routes: bool = True
    ocr_languages: tuple[str, ...] = attrs.field(default=(), converter=_apart)


@attrs.frozen(kw_only=True)
class ReadLimits:
    """The keys of `[tools]` that bind the reader, with or without the tools above it."""

    fetch_timeout: float = attrs.field(default=60, validator=gt(0))
    cache_bytes: int = attrs.field(default=64_000_000, validator=ge(0))
    cache_seconds: float = attrs.field(default=900, validator=ge(0))
    workers: int = attrs.field(default=4, validator=[ge(1), le(64)])
    convert_timeout: float = attrs.field(default=20, validator=gt(0))
    convert_memory: int = attrs.field(default=1024, validator=ge(256))
