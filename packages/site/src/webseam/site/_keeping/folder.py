"""Pages as Markdown files in a folder."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webseam.read import WebPage

from .._crawling.memory import Memory
from .._scope import Scope
from .file_names import file_for, folders_to, url_in
from .notices import Text

_FIELDS = (
    "title", "author", "published_at", "modified_at", "language", "page_count", "notice",
    "truncated",
)  # fmt: skip
_TITLE = re.compile(r'^title: "(.*)"$', re.MULTILINE)


class Folder:
    """The files of one site in a folder, as a `Shelf`. `asked` is the site before any move."""

    def __init__(self, root: Path, asked: Scope, memory: Memory) -> None:
        self._root = root
        self._asked = asked
        self._memory = memory
        self._found: dict[str, Path] = {}
        self.backups: list[Path] = []
        """The copies that this run made of files that the user had edited."""

    def urls(self, scope: Scope) -> Iterator[str]:
        """The pages that have a file, less any that the patterns leave out for another crawl.

        A file that was written with no memory of it is taken to be unedited as it is now.
        """
        for file in self._root.rglob("*.md"):
            url = url_in(file) if file.is_file() else None
            is_of_site = url and any(s.address(url) and s.wants(url) for s in (scope, self._asked))
            if url and is_of_site and file_for(url, self._root) == file:
                if not self._memory.note(_subject(url)):
                    self._memory.set_note(_subject(url), _digest(file.read_bytes()))
                self._found[url] = file
                yield url

    def digest_at(self, url: str) -> str | None:
        file = self._file_to_read(url)
        return _digest(file.read_bytes()) if file.is_file() else None

    def digest_of(self, page: WebPage) -> str:
        return _digest(_content(page))

    def text(self, url: str) -> Text:
        file = self._file_to_read(url)
        content = file.read_text("utf-8", errors="replace") if file.is_file() else ""
        front_matter, _, body = content.partition("\n---\n")
        title = _TITLE.search(front_matter)
        return Text(title[1].replace('\\"', '"') if title else "", body)

    async def store(self, page: WebPage) -> None:
        if self._is_edited(page.url):
            self._back_up(page.url)
        self._found[page.url] = save_page(page, self._root)
        self._memory.set_note(_subject(page.url), self.digest_of(page))

    def remove(self, urls: Collection[str], *, everywhere: Collection[str]) -> None:
        """Delete the files, and the folders that this empties, but none that the user edited."""
        for url in urls:
            if self._is_edited(url):
                continue
            file = file_for(url, self._root)
            self._found.pop(url, None)
            file.unlink(missing_ok=True)
            self._memory.set_note(_subject(url), None)
            with suppress(OSError):  # The folder has more in it.
                for folder in folders_to(file, self._root):
                    folder.rmdir()

    def _is_edited(self, url: str) -> bool:
        as_left = self._memory.note(_subject(url))
        return as_left is not None and self.digest_at(url) not in (None, as_left)

    def _back_up(self, url: str) -> None:
        """Copy a page's file to a name of this version's own, which ends as editors' backups do."""
        file = self._file_to_read(url)
        content = file.read_bytes()
        backup = file.with_name(f"{file.name}.{_digest(content)[:8]}~")
        with replacing(backup) as draft:
            draft.write_bytes(content)
        self.backups.append(backup)

    def _file_to_read(self, url: str) -> Path:
        """Finding it is slow, and need be repeated only before it is written or deleted."""
        return self._found.get(url) or file_for(url, self._root)


def save_page(page: WebPage, folder: str | os.PathLike[str]) -> Path:
    """Write the page under `folder`, with its URL and metadata in front matter, and say where."""
    with replacing(file := file_for(page.url, Path(folder))) as draft:
        draft.write_bytes(_content(page))
    return file


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A draft that takes the file's place at the end, so that no file is ever half there."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.part")
    try:
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _subject(url: str) -> str:
    """That of the note with the digest of the page's file, as we left it."""
    return f"file of {url}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _content(page: WebPage) -> bytes:
    fields = ((name, value) for name in _FIELDS if (value := getattr(page, name)))
    lines = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields)
    text = f"---\nurl: {json.dumps(page.url)}\n{lines}---\n\n{page.markdown.rstrip()}\n"
    return text.encode(errors="replace")
