"""The files of a model that is ready, and the manifest that vouches for them.

Damaged weights can load, and would then rank at random. So a file is checked before it is used.
"""

import json
import zlib
from pathlib import Path
from typing import Any

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
TOKENS = "tokens.npy"
"""An embedder's vector for each token, in 8 bits, with the mean of them all taken off."""
DESCRIPTION = "description.json"
"""The keys of the hub's small files, such as `config.json`, together."""

_MANIFEST = "manifest.json"


def seal(folder: Path) -> None:
    checksums = {path.name: _checksum(path) for path in folder.iterdir()}
    (folder / _MANIFEST).write_text(json.dumps({"checksums": checksums}), "utf-8")


def verified(folder: Path, name: str) -> Path:
    """The path of a file that is as it was sealed. Raises if it is not."""
    if _checksum(folder / name) != read_json(folder / _MANIFEST)["checksums"][name]:
        raise ValueError(f"{name} has changed")
    return folder / name


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            total = zlib.crc32(chunk, total)
    return total
