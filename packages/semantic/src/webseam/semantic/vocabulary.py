"""Matching by tokens that are alike, in any language that the embedder knows, at little cost.

To embed a long page takes many seconds. But a model's vectors for single tokens already put a word
near its synonyms and translations, and to look those up takes milliseconds. A text scores, for each
token of the query, by the nearest of its own.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from webseam.text.languages import CHINESE_QUESTION_WORDS, STOP_WORDS

from .files import TOKENIZER, TOKENS, verified

_MAX_QUERY_TOKENS = 64
_CLAUSE = re.compile(r".{1,150}?(?:[.!?;,]\s|[。！？；，\n]|\Z)|.{1,150}\s|.{1,50}", re.DOTALL)


@lru_cache(maxsize=4)
def tokenizer_in(folder: Path) -> CompiledTokenizer:
    return Tokenizer.from_file(verified(folder, TOKENIZER)).compile()


def _subject(query: str) -> str:
    """The query without the frame of a question, which is a little like every text."""
    words = re.sub(f"{CHINESE_QUESTION_WORDS}|[?？]", " ", query).split()
    return " ".join(word for word in words if word.lower() not in STOP_WORDS["en"]) or query


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = tokenizer_in(folder)
        self._vectors = np.load(verified(folder, TOKENS), mmap_mode="r")

    def likeness(self, query: str, texts: Sequence[str]) -> NDArray[np.float64]:
        """How much of the query each text has, beyond what one of its length has by chance."""
        tokens = self._tokens(texts)
        matches = self._matches(query, tokens).T
        lengths = np.column_stack([np.ones(len(texts)), np.log([*map(len, tokens)])])
        by_chance = lengths @ np.linalg.lstsq(lengths, matches, rcond=None)[0]
        return np.asarray((matches - by_chance).clip(0).sum(axis=1))

    def excerpt(self, query: str, text: str, max_tokens: int) -> str:
        """The first line, if it is a heading, and the run of clauses that has most of the query."""
        heading, _, body = text.partition("\n")
        if not body or len(self._tokens([heading])[0]) > max_tokens // 2:
            heading, body = "", text
        clauses = _CLAUSE.findall(body)
        in_heading, *tokens = self._tokens([heading, *clauses])
        room, ends = max_tokens - len(in_heading), np.cumsum([*map(len, tokens)])
        if not clauses or ends[-1] <= room:
            return text
        stops = np.searchsorted(ends, np.append(0, ends[:-1]) + room, side="right")
        runs = [slice(start, max(stop, start + 1)) for start, stop in enumerate(stops)]
        matches = self._matches(query, tokens)
        best = max(runs, key=lambda run: matches[:, run].max(axis=1).sum())
        return f"{heading}\n{''.join(clauses[best])}"

    def _matches(self, query: str, texts: Sequence[list[int]]) -> NDArray[np.float32]:
        """A row for each token of the query, with its nearest match in each text.

        A common token has a short vector, and the query's keep their length as their weight.
        """
        asked = self._vectors[np.unique(self._tokens([_subject(query)])[0][:_MAX_QUERY_TOKENS])]
        distinct, places = np.unique(np.fromiter(chain(*texts), np.int64), return_inverse=True)
        met = self._vectors[distinct].astype(np.float32)
        met /= np.linalg.norm(met, axis=1, keepdims=True).clip(1)
        starts = np.cumsum([0, *map(len, texts[:-1])])
        return np.array([np.maximum.reduceat(row[places], starts) for row in asked @ met.T])

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text has one at least."""
        encodings = self._tokenizer.encode_batch(
            texts, add_special_tokens=False, padding=None, truncation=None
        )
        return [each.ids or [0] for each in encodings]
