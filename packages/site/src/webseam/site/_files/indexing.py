"""One run over a folder of documents.

An edit is the user's own, so no text is doubted. But a disk that is not mounted, or a copy that is
half done, looks like many deletions: a run that would lose much is refused, and removes nothing.
"""

import asyncio
import hashlib
import os
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from itertools import islice

import attrs

from webseam.read import WebPage
from webseam.web import WebError

from .._crawling import outcomes
from .._crawling.memory import Memory
from .._crawling.outcomes import NoPage
from .._crawling.report import CrawlReport
from .._keeping.losses import TOO_NARROW, Losses
from .._keeping.page_file import without_digest
from .._keeping.shelf import Shelf
from .._means import Means
from .._patterns import Patterns
from .._settings import OCR_SECONDS, SiteSettings
from .opening import is_private_key, path_of, read_file
from .walk import IGNORED, UNREADABLE, walk

# Files that are skipped may outnumber `max_pages` by only so much.
ENTRIES_A_PAGE = 10
SPARE_ENTRIES = 100_000

_KEY = NoPage("a private key")


@attrs.frozen
class _File:
    url: str
    outcome: WebPage | NoPage | None
    """None if its page is stored as it is."""
    digest: str = ""


@attrs.frozen(kw_only=True)
class FolderRun:
    """Brings a shelf up to date from the folder at `url`. `stored` is what the shelf has now.

    The note on each file has the digests of its content and of the page that this gave.
    """

    url: str
    patterns: Patterns
    means: Means
    shelf: Shelf
    stored: set[str]
    memory: Memory
    limits: SiteSettings
    report: CrawlReport
    force: bool

    async def run(self) -> None:
        files, left_out = await asyncio.to_thread(self._listed)
        missing = {url: _reason_for(url, left_out) for url in self.stored.difference(files)}
        skipped = {url for url, reason in missing.items() if reason and not reason.is_failure}
        absent = {url for url, reason in missing.items() if not reason and not self.report.stopped}
        emptied = await asyncio.to_thread(lambda: set(filter(_is_empty, self.stored - {*missing})))
        await self._guard(files, absent | skipped | emptied, missing)
        for url, reason in left_out.items():
            reason.count_in(self.report, url)

        if spoilt := await self._store_all(files):
            skipped |= spoilt
            await self._guard(files, absent | skipped, missing)
        if not self.report.read and not absent | skipped:
            raise self.report.nothing_read(self.url)
        # A file that is reported as skipped must not stay open to a model, however the run ends.
        self._remove(sorted(skipped if self.report.stopped else absent | skipped))

    def _listed(self) -> tuple[list[str], dict[str, NoPage]]:
        limit = ENTRIES_A_PAGE * self.limits.max_pages + SPARE_ENTRIES
        entries = list(
            islice(walk(path_of(self.url), self.patterns, self.means.own_files), limit + 1)
        )
        if len(entries) > limit:
            self.report.stopped = f"the folder has over {limit:,} files (--exclude, --max-pages)"
        left_out = {entry.url: entry.left_out for entry in entries if entry.left_out}
        return [entry.url for entry in entries if not entry.left_out], left_out

    async def _guard(
        self, files: list[str], leaving: set[str], reasons: dict[str, NoPage | None]
    ) -> None:
        """Refuse the run if too much is leaving. A file that has only moved is no loss."""
        chosen = {url for url in leaving if reasons.get(url) in (outcomes.EXCLUDED, IGNORED)}
        unwanted = {url for url in leaving if reasons.get(url) is outcomes.UNWANTED}
        sound, lost = self.stored.intersection(files) - leaving, leaving - chosen
        losses = Losses(sound=sound, removed=lost, left_out=chosen)
        if self.force or not losses.folder_in_trouble(self.url):
            return
        new = [url for url in files if url not in self.stored]
        contents = await asyncio.to_thread(lambda: set(map(_digest_at, new)))
        moved = {url for url in lost if (self.memory.note(url) or "").split(" ")[0] in contents}
        losses = attrs.evolve(losses, sound=sound | moved, removed=lost - moved)
        kinds = {
            "gone, empty or no document": losses.removed - unwanted,
            "not matched by --include": unwanted,
            "named by --exclude or .gitignore": chosen,
        }
        guess = TOO_NARROW if unwanted else "unmounted, or half copied"
        losses.refuse_if_much(self.url, len(self.stored), kinds, guess, "removed")

    async def _store_all(self, files: list[str]) -> set[str]:
        """Store what is new or changed, and give the stored files that are no document any more."""
        spoilt = set()
        async with aclosing(self._read_all(files)) as read:
            async for file in read:
                if not isinstance(file.outcome, NoPage):
                    await self._keep(file)
                    continue
                file.outcome.count_in(self.report, file.url)
                if file.url in self.stored and not file.outcome.is_failure:
                    spoilt.add(file.url)
        return spoilt

    async def _read_all(self, files: list[str]) -> AsyncGenerator[_File, None]:
        """Each file as it is ready, until a limit is reached."""
        ends_at = time.monotonic() + self.limits.max_seconds
        waiting = files[::-1]
        under_way: set[asyncio.Task[_File]] = set()
        try:
            while True:
                at_once = min(self.limits.concurrency, self.limits.max_pages - self.report.read)
                while waiting and len(under_way) < at_once and time.monotonic() < ends_at:
                    under_way.add(asyncio.create_task(self._read(waiting.pop())))
                self.report.waiting = len(waiting)
                if not under_way:
                    break
                done, under_way = await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED)
                for reading in done:
                    yield reading.result()
        finally:
            for reading in under_way:
                reading.cancel()
            await asyncio.gather(*under_way, return_exceptions=True)
        if waiting:
            self.report.stopped = self.limits.out_of_time if at_once else self.limits.out_of_pages

    async def _read(self, url: str) -> _File:
        try:
            content, digest = await asyncio.to_thread(_content_at, url)
            if is_private_key(content):
                return _File(url, _KEY)
            stored_as = self.shelf.digest_at(url)
            if not self.force and self.memory.note(url) == self._note(digest, stored_as):
                return _File(url, None if stored_as else outcomes.NO_TEXT)
            page = await self.means.reader._read_file(url, content, ocr_seconds=OCR_SECONDS)
        except OSError:
            return _File(url, UNREADABLE)
        except WebError as error:
            return _File(url, outcomes.failure(error))
        if page.problem == "scanned-pdf":
            return _File(url, outcomes.BY_PROBLEM[page.problem])
        if not page.markdown.strip():
            self.memory.set_note(url, self._note(digest, None))
            return _File(url, outcomes.NO_TEXT)
        return _File(url, page, digest)

    async def _keep(self, file: _File) -> None:
        self.report.read += 1
        if not isinstance(page := file.outcome, WebPage):
            return
        if self.shelf.digest_at(page.url) != (stored_as := self.shelf.digest_of(page)):
            await self.shelf.store(page)
            self.report.count_stored(page.url, is_new=page.url not in self.stored)
        self.memory.set_note(page.url, self._note(file.digest, stored_as))

    def _remove(self, urls: list[str]) -> None:
        deleted = {url for url in urls if not os.path.lexists(path_of(url))}
        self.shelf.remove(urls, everywhere=deleted)
        self.report.count_removed(urls)
        for url in urls:
            self.memory.set_note(url, None)

    def _note(self, content: str, page: str | None) -> str:
        return f"{content} {page} {self.means.reader_name}"


def _reason_for(url: str, left_out: dict[str, NoPage]) -> NoPage | None:
    """Why a file was left out, by itself or with a folder that it is in."""
    folders = (url[: index + 1] for index, character in enumerate(url) if character == "/")
    return next((left_out[each] for each in (url, *folders) if each in left_out), None)


def _content_at(url: str) -> tuple[bytes, str]:
    content = without_digest(read_file(path_of(url)))
    return content, hashlib.sha256(content).hexdigest()[:32]


def _digest_at(url: str) -> str | None:
    with suppress(OSError, WebError):
        return _content_at(url)[1]
    return None


def _is_empty(url: str) -> bool:
    with suppress(OSError):
        return not path_of(url).stat().st_size
    return False
