"""Telling a page that was edited from one that a notice has replaced.

Nothing here knows what a notice says, so it may have any length and language. An edit, even a whole
rewrite, leaves each page with something of its own to say. A notice takes that away: pages that
were different now say the same, but for an echo of their address, their title or some id.

Texts are compared by runs of three words, so that a few words amid a template stand out.
"""

import asyncio
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, unquote

import attrs

from webseam.read import WebPage
from webseam.text.markdown import plain_text
from webseam.text.words import UNSPACED

from .._addresses import parse

MAX_CHARACTERS = 50_000
MOST = 2 / 3
LOST_FOR_EACH_LEFT = 3
# A notice has fewer words than this that are new and are only at one address.
FEW_WORDS = 12
# What an echo of the address or an id may add to a notice.
ECHO_WORDS = 3
# A page that keeps its own title must lose this many words of its own to be a notice.
OWN_WORDS = 6
# The copies of a notice are about equally long, so a page is compared with its nearest in length.
NEIGHBOURS = 3

_WORD = re.compile(rf"[^\W_{UNSPACED}]+|[{UNSPACED}]")  # Without spaces, each character is one.
_NUMBER = re.compile(r"\d|^[a-f]{4,}$")  # A part of a hexadecimal id may have no digit.
_ID = re.compile(r"^[\da-f]+$")  # Narrower, since `model7` may be all that a page says.

Words = list[str]
Runs = set[tuple[str, ...]]


class Text(NamedTuple):
    """What a page says. The body is Markdown or plain."""

    title: str
    body: str

    @classmethod
    def of(cls, page: WebPage) -> Self:
        return cls(page.title or "", page.markdown)


class _Words(NamedTuple):
    title: Words
    body: Words


@attrs.frozen
class Findings:
    """The addresses of the pages that changed much. Each set lies within the first."""

    rewritten: set[str] = attrs.Factory(set)
    """Most of what was the page's own is gone."""
    emptied: set[str] = attrs.Factory(set)
    """Hardly anything stands in its place."""
    notices: set[str] = attrs.Factory(set)
    """It now says the same as a page that used to be different."""
    retitled: set[str] = attrs.Factory(set)
    """At least half of its title is gone too."""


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
            if change.loses_its_title:
                found.retitled.add(url)
        await asyncio.sleep(0)

    nearest: deque[_Change] = deque(maxlen=NEIGHBOURS)
    for url in sorted(lengths, key=lambda url: (lengths[url], url)):
        change = _Change(url, *texts_of(url), template)
        for other in nearest:
            for one, another in ((change, other), (other, change)):
                if one.url not in found.notices and _Pair(one, another).shows_a_notice():
                    found.notices.add(one.url)
        nearest.append(change)
        await asyncio.sleep(0)
    return found


def offspring(pages: Iterable[WebPage], notices: Iterable[WebPage]) -> set[str]:
    """The pages that are more copies of a notice, or lead back to one as `/login?next=/a` does."""

    def wording(page: WebPage) -> int:
        words = _words(Text.of(page), page.url).body
        return hash(tuple(word for word in words if not _NUMBER.search(word)))

    marks: set[int | str] = set()
    for notice in notices:
        marks |= {wording(notice), notice.url, parse(notice.url).pathname}
    return {
        page.url
        for page in (pages if marks else ())
        if marks & {wording(page), *dict(parse_qsl(parse(page.url).search[1:])).values()}
    }


