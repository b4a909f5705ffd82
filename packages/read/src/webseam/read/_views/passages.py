"""The passages of a page that best match a query, within a budget of characters.

The entries that the query names come first, and then other matches, best first. A passage is
made of whole units, and a match inside a short definition brings all of it. Only a named entry
that is longer than the whole budget is cut.
"""

import attrs

from .._page import Passage, WebPage
from .names import named_entries
from .paging import Pager
from .relevance import relevant_units
from .units import Topic, Unit, topics_of, units_of

# What a caller may spend on each passage's frame: its offset, and the marks around its heading.
_FRAME_CHARS = 25
_HEADING_CHARS = 200
_MAX_CANDIDATES = 1000


def best_passages(page: WebPage, query: str, budget: int) -> list[Passage]:
    pager = Pager(page.markdown, page.is_markdown)
    topics = topics_of(page)
    units = list(units_of(pager, topics, longest=budget * 3 // 4))
    chosen = _Selection(pager, budget)

    for entry in named_entries(page, topics, units, query)[:_MAX_CANDIDATES]:
        unit = _whole(entry) if isinstance(entry, Topic) else entry
        if not chosen.add(unit) and not chosen.passages:
            chosen.add_beginning(unit)

    for unit in relevant_units(page.markdown, topics, units, query)[:_MAX_CANDIDATES]:
        topic = unit.topic
        is_in_short_entry = topic and topic.is_definition and topic.end - topic.start < budget // 2
        if not (topic and is_in_short_entry and chosen.add(_whole(topic))):
            chosen.add(unit)
    return chosen.passages


def _whole(topic: Topic) -> Unit:
    start = topic.body if topic.body < topic.end else topic.start
    # A definition opens with its own term, which its heading need not repeat.
    return Unit(start, topic.end, topic.parent if topic.is_definition else topic)


class _Selection:
    """Passages that do not overlap and together fit the budget."""

    def __init__(self, pager: Pager, budget: int) -> None:
        self.passages: list[Passage] = []
        self._pager = pager
        self._room = budget

    def add(self, unit: Unit) -> bool:
        """Take the unit whole, if there is room and none of it has been taken."""
        if unit.end - unit.start > self._room:
            return False
        if any(each.start < unit.end and unit.start < each.end for each in self.passages):
            return False
        heading = _trail(unit.topic)
        neighbours = [
            each
            for each in self.passages
            if each.heading == heading and (each.end == unit.start or each.start == unit.end)
        ]
        start = min([unit.start, *(each.start for each in neighbours)])
        end = max([unit.end, *(each.end for each in neighbours)])
        room = self._room + sum(map(_cost, neighbours))
        passage = self._passage(heading, start, end, room)
        if passage.is_cut:
            return False
        position = self.passages.index(neighbours[0]) if neighbours else len(self.passages)
        self.passages = [each for each in self.passages if each not in neighbours]
        self.passages.insert(position, passage)
        self._room = room - _cost(passage)
        return True

    def add_beginning(self, unit: Unit) -> None:
        passage = self._passage(_trail(unit.topic), unit.start, unit.end, self._room)
        self.passages.append(passage)
        self._room = 0

    def _passage(self, heading: str, start: int, end: int, room: int) -> Passage:
        size = max(room - len(heading) - _FRAME_CHARS, 1)
        part = self._pager.part(start, size, end)
        part = attrs.evolve(part, text=part.text.strip("\n"))
        return Passage(**attrs.asdict(part), heading=heading, is_cut=part.end < end)


def _cost(passage: Passage) -> int:
    return len(passage.text) + len(passage.heading) + _FRAME_CHARS


def _trail(topic: Topic | None) -> str:
    """The titles from the outside in, leaving out the outermost where they run long."""
    titles: list[str] = []
    length = 0
    while topic and (not titles or length + len(topic.title) <= _HEADING_CHARS):
        titles.append(topic.title[:_HEADING_CHARS])
        length += len(titles[-1]) + len(" > ")
        topic = topic.parent
    return " > ".join(reversed(titles))
