"""The addresses of files, and reading one without being led to another."""

import errno
import os
import re
import stat
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from webseam.web import WebError

from .._keeping.page_file import without_digest

MAX_FILE_BYTES = 50_000_000
MAX_KEY_FILE_BYTES = 20_000  # A longer file with a key in it is a manual with an example.

# PEM, also with its lines escaped as in JSON. A mere mention of the header has no key after it.
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.{0,200}?)[\w+/]{60}")

# A link that has just taken a file's place is not followed, and a pipe is not waited for.
_CAREFULLY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def is_file_address(url: str) -> bool:
    return url[:5].lower() == "file:"


def folder_address(folder: str | os.PathLike[str]) -> str:
    """The address of a folder that is given by its path or its address."""
    is_address = isinstance(folder, str) and is_file_address(folder)
    path = path_of(str(folder)) if is_address else Path(os.path.expanduser(folder))  # noqa: PTH111
    return path.resolve().as_uri().removesuffix("/") + "/"


def path_of(url: str) -> Path:
    parts = urlsplit(url)
    path = os.fsdecode(unquote_to_bytes(parts.path))
    if parts.netloc not in ("", "localhost"):
        return Path(f"//{parts.netloc}{path}")
    return Path(path.removeprefix("/") if os.name == "nt" else path)


def open_held(url: str, is_held: Callable[[str], bool]) -> bytes | None:
    """The content of the file at `url`, if that is one that an index holds.

    Only the escapes of the address may differ, so `..` leads to nothing that is held.
    """
    try:
        path = path_of(url)
        if not is_held(path.as_uri()):
            return None
    except ValueError:
        return None
    try:
        content = read_file(path)
    except OSError as error:
        raise WebError(
            f"The file is in the index, but cannot be opened here now: {error.strerror}. "
            "Use what the search gave, or another source.",
            "WEB_UNREADABLE",
        ) from None
    return None if is_private_key(content) else without_digest(content)


def is_private_key(content: bytes) -> bool:
    return len(content) <= MAX_KEY_FILE_BYTES and bool(_PRIVATE_KEY.search(content))


def read_file(path: Path) -> bytes:
    """The content of a plain file to which no link leads. Raises `OSError`, or `WebError`."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _CAREFULLY)) as file:
        opened = os.fstat(file.fileno())
        is_direct = path.resolve() == path and os.path.samestat(opened, path.lstat())
        if not is_direct or not stat.S_ISREG(opened.st_mode):
            raise OSError(errno.ELOOP, "It is a link, or no plain file")
        if opened.st_size > MAX_FILE_BYTES:
            raise WebError(
                f"The file is over the limit of {MAX_FILE_BYTES:,} bytes. Use a smaller source.",
                "WEB_FETCH_TOO_LARGE",
            )
        return file.read(MAX_FILE_BYTES)
