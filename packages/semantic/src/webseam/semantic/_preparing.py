"""From a model as the hub lays it out to a folder that loads quickly."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ._manifest import GRAPH, TOKENIZER, Manifest, checksum
from .catalogue import Model, Unusable

CHECKPOINT = "model.safetensors"
EXPORTS = ("onnx/model.onnx", "model.onnx")
DESCRIPTIONS = (
    "config.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)

_BERTS = ("bert", "roberta", "xlm-roberta", "camembert")
_MAX_TOKENS = 256


def weights_in(source: Path) -> tuple[str, ...]:
    """The files that may hold a model's weights, best first, going by its `config.json`."""
    config = _json(source / "config.json")
    is_bert = (
        config.get("model_type") in _BERTS
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )
    return (CHECKPOINT, *EXPORTS) if is_bert else EXPORTS


def origin_of(model: Model) -> str:
    """What a manifest records as its `source`. It changes when a folder's files do."""
    if model.is_on_hub:
        return model.name
    paths = (Path(model.name, name) for name in (CHECKPOINT, *EXPORTS, TOKENIZER, *DESCRIPTIONS))
    return str([(path.stat().st_size, path.stat().st_mtime) for path in paths if path.exists()])


def prepare(model: Model, source: Path) -> None:
    """Make `model.folder` from the files in `source`. It appears whole, or not at all."""
    model.store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=model.store, prefix=".") as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        _write_graph(model, source, folder / GRAPH)
        shutil.copyfile(source / TOKENIZER, folder / TOKENIZER)
        _manifest(model, source, folder).write(folder)
        shutil.rmtree(model.folder, ignore_errors=True)
        folder.rename(model.folder)


def _write_graph(model: Model, source: Path, target: Path) -> None:
    weights = next((name for name in weights_in(source) if (source / name).is_file()), None)
    if not (weights and (source / TOKENIZER).is_file()):
        raise Unusable(
            f"The {model.role} needs {TOKENIZER}, with {EXPORTS[0]} or else the config.json and "
            f"{CHECKPOINT} of a BERT or RoBERTa. Name another in [semantic] {model.role}."
        )
    if weights == CHECKPOINT:
        from ._bert import to_onnx

        config, is_reranker = _json(source / "config.json"), model.role == "reranker"
        target.write_bytes(to_onnx(source / weights, config, is_reranker=is_reranker))
    else:
        shutil.copyfile(source / weights, target)


def _manifest(model: Model, source: Path, folder: Path) -> Manifest:
    _, pooling, limits, usage = (_json(source / name) for name in DESCRIPTIONS)
    prompts = usage.get("prompts", {})
    return Manifest(
        source=origin_of(model),
        checksums={path.name: checksum(path) for path in folder.iterdir()},
        max_tokens=min(limits.get("max_seq_length") or _MAX_TOKENS, _MAX_TOKENS),
        pooling="first" if pooling.get("pooling_mode_cls_token") else "mean",
        query_prefix=prompts.get("query", ""),
        text_prefix=prompts.get("document") or prompts.get("passage", ""),
    )


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
