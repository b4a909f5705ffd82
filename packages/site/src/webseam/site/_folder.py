"""Pages as Markdown files in a folder.

A URL is the site's to choose, so only letters and digits of it reach a name. A file is replaced
only if its front matter shows it to be the same page, which holds across crawls, across sites, and
on a disk that ignores case.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from webseam.read import WebPage

from ._scope import parse

MAX_FOLDERS = 8
MAX_NAME_BYTES = 80

_FIELDS = ("title", "author", "published_at", "language", "page_count", "notice", "truncated")
_UNSAFE = re.compile(r"[^\w.-]+")
_PAGE_SUFFIX = re.compile(r"\.(html?|md)$")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def save_page(page: WebPage, folder: str | os.PathLike[str]) -> Path:
    """Write the page under `folder`, with its URL and metadata in front matter, and say where."""
    opening = f"---\nurl: {json.dumps(page.url)}\n"
    fields = ((name, value) for name in _FIELDS if (value := getattr(page, name)))
    lines = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields)
    root = Path(folder)
    root.mkdir(parents=True, exist_ok=True)
    file = next(each for each in _names(page.url, root) if _is_free(each, root, opening))
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.part")  # So that no file is ever half there.
    try:
        text = f"{opening}{lines}---\n\n{page.markdown.rstrip()}\n"
        draft.write_bytes(text.encode(errors="replace"))
        return draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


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


def _is_free(file: Path, root: Path, opening: str) -> bool:
    folders = file.parents[: len(file.relative_to(root).parts) - 1]
    if any(each.is_symlink() for each in (file, *folders)) or any(map(Path.is_file, folders)):
        return False
    if not file.is_file():
        return not file.exists()
    with file.open("rb") as existing:
        return existing.read(len(opening)) == opening.encode()
