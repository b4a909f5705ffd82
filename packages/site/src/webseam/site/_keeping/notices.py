"""Telling a page that was edited from one that a notice has replaced.

Nothing here knows what a notice says, so it may have any length and language. An edit, even a whole
rewrite, leaves each page with something of its own to say. A notice takes that away: pages that
were different now say the same, but for an echo of their address, their title or some id.

Texts are compared by runs of three words, so that a few words amid a template stand out.
"""

import asyncio
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import attrs

from webseam.text.words import UNSPACED

from .._scope import parse

MAX_CHARACTERS = 50_000
# A notice has fewer words than this that are new and are only at one address.
FEW_WORDS = 12
# What an echo of the address or an id may add to a notice.
ECHO_WORDS = 3
# A page that keeps its own title must lose this many words of its own to be a notice.
OWN_WORDS = 6
# The copies of a notice are about equally long, so a page is compared with its nearest in length.
NEIGHBOURS = 3

_WORD = re.compile(rf"[^\W_{UNSPACED}]+|[{UNSPACED}]")  # Without spaces, each character is one.
_DIGIT = re.compile(r"\d")
_MARKUP = re.compile(r"\]\([^()\s]*+\)|\\(?=[^\w\s]|_)")  # The addresses of links, and escapes.

Words = list[str]
Runs = set[tuple[str, ...]]


class Text(NamedTuple):
    """What a page says. The body is Markdown or plain."""

    title: str
    body: str


@attrs.frozen
class Findings:
    """The addresses of the pages that changed much. Each set lies within the first."""

    rewritten: set[str] = attrs.Factory(set)
    """Most of what was the page's own is gone."""
    emptied: set[str] = attrs.Factory(set)
    """Hardly anything stands in its place."""
    notices: set[str] = attrs.Factory(set)
    """It now says the same as a page that used to be different."""


async def examine(
    urls: Iterable[str], texts_of: Callable[[str], tuple[Text, Text]], template: Runs
) -> Findings:
    """Compare the old and the new text of each page. Only a few are in memory at a time."""
    found, lengths = Findings(), {}
    for url in urls:
        change = _Change(url, *texts_of(url), template)
        if change.is_rewrite:
            found.rewritten.add(url)
            lengths[url] = len(change.new)
            if change.leaves_little:
                found.emptied.add(url)
        await asyncio.sleep(0)

    nearest: deque[_Change] = deque(maxlen=NEIGHBOURS)
    for url in sorted(lengths, key=lambda url: (lengths[url], url)):
        change = _Change(url, *texts_of(url), template)
        for other in nearest:
            for one, another in ((change, other), (other, change)):
                if one.url not in found.notices and one.became_like(another):
                    found.notices.add(one.url)
        nearest.append(change)
        await asyncio.sleep(0)
    return found


def template_of(sample: dict[str, Text]) -> Runs:
    """The runs that many pages of a site have: its menu, its footer, its stock phrases."""
    counts = Counter(run for url, text in sample.items() for run in _runs(_words(text, url)))
    least = 2 if len(sample) <= 2 else max(3, len(sample) // 10)
    return {run for run, count in counts.items() if count >= least}


class _Change:
    """One page, before and after."""

    def __init__(self, url: str, before: Text, after: Text, template: Runs) -> None:
        self.url = url
        self.before, self.after = before, after
        self.old, self.new = _words(before, url), _words(after, url)
        self._template = template

    @cached_property
    def particular(self) -> Words:
        """What the page said beyond the site's template."""
        return _beyond(self.old, self._template)

    @cached_property
    def constant(self) -> set[str]:
        """The words that it had and has. A number among them is a name, and not an id or a time."""
        return set(self.old) & set(self.new)

    @property
    def is_rewrite(self) -> bool:
        template = self._template if self.particular else set()
        gone = _beyond(self.old, template, _runs(self.new))
        return len(gone) > 2 / 3 * len(self.particular or self.old)

    @property
    def leaves_little(self) -> bool:
        left = len(_beyond(self.new, self._template))
        gone = len(_beyond(self.old, _runs(self.new)))
        return left < max(FEW_WORDS, gone / 10) and 3 * left <= gone

    def became_like(self, other: "_Change") -> bool:
        """Whether this page gave up what set it apart from the other, for a text that both have."""
        constant = self.constant | other.constant
        old, new = _without_ids(self.old, constant), _without_ids(self.new, constant)
        old_runs, others_new_runs = _runs(old), _runs(_without_ids(other.new, constant))

        only_here = _beyond(new, old_runs, others_new_runs)
        if len(only_here) >= FEW_WORDS or not self._was_unlike(other):
            return False
        added = _beyond(new, old_runs)
        if len(added) + len(_beyond(old, _runs(new))) <= ECHO_WORDS:
            return False  # Little but numbers changed, as on a page of prices.
        has_own = set(_beyond(new, others_new_runs))
        if has_own and len(added) == len(only_here):
            return False  # Nothing that it gained is shared.
        had_own = set(_beyond(old, _runs(_without_ids(other.old, constant)))) & set(self.particular)
        return self._lost_its_own(had_own, has_own, other)

    def _was_unlike(self, other: "_Change") -> bool:
        """Copies of a page, as in two versions of a manual, may well change into one text."""
        apart = _beyond(self.old, _runs(other.old))
        return self.before != other.before and 2 * len(apart) >= len(self.particular)

    def _lost_its_own(self, had: set[str], has: set[str], other: "_Change") -> bool:
        had_own_title = self.before.title != other.before.title
        if had_own_title and self.after.title == self.before.title:
            title = set(_split(self.after.title))
            return len(had - title) >= max(OWN_WORDS, 3 * len(has - title))
        if had_own_title and self.after.title == other.after.title and len(has) <= ECHO_WORDS:
            return True
        return len(had) >= 3 * len(has)


def _words(text: Text, url: str) -> Words:
    """The words of a page, less any echo of its own path."""
    parsed = parse(url)
    path, query = (re.escape(unquote(part)) for part in (parsed.pathname, parsed.search))
    written = unquote(_MARKUP.sub("", f"{text.title}\n{text.body[:MAX_CHARACTERS]}"))
    return _split(re.sub(rf"{path}(?:{query})?(?![\w/])", " ", written))


def _split(text: str) -> Words:
    return _WORD.findall(text.lower())


def _without_ids(words: Words, constant: set[str]) -> Words:
    return [word for word in words if word in constant or not _DIGIT.search(word)]


def _runs_in_order(words: Sequence[str]) -> list[tuple[str, ...]]:
    padded = ["", *words, ""]
    return list(zip(padded, padded[1:], padded[2:], strict=False))


def _runs(words: Sequence[str]) -> Runs:
    return set(_runs_in_order(words))


def _beyond(words: Words, known: Runs, more: Runs | frozenset[str] = frozenset()) -> Words:
    """The words that lie in no known run."""
    is_known = [False, *(run in known or run in more for run in _runs_in_order(words)), False]
    return [word for place, word in enumerate(words) if not any(is_known[place : place + 3])]
