"""The markers, such as `[2]`, by which an answer points at its sources."""

import re
from collections.abc import Mapping

from webseam.text.markdown import replaced, without_code

MAX_ANSWER = 20_000

_MARKER = r"(?P<space> ?)\[(?:web:)?(?P<numbers>\d{1,4}(?:, ?\d{1,4})*)\](?!\(https?:)"


def renumber_citations(answer: str, targets: Mapping[int, int | str | None]) -> str:
    """Point each marker at its target: another number, an address to write out, or nothing.

    Code stays as it is written, and so do brackets round a number that `targets` lacks.
    """

    def rewritten(found: re.Match[str]) -> str:
        numbers = [int(number) for number in re.findall(r"\d+", found["numbers"])]
        if not all(number in targets for number in numbers):
            return found[0]
        cited = dict.fromkeys(filter(None, (targets[number] for number in numbers)))
        marks = "".join(f"[{each}]" if isinstance(each, int) else f" <{each}>" for each in cited)
        return found["space"] + marks if marks.startswith("[") else marks

    answer = answer[: 2 * MAX_ANSWER]
    markers = re.finditer(_MARKER, without_code(answer))
    return replaced(answer, ((*found.span(), rewritten(found)) for found in markers))
