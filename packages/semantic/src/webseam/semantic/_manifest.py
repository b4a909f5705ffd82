"""A ready model's folder: the graph, the tokenizer, and a manifest that vouches for both."""

import json
import zlib
from pathlib import Path
from typing import Literal

import attrs

from .catalogue import MANIFEST

GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"


@attrs.frozen(kw_only=True)
class Manifest:
    source: str
    """What it was made from: the hub's name, or the sizes and times of a folder's files."""
    checksums: dict[str, int]
    max_tokens: int
    pooling: Literal["mean", "first"]
    query_prefix: str
    text_prefix: str

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**json.loads((folder / MANIFEST).read_bytes()))

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(attrs.asdict(self), indent=2), "utf-8")

    def verify(self, folder: Path) -> None:
        """Raise unless every file is as it was written. Damaged weights would rank at random."""
        for name, expected in self.checksums.items():
            if checksum(folder / name) != expected:
                raise ValueError(f"{name} has changed")


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            total = zlib.crc32(chunk, total)
    return total
