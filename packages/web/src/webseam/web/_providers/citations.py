"""The markers, such as `[2]`, by which an answer points at its sources."""

import re
from collections.abc import Mapping

MAX_ANSWER = 20_000

# Code comes first, so that an index inside it is never taken for a marker.
_CODE_OR_MARKER = re.compile(
    r"""^[ \t>]* (?P<fence>`{3,}+(?![^\n]*`)|~{3,}+) .*? (?: \n[ \t>]* (?P=fence) | \Z )
      | (?<!`) (?P<ticks>`++) (?:(?!\n\s*\n).)+? (?<!`) (?P=ticks) (?!`)
      | (?P<space>[ ]?) \[ (?:web:)? (?P<numbers>\d{1,4}(?:,[ ]?\d{1,4})*) \] (?!\(https?:)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def renumber_citations(answer: str, targets: Mapping[int, int | str | None]) -> str:
    """Point each marker at its target: another number, an address to write out, or nothing.

    Code stays as it is written, and so do brackets round a number that `targets` lacks.
    """

    def rewritten(found: re.Match[str]) -> str:
        numbers = [int(number) for number in re.findall(r"\d+", found["numbers"] or "")]
        if not numbers or not all(number in targets for number in numbers):
            return found[0]
        cited = dict.fromkeys(filter(None, (targets[number] for number in numbers)))
        marks = "".join(f"[{each}]" if isinstance(each, int) else f" <{each}>" for each in cited)
        return found["space"] + marks if marks.startswith("[") else marks

    return _CODE_OR_MARKER.sub(rewritten, answer[: 2 * MAX_ANSWER])
