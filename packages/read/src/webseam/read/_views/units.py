"""Cutting a page into the smallest stretches that make sense alone.

A unit is a paragraph, an item of a long list, a table's row, or code with the sentence that
introduces it. Units are in reading order and never overlap, and none straddles the edge of a topic.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import attrs

from .._page import WebPage, sections
from .paging import Pager

_MAX_UNITS = 100_000
_PIECE_CHARS = 1200
_LABEL_CHARS = 80
_SHORT_TERM_CHARS = 60
_PARAMETERS = re.compile(r"(?<=\w)\(.*", re.DOTALL)
_SENTENCE_ENDS = tuple(".!。！।`|")  # A short question leads in to its answer.
_HEADING_LINES = re.compile(r".*(?:\n[=-]+\r?(?=\n))?\n*")
_LINE_START = re.compile(r"\n(?=[ \t>]*+\|)")
_ITEM_START = re.compile(r"\n(?=(?:[-*+]|\d{1,9}[.)]) )")


@attrs.define(eq=False)
class Topic:
    """A section under its heading, or a definition under its term.

    What it has to say starts at `body`: after a heading's line, but with a term's.
    """

    title: str
    start: int
    body: int
    end: int
    is_definition: bool
    parent: "Topic | None" = None

    @property
    def label(self) -> str:
        """The title, less the parameters of a long signature."""
        is_long = self.is_definition and len(self.title) > _SHORT_TERM_CHARS
        return _PARAMETERS.sub("(…)", self.title) if is_long else self.title


@attrs.frozen
class Unit:
    """A stretch of the page, with the innermost topic around it and, for a row, its header."""

    start: int
    end: int
    topic: Topic | None
    header: str = ""


def topics_of(page: WebPage) -> list[Topic]:
    """The page's sections and definitions in reading order, with outer ones first."""
    topics = [Topic(d.term, d.start, d.start, d.end, True) for d in page.definitions]
    for section in sections(page):
        heading = _HEADING_LINES.match(page.markdown, section.start, section.end)
        body = heading.end() if heading else section.start
        topics.append(Topic(section.name, section.start, body, section.end, False))
    topics.sort(key=lambda topic: (topic.start, -topic.end))
    inner = None
    for topic in topics:
        topic.parent = _still_open(inner, topic.start)
        inner = topic
    return topics


def units_of(pager: Pager, topics: list[Topic], breaks: set[int], longest: int) -> Iterator[Unit]:
    """The page's units, also cut at `breaks`. Whatever is longer than `longest` comes in pieces."""
    starts = [topic.start for topic in topics]
    edges = breaks | {edge for topic in topics for edge in (topic.start, topic.body, topic.end)}
    terms = {topic.start for topic in topics if topic.is_definition}
    for start, end in _with_lead_ins(pager, edges, terms):
        begun = bisect_right(starts, start)
        topic = _still_open(topics[begun - 1], start) if begun else None
        if topic and start < topic.body < topic.end:
            continue  # A heading speaks through the units under it.
        for piece_start, piece_end in _pieces(pager, start, end, longest):
            span = pager.span_at(piece_end - 1) or pager.span_at(piece_start + 1)
            header = span.opener if span and not span.is_code else ""
            yield Unit(piece_start, piece_end, topic, header)


def _still_open(topic: Topic | None, offset: int) -> Topic | None:
    while topic and topic.end <= offset:
        topic = topic.parent
    return topic


def _with_lead_ins(pager: Pager, edges: set[int], terms: set[int]) -> Iterator[tuple[int, int]]:
    """The paragraphs, each joined to the term, label or sentence that leads in to it."""
    text = pager.text
    paragraphs = pager.paragraphs(0, len(text), shortest=len(text) // _MAX_UNITS)
    cuts = sorted({0, *(end for _, end in paragraphs), *edges})
    code_starts = {span.start for span in pager.spans if span.is_code}
    lead_in = None
    for start, end in pairwise(cuts):
        is_followed = end < len(text) and end not in edges
        introduces_code = end in code_starts and start not in code_starts
        is_early = lead_in is None or start - lead_in < _LABEL_CHARS
        opens = is_early and (start in terms or _leads_in(text, start, end))
        if is_followed and (introduces_code or opens):
            lead_in = start if lead_in is None else lead_in
            continue
        first = start if lead_in is None else lead_in
        lead_in = None
        if not text[first:end].isspace():
            yield first, end


def _leads_in(text: str, start: int, end: int) -> bool:
    ending = text[max(start, end - _LABEL_CHARS) : end].rstrip()
    is_label = end - start < _LABEL_CHARS and not ending.endswith(_SENTENCE_ENDS)
    return is_label or ending.endswith((":", "：")) or _breaks_off(ending, text[end : end + 1])


def _breaks_off(ending: str, following: str) -> bool:
    """Whether a sentence goes on in the next paragraph, as it often does in a PDF."""
    return (ending[-1:].isalpha() or ending.endswith(",")) and following.islower()


def _pieces(pager: Pager, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    for piece_start, piece_end in pairwise([start, *_rows_and_items(pager, start, end), end]):
        size = longest if piece_end - piece_start <= longest else min(_PIECE_CHARS, longest)
        while piece_end - piece_start > size:
            cut = pager.part(piece_start, size, piece_end).end
            yield piece_start, cut
            piece_start = cut
        yield piece_start, piece_end


def _rows_and_items(pager: Pager, start: int, end: int) -> list[int]:
    """Where the second and later rows of a table start, and the items of a long list."""
    if not pager.is_markdown:
        return []
    cuts = []
    for line in _LINE_START.finditer(pager.text, start, end - 1):
        table = pager.span_at(line.end())
        if table and not table.is_code and line.end() > table.start + len(table.opener):
            cuts.append(line.end())
    if end - start > _PIECE_CHARS:
        items = (item.end() for item in _ITEM_START.finditer(pager.text, start, end))
        cuts += [item for item in items if not pager.span_at(item)][1:]
    return sorted(cuts)
