"""Finding the entries that a query names: `os.path.join`, `--verbose`, `@>`, `shared_buffers`.

An entry is a term with its definition, a heading with its section, or a row or list item that
opens with a name. Only those that fit the query best are given, so a mention never is.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from webseam.text.markdown import plain_text
from webseam.text.matching import folded, looks_like_code

from .._page import WebPage
from .units import Topic, Unit

_MAX_LABEL_CHARS = 300
_MAX_WORDS_IN_SIGNATURE = 6
_MAX_WORDS_IN_TITLE = 2
_FIRST_CELL = re.compile(r"[ \t>]*+\|((?:\\.|[^|\\\n])*+)")
_OPENING_NAME = re.compile(r"[ \t>]*+(?:[-*+] )?(\[?`[^`\n]++`|\*\*[^*\n]++\*\*)")
_NUMBERING = re.compile(r"^(?:\d+\.)+\d*\s+")
_SEPARATOR = re.compile(r"\.|::|#|->")
# The name in `char *getenv(const char *name)` or `fn push<T>(…)`: the word before the parameters.
_CALLED = re.compile(r"([^\s*&()<>]++)(?:<[^()]*>)?\s?\[?\(")
_AROUND_A_NAME = "*&:;,[](){}\"'“”?"


class _Fit(IntEnum):
    """How well a name fits a label."""

    NONE = 0
    AMONG_WORDS = 1
    """`PyObject` in `type PyObject`, and `@>` in `anyarray @> anyarray`."""
    QUALIFIED = 2
    """`join` in `os.path.join(…)`, or `deque.append` in `append(…)`."""
    EXACT = 3


class Named(NamedTuple):
    entries: list[Topic | Unit]
    is_whole_query: bool = False
    is_plain: bool = False
    """Whether the query can only be asking for these entries, so that nothing need follow them."""


def named_entries(
    page: WebPage, topics: Sequence[Topic], units: Sequence[Unit], query: str
) -> Named:
    """What the whole query names, or else what each of its words that look like code names."""
    whole = _as_name(query)
    fit, entries = _best_entries(page, topics, units, whole)
    if entries:
        has_text = any(isinstance(each, Unit) or each.body < each.end for each in entries)
        return Named(entries, True, has_text and (fit > _Fit.AMONG_WORDS or looks_like_code(whole)))
    names = [_as_name(word) for word in query.split() if looks_like_code(word)]
    names = [name for name in dict.fromkeys(names) if name != whole][:_MAX_WORDS_IN_SIGNATURE]
    return Named([entry for name in names for entry in _best_entries(page, topics, units, name)[1]])


def _as_name(query: str) -> str:
    name = query.strip(" \t\n`\"'“”")
    if not re.search(r"\w", name):
        return name
    called = re.fullmatch(r"(\S+?)\s?\(.*\)\W?", name)
    return called[1] if called else name.rstrip(".,;:?")


def _best_entries(
    page: WebPage, topics: Sequence[Topic], units: Sequence[Unit], name: str
) -> tuple[_Fit, list[Topic | Unit]]:
    if not name:
        return _Fit.NONE, []
    ranked: list[tuple[_Rank, Topic | Unit]] = list(_ranked_topics(page, topics, name))
    ranked += _ranked_units(page, units, name)
    best = max((rank for rank, _ in ranked), default=(_Fit.NONE, False, False))
    return best[0], [entry for rank, entry in ranked if rank == best]


_Rank = tuple[_Fit, bool, bool]
"""The fit; whether the case agrees; whether the page marks the entry up as one."""


def _ranked_topics(
    page: WebPage, topics: Sequence[Topic], name: str
) -> Iterator[tuple[_Rank, Topic]]:
    # A method's term often lacks its class, which its id has.
    ids = defaultdict(list)
    for anchor in page.anchors:
        ids[anchor.start].append(anchor.name)
    is_code = looks_like_code(name)
    for topic in topics:
        labels, most_words = [_NUMBERING.sub("", topic.title)], _MAX_WORDS_IN_TITLE
        if topic.is_definition or is_code:
            labels, most_words = labels + ids[topic.start], _MAX_WORDS_IN_SIGNATURE
        fit, same_case = max(_fit(name, label, most_words) for label in labels)
        if fit:
            yield (fit, same_case, True), topic


def _ranked_units(page: WebPage, units: Sequence[Unit], name: str) -> Iterator[tuple[_Rank, Unit]]:
    if not page.is_markdown:
        return
    for unit in units:
        if unit.header:
            last_line = page.markdown[unit.start : unit.end].rstrip().rfind("\n") + 1
            opening = _FIRST_CELL.match(page.markdown, unit.start + last_line, unit.end)
        else:
            opening = _OPENING_NAME.match(page.markdown, unit.start, unit.end)
        if not opening:
            continue
        label = plain_text(opening[1][:_MAX_LABEL_CHARS])
        fit, same_case = _fit(name, " ".join(label.split()[:_MAX_WORDS_IN_SIGNATURE]))
        # A summary table or a sentence may open with a name that an entry defines.
        if fit:
            yield (min(fit, _Fit.AMONG_WORDS), same_case, False), unit


def _fit(name: str, label: str, most_words: int = _MAX_WORDS_IN_SIGNATURE) -> tuple[_Fit, bool]:
    """How well a name fits a label, and whether it does so in the same case."""
    label = label[:_MAX_LABEL_CHARS]
    loose_name, loose_label = folded(name), folded(label)
    if _SEPARATOR.split(loose_name)[-1] not in loose_label:
        return _Fit.NONE, False
    loose = _fit_as_written(loose_name, loose_label, most_words)
    return loose, bool(loose) and _fit_as_written(name, label, most_words) == loose


def _fit_as_written(name: str, label: str, most_words: int) -> _Fit:
    called = _CALLED.search(label)
    own_name = called[1] if called else label
    words = (label[: called.end(1)] if called else label).split()
    if name in (label, own_name, " ".join(words)):
        return _Fit.EXACT
    if _qualifies(own_name, name) or (" " not in name and _qualifies(name, own_name)):
        return _Fit.QUALIFIED
    if len(words) > most_words:
        return _Fit.NONE
    for word in words:
        bare = word.partition("=")[0].strip(_AROUND_A_NAME)
        if name in (word, bare):
            return _Fit.AMONG_WORDS
        if _qualifies(bare, name):
            return _Fit.QUALIFIED
    return _Fit.NONE


def _qualifies(longer: str, shorter: str) -> bool:
    """Whether `longer` is `shorter` with a module or class in front."""
    owner = longer.removesuffix(shorter)
    return bool(shorter) and owner != longer and owner.endswith((".", "::", "#", "->"))
