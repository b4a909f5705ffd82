"""Chat Completions conventions that hold on the client's side and the upstream's alike."""

import copy

from ..._json import Json

REASONING_FIELDS = ("reasoning_content", "reasoning")

_STREAMED_STRINGS = ("refusal", "transcript")


def accumulate(whole: Json, delta: Json) -> None:
    """Fold a delta's unknown fields into `whole`: lists grow, and objects merge."""
    for key, value in delta.items():
        earlier = whole.get(key)
        if isinstance(earlier, dict) and isinstance(value, dict):
            accumulate(earlier, value)
        elif isinstance(earlier, list) and isinstance(value, list):
            earlier.extend(value)
        elif key in _STREAMED_STRINGS and isinstance(earlier, str) and isinstance(value, str):
            whole[key] += value
        elif value is not None:
            whole[key] = copy.deepcopy(value)
