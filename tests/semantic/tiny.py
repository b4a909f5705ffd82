"""A BERT of under a megabyte, laid out as the hub has them. Its weights are random."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WORDS = "[UNK] [CLS] when is high tide at noon the lock opens boats moor here cats purr"
WIDTH = 128  # Enough that random vectors are unlike.
CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "hidden_size": WIDTH,
    "layer_norm_eps": 1e-12,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
}
_DENSE = ("attention.self.query", "attention.self.key", "attention.self.value")
_DENSE += ("attention.output.dense", "intermediate.dense", "output.dense")


def write_model(folder, *, logit=None, seed=0):
    """An embedder, or with `logit` a reranker that says that of every text."""
    chance = np.random.default_rng(seed)
    weights = {
        f"embeddings.{name}_embeddings.weight": chance.normal(size=(rows, WIDTH)) * scale
        for name, rows, scale in (("word", 300, 1), ("position", 256, 0.1), ("token_type", 2, 0.1))
    }
    weights["embeddings.word_embeddings.weight"][1] = 0  # Or [CLS] would make all texts alike.
    for name in ("pooler.dense", *(f"encoder.layer.0.{each}" for each in _DENSE)):
        weights[f"{name}.weight"] = chance.normal(size=(WIDTH, WIDTH)) * 0.01
        weights[f"{name}.bias"] = np.zeros(WIDTH)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(WIDTH)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(WIDTH)
    if logit is not None:
        weights |= {"classifier.weight": np.zeros((1, WIDTH)), "classifier.bias": np.array([logit])}

    folder.mkdir(parents=True, exist_ok=True)
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    vocabulary = {word: number for number, word in enumerate(WORDS.split())}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=[{"ids": [1]}, {"seq": "A"}],
        pair=[{"ids": [1]}, {"seq": "A"}, {"seq": "B", "type_id": 1}],
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
