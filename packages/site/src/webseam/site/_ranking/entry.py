"""All that an index takes from a page."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from webseam.text.matching import characters, language_of, terms

from .store import Page, Section
from .terms import joints, link_to, name_terms, neighbours, spelt_words

# Beside 1 for a use in the text of a page of the usual length, or of a section.
TITLE_WEIGHT = 2.4
NAME_WEIGHT_IN_PAGE = 0.6
NAME_WEIGHT_IN_SECTION = 2

# A level doubles the uses of the one below it. Levels only choose the pages that are scored, so
# they can go by a length that is the same for every index.
LEVELS = 8
_FEWEST_USES = 1 / 8
_USUAL_LENGTH = 500
_LENGTHS = "#"  # In a tally, in place of a term.


class Uses(NamedTuple):
    """How often a page has a term."""

    text: int
    names: int
    title: int
    sections: dict[int, int]
    """By number. Each one's name and the names above it count too."""

    def in_page(self, relative_length: float) -> float:
        """The uses that a page of the usual length would need in order to be as good."""
        named = TITLE_WEIGHT * self.title + NAME_WEIGHT_IN_PAGE * self.names
        return self.text / (0.25 + 0.75 * relative_length) + named


class Tally:
    """The `Uses` of a page's terms, a line of numbers for each. A query parses only its own."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    @staticmethod
    def line(term: str, uses: Uses) -> str:
        sections = "".join(f" {number} {count}" for number, count in uses.sections.items())
        return f"\n{term} {uses.text} {uses.names} {uses.title}{sections}"

    def of(self, term: str) -> Uses | None:
        start = self._data.find(f"\n{term} ".encode())
        if start < 0:
            return None
        line = self._data[start : self._data.index(b"\n", start + 1)]
        text, names, title, *rest = map(int, line.split()[1:])
        return Uses(text, names, title, dict(zip(rest[::2], rest[1::2], strict=True)))

    @property
    def lengths(self) -> Uses:
        """How many words each part of the page has."""
        return self.of(_LENGTHS) or Uses(0, 0, 0, {})


class Entry(NamedTuple):
    page: Page
    sections: list[Section]
    tally: bytes
    levels: dict[str, int]
    """Of each term: the page is to be found under these keys."""
    vocabulary: set[str]


def entry_of(page: Page, sections: list[Section], links: Iterable[str] = ()) -> Entry:
    """The entry of a page, whose `read_as` and `length` are filled in here."""
    title = page.title or ""
    text = "\n".join([title, *(section.body for section in sections)])
    language = language_of(text, page.language)
    uses, lengths = _count(title, sections, language)
    levels = {term: _level(each, lengths.text) for term, each in uses.items()}
    levels |= dict.fromkeys(set(map(link_to, links)) - {link_to(page.url)}, 0)
    lines = [Tally.line(term, each) for term, each in (uses | {_LENGTHS: lengths}).items()]
    return Entry(
        page._replace(read_as=language, length=lengths.text),
        sections,
        "".join([*lines, "\n"]).encode(),
        levels,
        set(spelt_words(text)),
    )


def uses_at(level: int) -> float:
    return _FEWEST_USES * (1 << level)


def _level(uses: Uses, length: int) -> int:
    doublings = math.log2(max(uses.in_page(length / _USUAL_LENGTH) / _FEWEST_USES, 1))
    return min(round(doublings), LEVELS - 1)


def _count(title: str, sections: list[Section], language: str) -> tuple[dict[str, Uses], Uses]:
    """The uses of each term, and the lengths."""
    in_text, in_names = Counter[str](), Counter[str]()
    in_title = set(_of_name(title, language))
    in_sections: defaultdict[str, dict[int, int]] = defaultdict(dict)
    lengths = {}
    for number, (name, trail, body, _) in enumerate(sections):
        words, named = terms(body, language), _of_name(name, language)
        lengths[number] = len(words)
        words += joints(body, language) + characters(body)
        in_text.update(words)
        in_names.update(named)
        words += named * NAME_WEIGHT_IN_SECTION + terms(trail, language) + characters(trail)
        for term, count in Counter(words).items():
            in_sections[term][number] = count
    uses = {
        term: Uses(in_text[term], in_names[term], int(term in in_title), in_sections[term])
        for term in [*in_sections, *in_title]
    }
    return uses, Uses(sum(lengths.values()), 0, len(terms(title, language)), lengths)


def _of_name(name: str, language: str) -> list[str]:
    words = terms(name, language)
    return words + neighbours(words) + characters(name) + name_terms(name)
