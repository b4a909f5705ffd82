"""Patterns that are compiled when first used. No page needs all of the large ones."""

import re
from typing import cast


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(re.compile(*self._arguments), name)
        return value


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile`, put off until a method of the pattern is asked for."""
    return cast("re.Pattern[str]", _Uncompiled(source, flags))
