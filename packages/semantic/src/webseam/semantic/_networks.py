"""The two kinds of model, loaded: one makes a text's vector, and one scores it for a query."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from ._manifest import GRAPH, TOKENIZER, Manifest

Floats = NDArray[np.float32]

_PAIR_TOKENS = 192
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Texts side by side keep the cores busier than one text's matrices in parts.
_threads = ThreadPoolExecutor(min(_CORES, 4))


class _Network:
    def __init__(self, folder: Path) -> None:
        self.manifest = Manifest.read(folder)
        self.manifest.verify(folder)
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, providers=["CPUExecutionProvider"]
        )

    def _run(self, text: str | tuple[str, str], max_tokens: int) -> Floats:
        encoding = self._tokenizer.encode(
            text, encode_special_tokens=True, padding=None, truncation=Truncation(max_tokens)
        )
        offered = {
            "input_ids": encoding.ids,
            "token_type_ids": encoding.type_ids,
            "attention_mask": encoding.attention_mask,
        }
        names = (each.name for each in self._session.get_inputs())
        inputs = {name: np.array([offered[name]], np.int64) for name in names}
        return np.asarray(self._session.run(None, inputs)[0][0], np.float32)


class Embedder(_Network):
    def query_vector(self, query: str) -> Floats:
        return self._vector(self.manifest.query_prefix + query)

    def vectors(self, texts: Sequence[str]) -> Floats:
        prefixed = (self.manifest.text_prefix + text for text in texts)
        return np.array(list(_threads.map(self._vector, prefixed)))

    def _vector(self, text: str) -> Floats:
        states = self._run(text, self.manifest.max_tokens)
        vector: Floats = states[0] if self.manifest.pooling == "first" else states.mean(axis=0)
        return vector / np.linalg.norm(vector)


class Reranker(_Network):
    def scores(self, query: str, texts: Sequence[str]) -> Floats:
        logits = _threads.map(lambda text: self._run((query, text), _PAIR_TOKENS)[-1], texts)
        return np.array(list(logits))