def template_of(sample: dict[str, Text]) -> Runs:
    """The runs that many pages of a site have: its menu, its footer, its stock phrases."""
    counts = Counter(run for url, text in sample.items() for run in _runs(_words(text, url).body))
    least = 2 if len(sample) <= 2 else max(3, len(sample) // 10)
    return {run for run, count in counts.items() if count >= least}


class _Change:
    """One page, before and after."""

    def __init__(self, url: str, before: Text, after: Text, template: Runs) -> None:
        self.url = url
        self.before, self.after = before, after
        self.old_title, self.old = _words(before, url)
        self.new_title, self.new = _words(after, url)
        self._template = template

    @cached_property
    def particular(self) -> Words:
        """What the page said beyond the site's template."""
        return _beyond(self.old, self._template)

    @cached_property
    def gone(self) -> Words:
        return _beyond(self.old, _runs(self.new))

    @cached_property
    def constant(self) -> set[str]:
        """The words that it had and has. A number among them is a name, and not an id or a time."""
        return {*self.old_title, *self.old} & {*self.new_title, *self.new}

    @property
    def is_rewrite(self) -> bool:
        if not self.particular:
            return len(self.gone) > MOST * len(self.old)
        return len(_beyond(self.old, self._template, _runs(self.new))) > MOST * len(self.particular)

    @property
    def leaves_little(self) -> bool:
        left, gone = len(_beyond(self.new, self._template)), len(self.gone)
        return left < max(FEW_WORDS, gone / 10) and LOST_FOR_EACH_LEFT * left <= gone

    @property
    def loses_its_title(self) -> bool:
        old = {word for word in self.old_title if not _NUMBER.search(word)}
        return bool(old) and 2 * len(old - set(self.new_title)) >= len(old)


class _Pair:
    """A rewritten page beside another, with the numbers that vary left out of both."""

    def __init__(self, page: _Change, other: _Change) -> None:
        self._page, self._other = page, other
        self._constant = page.constant | other.constant
        self._old, self._new = self._plain(page.old), self._plain(page.new)
        self._others_new = _runs(self._plain(other.new))

    @cached_property
    def _lost(self) -> Words:
        return _beyond(self._old, _runs(self._new))

    def shows_a_notice(self) -> bool:
        """Whether the page gave up what set it apart from the other, for a text that both have."""
        return self._gained_a_shared_text() and self._was_another_page() and self._lost_its_own()

    def _gained_a_shared_text(self) -> bool:
        old_runs = _runs(self._old)
        gained_alone = _beyond(self._new, old_runs, self._others_new)
        if len(gained_alone) >= FEW_WORDS:
            return False
        gained = _beyond(self._new, old_runs)
        has_its_title = self._plain(self._page.old_title) == self._plain(self._page.new_title)
        if has_its_title and len(gained) + len(self._lost) <= ECHO_WORDS:
            return False  # Little but numbers changed, as on a page of prices.
        return len(gained) > len(gained_alone) or not _beyond(self._new, self._others_new)

    def _was_another_page(self) -> bool:
        """Copies of one page, as in two versions of a manual, may well change into one text."""
        page, other = self._page, self._other
        apart = _beyond(page.old, _runs(other.old))
        return page.before != other.before and 2 * len(apart) >= len(page.particular)

    def _lost_its_own(self) -> bool:
        page, other = self._page, self._other
        had = set(_beyond(self._old, _runs(self._plain(other.old)))) & set(page.particular)
        has = set(_beyond(self._new, self._others_new))
        is_outweighed = len(had) >= LOST_FOR_EACH_LEFT * len(has)
        had_own_title = page.before.title != other.before.title
        has_own_title = self._plain(page.new_title) != self._plain(other.new_title)
        if has_own_title or (had_own_title and page.after.title == page.before.title):
            return (is_outweighed and len(had) >= OWN_WORDS) or self._has_only_its_title()
        return is_outweighed or (had_own_title and len(has) <= ECHO_WORDS)

    def _has_only_its_title(self) -> bool:
        """Whether a page from a template has lost both that and what was filled into it."""
        page, other = self._page, self._other
        new, others_new = self._plain(page.new, _ID), self._plain(other.new, _ID)
        return new == others_new and bool(page.particular) and len(self._lost) >= OWN_WORDS

    def _plain(self, words: Words, varying: re.Pattern[str] = _NUMBER) -> Words:
        return [word for word in words if word in self._constant or not varying.search(word)]


def _words(text: Text, url: str) -> _Words:
    """The words of a page, less any echo of its own path."""
    parsed = parse(url)
    path, query = (re.escape(unquote(part)) for part in (parsed.pathname, parsed.search))
    echo = re.compile(rf"{path}(?:{query})?(?![\w/])")
    title, body = (
        _WORD.findall(echo.sub(" ", unquote(plain_text(each[:MAX_CHARACTERS]))).lower())
        for each in text
    )
    spelt, heading = f" {' '.join(title)} ", 0  # The body may open with some of the title.
    while heading < len(body) and f" {' '.join(body[: heading + 1])} " in spelt:
        heading += 1
    return _Words(title, body[heading:])


def _runs_in_order(words: Words) -> list[tuple[str, ...]]:
    padded = ["", *words, ""]
    return list(zip(padded, padded[1:], padded[2:], strict=False))


def _runs(words: Words) -> Runs:
    return set(_runs_in_order(words))


def _beyond(words: Words, known: Runs, also_known: Collection[object] = ()) -> Words:
    """The words that lie in no known run."""
    is_known = [False, *[run in known or run in also_known for run in _runs_in_order(words)], False]
    around = zip(words, is_known, is_known[1:], is_known[2:], strict=False)
    return [word for word, left, middle, right in around if not (left or middle or right)]
