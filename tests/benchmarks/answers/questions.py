"""The public sets of questions. Each file is gzipped JSON lines.

- `python.jsonl.gz`: a `question`, and the `entries` of Python's manual that its answer calls, as
  `library/re.html#re.split`. CoNaLa (Yin and others, 2018), matched by DocPrompting (Zhou and
  others, 2023).
- `policies.jsonl.gz`: a privacy policy's `title` and `paragraphs`, and `questions`, each with its
  `question` and the numbers of its `paragraphs`. PolicyQA (Ahmad and others, 2020).
- `xquad-LANGUAGE.jsonl.gz`: a `title`, a `paragraph`, and `questions`, each with its `question` and
  `answer`. XQuAD (Artetxe, Ruder and Yogatama, 2020).
"""

import gzip
import json
import random
import re
from pathlib import Path

import attrs

from tests.benchmarks.debian import unpacked

LANGUAGES = ("en", "de", "ru", "ar", "tr", "zh")


@attrs.frozen
class Sets:
    folder: Path
    manuals: Path
    limit: int
    only: str
    """A pattern for the names of the sets to measure."""

    def has(self, name):
        return re.search(self.only, name, re.IGNORECASE)

    def lines(self, name):
        with gzip.open(self.folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    def sample(self, questions):
        return random.Random(0).sample(questions, min(self.limit, len(questions)))

    @property
    def python_manual(self):
        return unpacked("python3.11-doc", self.manuals) / "usr/share/doc/python3.11/html"
