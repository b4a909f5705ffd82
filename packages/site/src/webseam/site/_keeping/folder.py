"""Pages as Markdown files in a folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from webseam.read import WebPage

from .._scope import Scope
from .file_names import file_for, folders_to
from .mirror_memory import folder_of_copies
from .notices import Text
from .page_file import PageFile, url_in
from .writing import write


class Folder:
    """The files of one site in a folder, as a `Shelf` that loses no edit of the user's.

    `asked` is the site before any move. Each copy that is made is told of in `notes`.
    """

    def __init__(self, root: Path, asked: Scope, notes: list[str]) -> None:
        self._root = root
        self._asked = asked
        self._notes = notes
        self._found: dict[str, Path] = {}

    def urls(self, scope: Scope) -> Iterator[str]:
        """The pages that have a file, less any that the patterns leave out for another crawl."""
        for file in self._root.rglob("*.md"):
            url = url_in(file) if file.is_file() else None
            is_of_site = url and any(s.address(url) and s.wants(url) for s in (scope, self._asked))
            if url and is_of_site and file_for(url, self._root) == file:
                self._found[url] = file
                yield url

    def digest_at(self, url: str) -> str | None:
        stored = self._stored(url)
        return stored.digest if stored else None

    def digest_of(self, page: WebPage) -> str:
        return PageFile.of(page).digest

    def text(self, url: str) -> Text:
        stored = self._stored(url)
        return stored.text if stored else Text("", "")

    async def store(self, page: WebPage) -> None:
        file = file_for(page.url, self._root)
        if file.is_file():
            self._keep_edits(file)
        write(file, PageFile.of(page).content)
        self._found[page.url] = file

    def remove(self, urls: Collection[str], *, everywhere: Collection[str]) -> None:
        """Delete the files, and the folders that this empties, but none that the user edited."""
        for url in urls:
            file = file_for(url, self._root)
            if not file.is_file() or PageFile.read(file).is_edited:
                continue
            self._keep_edits(file)
            self._found.pop(url, None)
            file.unlink()
            with suppress(OSError):  # The folder has more in it.
                for folder in folders_to(file, self._root):
                    folder.rmdir()

    def _stored(self, url: str) -> PageFile | None:
        file = self._found.get(url) or file_for(url, self._root)  # Finding it again is slow.
        return PageFile.read(file) if file.is_file() else None

    def _keep_edits(self, file: Path) -> None:
        """Copy a file that is about to go, unless its digest shows that it is as we wrote it."""
        stored = PageFile.read(file)
        if stored.is_edited:
            backup = _back_up(file, file.parent)
            self._notes.append(
                f"A file that was edited has its page's text again. The edited one is now {backup}."
            )
        elif stored.stated_digest is None:
            # These may be all of the files, and few are edited, so their copies go out of the way.
            copies = folder_of_copies() or self._root
            _back_up(file, copies)
            note = (
                "Files that had no digest, and so may have been edited, were replaced or deleted. "
                f"Their copies are in {copies}."
            )
            if note not in self._notes:
                self._notes.append(note)


def save_page(page: WebPage, folder: str | os.PathLike[str]) -> Path:
    """Write the page under `folder`, with its URL and metadata in front matter, and say where."""
    file = file_for(page.url, Path(folder))
    if file.is_file() and PageFile.read(file).is_edited:
        _back_up(file, file.parent)
    write(file, PageFile.of(page).content)
    return file


def _back_up(file: Path, folder: Path) -> Path:
    """Copy a file to a name of this version's own, which ends as editors' backups do."""
    write(backup := folder / f"{file.name}.{PageFile.read(file).digest[:8]}~", file.read_bytes())
    return backup
