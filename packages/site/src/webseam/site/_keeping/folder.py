"""Pages as Markdown files in a folder.

A URL is the site's to choose, so only letters and digits of it reach a name. A file is replaced or
deleted only if its name and its front matter show it to be that page, which holds across crawls,
across sites, and on a disk that ignores case.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from urllib.parse import unquote

from webseam.read import WebPage

from .._crawling.memory import Memory
from .._scope import Scope, parse
from .notices import Text

MAX_FOLDERS = 8
MAX_NAME_BYTES = 80
# Enough for the first two lines of a file, with the longest address.
OPENING_BYTES = 20_000
# A page keeps the name that it has, though an earlier one of these may have become free.
NAMES_TRIED = 4

_FIELDS = (
    "title", "author", "published_at", "modified_at", "language", "page_count", "notice",
    "truncated",
)  # fmt: skip
_OPENING = re.compile(rb'---\nurl: ("https?://.*")\n')
_TITLE = re.compile(r'^title: "(.*)"$', re.MULTILINE)
_UNSAFE = re.compile(r"[^\w.-]+")
_PAGE_SUFFIX = re.compile(r"\.(html?|md)$")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


class Folder:
    """The files of one site in a folder, as a `Shelf`. `asked` is the site before any move."""

    def __init__(self, root: Path, asked: Scope, memory: Memory) -> None:
        self._root = root
        self._asked = asked
        self._memory = memory

    def urls(self, scope: Scope) -> Iterator[str]:
        """Files that the patterns leave out are not among them, as they may be another crawl's."""
        for file in self._root.rglob("*.md"):
            url = _url_in(file) if file.is_file() else None
            is_of_site = url and any(s.address(url) and s.wants(url) for s in (scope, self._asked))
            if url and is_of_site and _file_for(url, self._root) == file:
                yield url

    def digest_at(self, url: str) -> str | None:
        file = _file_for(url, self._root)
        return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None

    def digest_of(self, page: WebPage) -> str:
        return hashlib.sha256(_content(page)).hexdigest()

    def text(self, url: str) -> Text:
        file = _file_for(url, self._root)
        content = file.read_text("utf-8", errors="replace") if file.is_file() else ""
        front_matter, _, body = content.partition("\n---\n")
        title = _TITLE.search(front_matter)
        return Text(title[1].replace('\\"', '"') if title else "", body)

    async def store(self, page: WebPage) -> None:
        save_page(page, self._root)
        self._memory.set_note(f"file of {page.url}", self.digest_of(page))

    def remove(self, urls: Collection[str], *, everywhere: Collection[str]) -> None:
        """Delete the files, and the folders that this empties, but none that the user edited."""
        for url in urls:
            if self._memory.note(f"file of {url}") not in (None, self.digest_at(url)):
                continue
            file = _file_for(url, self._root)
            file.unlink(missing_ok=True)
            self._memory.set_note(f"file of {url}", None)
            with suppress(OSError):  # The folder has more in it.
                for folder in _folders_to(file, self._root):
                    folder.rmdir()


def save_page(page: WebPage, folder: str | os.PathLike[str]) -> Path:
    """Write the page under `folder`, with its URL and metadata in front matter, and say where."""
    return _write(_file_for(page.url, Path(folder)), _content(page))


def _write(file: Path, content: bytes) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.part")  # So that no file is ever half there.
    try:
        draft.write_bytes(content)
        return draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _content(page: WebPage) -> bytes:
    fields = ((name, value) for name in _FIELDS if (value := getattr(page, name)))
    lines = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields)
    text = f"---\nurl: {json.dumps(page.url)}\n{lines}---\n\n{page.markdown.rstrip()}\n"
    return text.encode(errors="replace")


def _url_in(file: Path) -> str | None:
    """The address in a file's front matter, if it opens as ours do."""
    with suppress(OSError, ValueError), file.open("rb") as opened:
        if opening := _OPENING.match(opened.read(OPENING_BYTES)):
            return str(json.loads(opening[1]))
    return None


def _file_for(url: str, root: Path) -> Path:
    """The file that has this page, or is to have it."""
    for file in islice(_names(url, root), NAMES_TRIED):
        if file.is_file() and _is_free(file, root, url):
            return file
    return next(file for file in _names(url, root) if _is_free(file, root, url))


def _names(url: str, root: Path) -> Iterator[Path]:
    """The path of the URL if that is enough, and then names that only this URL has."""
    parsed = parse(url)
    *folders, last = parsed.pathname[1:].split("/")
    folders = [_safe(each).removesuffix(".md") for each in folders[:MAX_FOLDERS]]
    name = _PAGE_SUFFIX.sub("", _safe(last or "index"))
    mark = hashlib.sha256(url.encode()).hexdigest()[:10]
    if not parsed.search and not parsed.hash:
        yield root.joinpath(*folders, f"{name}.md")
    yield root.joinpath(*folders, f"{name}-{mark}.md")
    for number in count(1):
        yield root / f"{name}-{mark}-{number}.md"


def _safe(segment: str) -> str:
    name = _UNSAFE.sub("-", unquote(segment).lower())
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(".-")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name


def _is_free(file: Path, root: Path, url: str) -> bool:
    folders = _folders_to(file, root)
    if any(each.is_symlink() for each in (file, *folders)) or any(map(Path.is_file, folders)):
        return False
    return _url_in(file) == url if file.is_file() else not file.exists()


def _folders_to(file: Path, root: Path) -> Sequence[Path]:
    """Those between the file and the root, innermost first."""
    return file.parents[: len(file.parts) - len(root.parts) - 1]
