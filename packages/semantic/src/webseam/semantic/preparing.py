"""From a model as the hub lays it out to a folder that loads quickly."""

import json
import math
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

from .bert import is_bert, to_onnx
from .catalogue import Model, Unusable
from .files import DESCRIPTION, GRAPH, TOKENIZER, TOKENS, read_json, seal

DESCRIPTIONS = (
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    "config.json",
)

_CHECKPOINT = "model.safetensors"
_EXPORTS = ("onnx/model.onnx", "model.onnx")


def weights_in(source: Path) -> tuple[str, ...]:
    """The files that may hold a model's weights, best first, going by its `DESCRIPTIONS`."""
    return (_CHECKPOINT, *_EXPORTS) if is_bert(_description(source)) else _EXPORTS


def prepare(model: Model, source: Path) -> None:
    """Make `model.folder` from the files in `source`. It appears whole, or not at all."""
    weights = [source / name for name in weights_in(source) if (source / name).is_file()]
    if not (weights and (source / TOKENIZER).is_file()):
        raise Unusable(
            f"The {model.role} needs {TOKENIZER}, and either {_EXPORTS[0]} or the config.json and "
            f"{_CHECKPOINT} of a BERT or RoBERTa: correct [semantic] {model.role}."
        )
    model.store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=model.store, prefix=".") as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        _fill(folder, model, source, weights[0])
        seal(folder)
        shutil.rmtree(model.folder, ignore_errors=True)
        folder.rename(model.folder)


def _fill(folder: Path, model: Model, source: Path, weights: Path) -> None:
    description = _description(source)
    (folder / DESCRIPTION).write_text(json.dumps(description), "utf-8")
    shutil.copyfile(source / TOKENIZER, folder / TOKENIZER)
    if weights.name == _CHECKPOINT:
        graph = to_onnx(load_file(weights), description, is_reranker=model.role == "reranker")
        (folder / GRAPH).write_bytes(graph)
    else:
        shutil.copyfile(weights, folder / GRAPH)
    if model.role == "embedder":
        np.save(folder / TOKENS, _token_vectors(weights))


def _token_vectors(weights: Path) -> NDArray[np.int8]:
    """They are the largest matrix of a model."""
    if weights.name == _CHECKPOINT:
        table = max(load_file(weights).values(), key=np.size)
    else:
        matrices = onnx.load(weights, load_external_data=False).graph.initializer
        table = onnx.numpy_helper.to_array(max(matrices, key=lambda each: math.prod(each.dims)))
    vectors = table.astype(np.float32)
    vectors -= vectors.mean(axis=0)
    vectors *= 127 / max(vectors.max(), -vectors.min())
    return np.asarray(np.rint(vectors, out=vectors), np.int8)


def _description(source: Path) -> dict[str, Any]:
    files = filter(Path.is_file, (source / name for name in DESCRIPTIONS))
    return {key: value for file in files for key, value in read_json(file).items()}
