"""Which file of a folder has which page.

A URL is the site's to choose, so only letters and digits of it reach a name. A file is replaced or
deleted only if its name and its front matter show it to be that page, which holds across crawls,
across sites, and on a disk that ignores case.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from urllib.parse import unquote

from .._addresses import parse
from .page_file import url_in

MAX_FOLDERS = 8
MAX_NAME_BYTES = 80
# A page keeps the name that it has, though an earlier one of these may have become free.
NAMES_TRIED = 4

_UNSAFE = re.compile(r"[^\w.-]+")
_PAGE_SUFFIX = re.compile(r"\.(html?|md)$")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def file_for(url: str, root: Path) -> Path:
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
    folders = folders_to(file, root)
    if any(each.is_symlink() for each in (file, *folders)) or any(map(Path.is_file, folders)):
        return False
    return url_in(file) == url if file.is_file() else not file.exists()


def folders_to(file: Path, root: Path) -> Sequence[Path]:
    """Those between the file and the root, innermost first."""
    return file.parents[: len(file.parts) - len(root.parts) - 1]
