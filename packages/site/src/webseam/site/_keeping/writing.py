"""Write a file so that it is never half there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write(file: Path, content: bytes) -> None:
    with replacing(file) as draft:
        draft.write_bytes(content)


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A draft that takes the file's place at the end."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.part")
    try:
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
