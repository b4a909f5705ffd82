"""Keeping the records of offsets as files, for a program that runs once for each call."""

import json
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

_MAX_FILES = 1000


@attrs.frozen
class FolderStore:
    """The `get` and `put` of a store, with a file for each key. It never fails."""

    folder: Path

    async def get(self, key: str) -> Any:
        with suppress(OSError, ValueError):
            return json.loads(self._file(key).read_bytes())

    async def put(self, key: str, value: object, seconds: float) -> None:
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._make_room(seconds)
            draft = self._file(f"{key}:{secrets.token_hex(4)}")  # No run is to see half a record.
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(value), encoding="ascii")
            draft.replace(self._file(key))

    def _make_room(self, seconds: float) -> None:
        """Delete the records that have lapsed, and the oldest of too many."""
        ages = {}
        for file in self.folder.glob("offsets-*.json"):
            with suppress(FileNotFoundError):  # Another run was quicker.
                ages[file] = time.time() - file.stat().st_mtime
        for rank, file in enumerate(sorted(ages, key=ages.__getitem__), start=1):
            if rank >= _MAX_FILES or ages[file] > seconds:
                file.unlink(missing_ok=True)

    def _file(self, key: str) -> Path:
        return self.folder / f"{key.replace(':', '-')}.json"
