"""What it took to answer one request. The stages fill it in, and the log and metrics read it."""

from collections import Counter

import attrs

from .events import Usage


@attrs.define
class Tally:
    route: str = ""
    """The patterns of the route that was chosen, or of the fallback that answered."""
    rounds: int = 0
    uses: Counter[str] = attrs.Factory(Counter)
    """How often each of our tools ran."""
    usage: Usage = attrs.Factory(Usage)
    retries: int = 0
    repairs: list[str] = attrs.Factory(list)
    """The names of the repairs that an upstream's refusals led to."""
    fallback: str | None = None
    """The model that stood in for the one that was asked for."""
    cut_prompt: tuple[int, int] | None = None
    """The tokens that an upstream read and those that we sent, if it seems to have dropped some."""
    unread_tools: bool = False
    """Whether an upstream read too few tokens to have shown the model its tools."""
