"""What a run has learnt about each stored page."""

import os
from collections.abc import Collection
from typing import Self

import attrs

from .._addresses import identity
from .._crawling.frontier import Frontier, State
from .._scope import Scope
from .held import HeldPages
from .notices import Findings, Text, examine, template_of
from .shelf import Shelf

TEMPLATE_SAMPLE = 100


@attrs.define
class Review:
    """The stored addresses, by what became of them. Those that failed are in none of the fields."""

    read: set[str] = attrs.Factory(set)
    gone: set[str] = attrs.Factory(set)
    """By the site's own word, so they are gone for any site that holds them."""
    strays: set[str] = attrs.Factory(set)
    """They may still answer, but nothing links to them, or the site has moved away from them."""
    withdrawn: set[str] = attrs.Factory(set)
    """Those of `gone` that are now marked noindex."""
    unwanted: set[str] = attrs.Factory(set)
    """Those of `strays` that `--include` no longer names."""
    excluded: set[str] = attrs.Factory(set)
    """`--exclude` names them."""
    moved: dict[str, str] = attrs.Factory(dict)
    """Those of `gone` and `strays` in whose place another page was read, with its address."""
    diverted: set[str] = attrs.Factory(set)
    """Those of `moved` that lead to a new page with another text, as to a login."""
    findings: Findings = attrs.Factory(Findings)

    @classmethod
    async def of(
        cls,
        stored: Collection[str],
        scope: Scope,
        shelf: Shelf,
        frontier: Frontier,
        held: HeldPages,
    ) -> Self:
        review = cls()
        inside = {url for url in stored if scope.address(url) == url}
        for url in inside:
            review._note(url, frontier)
        review._note_left_behind(set(stored) - inside, scope, frontier)
        await review._compare(stored, shelf, held)
        return review

    def _note(self, url: str, frontier: Frontier) -> None:
        state = frontier.state(url)
        if state is State.READ:
            self.read.add(url)
        elif state is State.UNLINKED:
            self.strays.add(url)
        elif state is State.UNWANTED:
            self.strays.add(url)
            self.unwanted.add(url)
        elif state is State.EXCLUDED:
            self.excluded.add(url)
        elif state is State.WITHDRAWN:
            self.gone.add(url)
            self.withdrawn.add(url)
        elif state is State.GONE:
            self.gone.add(url)
        elif state is State.MOVED and (successor := frontier.successor(url)):
            self.gone.add(url)
            self.moved[url] = successor

    def _note_left_behind(self, urls: set[str], scope: Scope, frontier: Frontier) -> None:
        """Look for each page of a site that has moved at the same place in its new folder."""
        old_folder = os.path.commonprefix(list(urls)).rpartition("/")[0] + "/"  # noqa: RUF071
        for url in urls:
            place = scope.address(url) or scope.url + url.removeprefix(old_folder)
            state = frontier.state(place)
            if state not in (State.WAITING, State.UNREAD):
                self.strays.add(url)
            if successor := place if state is State.READ else frontier.successor(place):
                self.moved[url] = successor

    async def _compare(self, stored: Collection[str], shelf: Shelf, held: HeldPages) -> None:
        def texts_of(url: str) -> tuple[Text, Text]:
            address = self.moved.get(url, url)
            page = held.get(address)
            now = Text.of(page) if page else shelf.text(address)
            return shelf.text(url), now

        waiting = set(held.identities())
        changed = {url for url in stored if identity(url) in waiting} | self.moved.keys()
        if not changed:
            return
        sample = sorted(stored)[:: 1 + len(stored) // TEMPLATE_SAMPLE]
        template = template_of({url: shelf.text(url) for url in sample})
        self.findings = await examine(sorted(changed), texts_of, template)
        # Pages that now lead to one that was there before have been dropped, and not replaced.
        dropped = {url for url, successor in self.moved.items() if successor in stored}
        self.diverted = (self.findings.rewritten & self.moved.keys()) - dropped
        self.findings.notices.difference_update(dropped)
        self.findings.emptied.difference_update(dropped)
