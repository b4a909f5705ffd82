"""The two kinds of model, loaded: one makes a text's vector, and one scores it for a query."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Truncation

from .files import DESCRIPTION, GRAPH, read_json, verified
from .vocabulary import tokenizer_in

Floats = NDArray[np.float32]

_MAX_TEXT_TOKENS = 256
_MAX_PAIR_TOKENS = 192
# What a query may cost, as tokens times layers of the usual width: about 0.6 s of one core.
_WORK = 18_000
_USUAL_WIDTH = 384
_MIN_TOKENS = 1500  # A model too large for that is slow, and not useless.

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Texts side by side keep the cores busier than one text's matrices in parts.
_threads = ThreadPoolExecutor(min(_CORES, 4))


class _Network:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = (
            "1"  # Or it reports to its maker. The import reads this.
        )
        import onnxruntime

        self._description = read_json(verified(folder, DESCRIPTION))
        self._tokenizer = tokenizer_in(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            verified(folder, GRAPH), options, providers=["CPUExecutionProvider"]
        )

    def _encoded(self, text: str | tuple[str, str], max_tokens: int) -> Encoding:
        return self._tokenizer.encode(
            text, encode_special_tokens=True, padding=None, truncation=Truncation(max_tokens)
        )

    def _run(self, encoding: Encoding) -> Floats:
        offered = {
            "input_ids": encoding.ids,
            "token_type_ids": encoding.type_ids,
            "attention_mask": encoding.attention_mask,
        }
        names = (each.name for each in self._session.get_inputs())
        inputs = {name: np.array([offered[name]], np.int64) for name in names}
        return np.asarray(self._session.run(None, inputs)[0][0], np.float32)


class Embedder(_Network):
    def vectors(self, texts: Sequence[str], *, of_queries: bool = False) -> Floats:
        """A row of length 1 for each text."""
        prompts = self._description.get("prompts") or {}
        kinds = ("query",) if of_queries else ("document", "passage")
        prompt = next(filter(None, map(prompts.get, kinds)), "")
        return np.array(list(_threads.map(self._vector, (prompt + text for text in texts))))

    def _vector(self, text: str) -> Floats:
        limit = min(self._description.get("max_seq_length") or _MAX_TEXT_TOKENS, _MAX_TEXT_TOKENS)
        states = np.atleast_2d(self._run(self._encoded(text, limit)))  # An export may have pooled.
        is_first = self._description.get("pooling_mode_cls_token")
        vector: Floats = states[0] if is_first else states.mean(axis=0)
        return vector / np.linalg.norm(vector)


class Reranker(_Network):
    @property
    def budget(self) -> int:
        """How many tokens it reads for one query."""
        layers = self._description.get("num_hidden_layers", 12)
        width = self._description.get("hidden_size", _USUAL_WIDTH) / _USUAL_WIDTH
        return max(int(_WORK / layers / width**2), _MIN_TOKENS)

    def logits(self, query: str, texts: Sequence[str]) -> Floats:
        """How well each text answers, for as many of the first as the budget allows."""
        pairs = [self._encoded((query, text), _MAX_PAIR_TOKENS) for text in texts]
        affordable = np.searchsorted(np.cumsum([*map(len, pairs)]), self.budget, side="right")
        return np.array([float(each[-1]) for each in _threads.map(self._run, pairs[:affordable])])
