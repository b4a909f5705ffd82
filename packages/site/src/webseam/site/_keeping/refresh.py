"""One run over a site that is kept, and the rule that keeps a site in trouble from destroying it.

Invariants:
- While a run goes on, no stored page changes: what is new or changed is held. Only a site that has
  no pages yet gets them as they come.
- When it ends, the run is taken or refused as a whole, by how much of the site it would lose. A
  refused run changes nothing, so the next is measured against the same pages.
- A notice never replaces a page, and only a run that was not cut short removes any.
"""

from contextlib import aclosing

from webseam.read import WebPage

from .._crawling.crawl import Crawl
from .held import HeldPages
from .losses import TOO_NARROW, Losses
from .notices import offspring
from .review import Review
from .shelf import Shelf


class Refresh:
    """Brings the pages on a shelf up to date from a crawl. With `force`, whatever that loses."""

    def __init__(self, crawl: Crawl, shelf: Shelf, held: HeldPages, *, force: bool) -> None:
        self._crawl = crawl
        self._shelf = shelf
        self._held = held
        self._force = force

    async def run(self) -> None:
        async with aclosing(self._crawl.pages()) as pages:
            async for page in pages:
                if not self._stored:
                    await self._store(page)
                elif self._shelf.digest_at(page.url) != self._shelf.digest_of(page):
                    self._held.add(page)
        review = await self._review(self._stored)
        if not self._force:
            self._refuse_if_much_is_lost(review)
            self._crawl.report.kept = sorted(self._doubted(review))
        await self._apply(review)

    async def is_suspect(self) -> bool:
        """Whether what an unfinished run holds may have come from a site in trouble."""
        if not self._held.identities():
            return False
        review = await self._review(set(self._shelf.urls(self._crawl.scope)))
        return bool(review.findings.rewritten)

    async def store_new_pages(self) -> None:
        """Keep what an interrupted run has added, where no later run can go on from it."""
        if not await self.is_suspect():
            for page in self._held:
                if page.url not in self._stored:
                    await self._store(page)

    @property
    def _stored(self) -> set[str]:
        """The pages that were there before. They are known once the start has been read."""
        return self._crawl.past.urls

    async def _review(self, stored: set[str]) -> Review:
        crawl = self._crawl
        return await Review.of(stored, crawl.scope, self._shelf, crawl.frontier, self._held)

    def _doubted(self, review: Review) -> set[str]:
        """The pages that are to keep their text, although the run is taken."""
        found = review.findings
        if len(found.rewritten) != 1:
            return found.notices
        if self._crawl.report.stopped:
            return found.rewritten  # The run may have ended just short of its next copy.
        # A notice on one page has no copy to show it up, so the lost title is the sign.
        suspects = review.read & (found.emptied | {self._crawl.scope.start})
        return found.retitled & (suspects | review.withdrawn)

    def _losses(self, review: Review) -> Losses:
        found = review.findings
        replaced = found.notices | found.emptied | review.diverted
        answering = review.read | review.moved.keys()
        if len(answering) == 1:  # No other page shows that this is an edit.
            replaced |= answering & (found.rewritten if len(self._stored) > 1 else found.retitled)
        carried_over = review.moved.keys() - found.rewritten
        sound = (review.read | carried_over) - replaced
        removed = (review.gone | review.strays) - sound - replaced
        # Pages that this run would leave in place are no loss, but they discredit its changes.
        if self._crawl.report.stopped and sound and not found.rewritten & review.read:
            removed = set()
        left_out = set() if self._crawl.report.stopped else review.excluded
        return Losses(sound=sound, removed=removed, replaced=replaced, left_out=left_out)

    def _refuse_if_much_is_lost(self, review: Review) -> None:
        losses = self._losses(review)
        kinds = {
            "gone": losses.removed - review.withdrawn - review.unwanted,
            "marked noindex": losses.removed & review.withdrawn,
            "not matched by --include": losses.removed & review.unwanted,
            "matched by --exclude": losses.left_out,
            "replaced by a notice or emptied": losses.replaced,
        }
        guess = TOO_NARROW if review.unwanted else "down, or behind a login"
        losses.refuse_if_much(self._crawl.scope.url, len(self._stored), kinds, guess, "changed")

    async def _apply(self, review: Review) -> None:
        kept = set(self._crawl.report.kept)
        notices = (self._held.get(review.moved.get(url, url)) for url in kept)
        new = (page for page in self._held if page.url not in self._stored)
        left_out = kept | review.strays | review.withdrawn | offspring(new, filter(None, notices))
        for page in self._held:
            if page.url not in left_out:
                await self._store(page)
        if not self._crawl.report.stopped:
            strays = review.unwanted if kept else review.strays  # A notice hides its page's links.
            self._remove(review.gone - kept, strays | review.excluded)
            self._crawl.past.memory.keep_replies(self._crawl.frontier.state)
        for url in kept:
            self._crawl.frontier.mark_unread(url)
        self._held.clear()

    async def _store(self, page: WebPage) -> None:
        await self._shelf.store(page)
        self._crawl.report.count_stored(page.url, is_new=page.url not in self._stored)

    def _remove(self, gone: set[str], others: set[str]) -> None:
        urls = sorted(gone | others)
        self._shelf.remove(urls, everywhere=gone)
        report, left = self._crawl.report, set(filter(self._shelf.digest_at, urls))
        report.count_removed([url for url in urls if url not in left])
        report.notes += (f"{url} is gone, but its file was edited, and stays." for url in left)
