"""The few lines of a section that show why it matched."""

from collections.abc import Mapping, Sequence

from webseam.text.matching import characters, terms

from .pieces import sentences
from .store import Section
from .terms import joints

SNIPPET_BYTES = 400  # Of UTF-8, so that it says as much in any script.
MAX_NAME_CHARACTERS = 100


def snippet(
    section: Section,
    weights: Mapping[str, float],
    language: str,
    start: int = 0,
    room: int = SNIPPET_BYTES,
) -> str:
    """The run of whole sentences that has most of the terms, under the section's name.

    Of runs that are as good, it is the one nearest to the offset `start`.
    """
    parts = sentences(section.body)
    shown = set(terms(section.name, language))  # The name is shown in any case.
    telling = weights.keys() - shown
    held = [
        telling.intersection(terms(part, language) + joints(part, language) + characters(part))
        for part in parts
    ]
    usual = len(sentences(section.body[:start]))

    def worth(first: int) -> tuple[float, bool, bool]:
        found = set().union(*held[first : _end(parts, first, room)])
        return sum(map(weights.__getitem__, sorted(found))), first == usual, bool(held[first])

    first = max(range(len(parts)), key=worth, default=0)
    end = _end(parts, first, room)
    while first and end == len(parts) and _end(parts, first - 1, room) == end:
        first -= 1
    text = "".join(parts[first:end]).strip() + (" …" if end < len(parts) else "")
    if first and 0 < len(section.name) <= MAX_NAME_CHARACTERS:
        return f"{section.name}: … {text}"
    return f"… {text}" if first else text


def _end(parts: Sequence[str], first: int, room: int) -> int:
    """Where the run from `first` ends. One that is still short takes a sentence too many."""
    size = 0
    for end in range(first, len(parts)):
        added = len(parts[end].encode())
        if size + added > room and size > room / 2:
            return end
        size += added
    return len(parts)
