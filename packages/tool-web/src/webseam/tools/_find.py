"""The passages of a document that best match some words, ranked by BM25."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ._paging import Layout

_PASSAGE_CHARS = 1200
_MAX_PASSAGES = 100_000
_LEAD_IN_CHARS = 80
_SHARE_OF_BEST = 0.5
_SHOWN_HEADING = 300

# Thai, kana, Han and Hangul have no spaces to go by, so they are matched by pairs of characters.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|[^\W_{_UNSPACED}]+")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_HEADING = re.compile(r"(#{1,6}) +(.{1,1000})(?:\n+|\Z)")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


class _Passage(NamedTuple):
    offset: int
    heading: str
    text: str


def best_passages(layout: Layout, wanted: str, budget: int) -> str:
    """The best passages in reading order, under their headings, in `budget` characters."""
    passages = list(_passages(layout))
    scores = _scores(passages, wanted)
    floor = _SHARE_OF_BEST * max(scores, default=0)
    ranked = sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0])
    chosen = {}
    for score, passage in ranked:
        if not score or score < floor:
            break
        title = f"## {passage.heading[-_SHOWN_HEADING:]}\n" if passage.heading else ""
        entry = f"{title}[offset={passage.offset}]\n\n{passage.text.strip(chr(10))}"
        if len(entry) + 2 <= budget:
            chosen[passage.offset] = entry
            budget -= len(entry) + 2
    return "\n\n".join(chosen[offset] for offset in sorted(chosen))


def _passages(layout: Layout) -> Iterator[_Passage]:
    trail: dict[int, str] = {}
    begun = None  # Where a label or lead-in that belongs with the next block starts.
    for start, end in layout.blocks(shortest=len(layout.text) // _MAX_PASSAGES):
        heading = _HEADING.match(layout.text, start, end) if layout.is_markdown else None
        if heading:
            if begun is not None:
                yield from _pieces(layout, begun, start, trail)
            level, begun = len(heading[1]), None
            trail = {k: v for k, v in trail.items() if k < level} | {level: heading[2].strip()}
            start = heading.end()
        if begun in (None, start) and end < len(layout.text) and _leads_in(layout.text, start, end):
            begun = start
        elif start < end or heading:
            yield from _pieces(layout, start if begun is None else begun, end, trail)
            begun = None


def _leads_in(text: str, start: int, end: int) -> bool:
    ending = text[max(start, end - _LEAD_IN_CHARS) : end].rstrip()
    is_label = end - start < _LEAD_IN_CHARS and not ending.endswith(tuple(".!?。！？`|"))
    return is_label or ending.endswith((":", "："))


def _pieces(layout: Layout, start: int, end: int, trail: dict[int, str]) -> Iterator[_Passage]:
    heading = " > ".join(trail.values())
    while True:
        part = layout.part(start, _PASSAGE_CHARS, end)
        yield _Passage(start, heading, part.text)
        if (start := part.end) >= end:
            return


def _scores(passages: Sequence[_Passage], wanted: str) -> list[float]:
    phrase = _folded(wanted)
    is_address = bool(re.search(r"\w[./]\w", phrase))
    terms = set(_terms(phrase, with_singles=False))
    in_heading = {
        heading: terms.intersection(_terms(_folded(heading)))
        for heading in {passage.heading for passage in passages}
    }
    counts = []
    for passage in passages:
        text = _folded(_LINK_TARGET.sub("]", passage.text))
        count = Counter(term for term in _terms(text) if term in terms)
        count.update(in_heading[passage.heading])
        # The very words in a row, which may also be an address, or signs such as `->`.
        if phrase and (phrase in text or (is_address and phrase in passage.text.casefold())):
            count[f'"{phrase}"'] = 1
        counts.append(count)
    holding = Counter(term for count in counts for term in count)
    rarity = {t: math.log(1 + (len(counts) - n + 0.5) / (n + 0.5)) for t, n in holding.items()}
    # Passages are of bounded size, so length is allowed to count for little.
    lengths = (0.8 + 0.4 * len(passage.text) / _PASSAGE_CHARS for passage in passages)
    return [
        sum(rarity[term] * n / (n + length) for term, n in count.items())
        for count, length in zip(counts, lengths, strict=True)
    ]


def _folded(text: str) -> str:
    """Without case, accents, Markdown's escapes and differences of spacing."""
    bare = re.sub("[\u0300-\u036f\\\\]", "", unicodedata.normalize("NFKD", text))
    return " ".join(unicodedata.normalize("NFC", bare).casefold().split())


def _terms(text: str, with_singles: bool = True) -> Iterator[str]:
    for word in _WORD.finditer(text):
        if not (run := word[1]):
            yield _ENDING.sub("", word[0])
            continue
        yield from (run[i : i + 2] for i in range(len(run) - 1))
        if with_singles or len(run) == 1:
            yield from run
