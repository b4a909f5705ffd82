"""A BERT or RoBERTa checkpoint as an ONNX graph with 8-bit weights, made without PyTorch.

The graph takes one text at a time, so it needs no padding and no mask, and a text's result never
depends on its neighbours in a batch. It uses onnxruntime's own fused operators.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Checkpoint = Mapping[str, NDArray[Any]]

_RUNTIME = "com.microsoft"
# Without VNNI, a processor adds two products in 16 bits, which weights up to 127 would overflow.
_LARGEST_WEIGHT = 63


def is_bert(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta", "camembert")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def to_onnx(checkpoint: Checkpoint, config: Mapping[str, Any], *, is_reranker: bool) -> bytes:
    """The graph from `input_ids` and `token_type_ids` to a reranker's score, or else to states."""
    graph = _Graph(checkpoint, config)
    states = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{number}")
    return graph.serialized(graph.score(states) if is_reranker else states)


class _Graph:
    """A graph under construction. Each method adds nodes, and gives the name of their result."""

    def __init__(self, checkpoint: Checkpoint, config: Mapping[str, Any]) -> None:
        self._config = config
        self._weights = {
            name.removeprefix("bert.").removeprefix("roberta."): values
            for name, values in checkpoint.items()
        }
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        table, scales = _quantized(self._weight("embeddings.word_embeddings.weight"), 1, 127)
        rows = self._node("Cast", self._node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", scales, "input_ids"))

        # RoBERTa counts positions from after its padding token.
        first = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        places = self._weight("embeddings.position_embeddings.weight")[first:]
        length = self._node("Shape", "input_ids", start=1)
        positions = self._node("Slice", places, np.array([0], np.int64), length)

        kinds = self._weight("embeddings.token_type_embeddings.weight")
        types = self._node("Gather", kinds, "token_type_ids") if len(kinds) > 1 else kinds
        return self._normalized(words, self._node("Add", positions, types), "embeddings")

    def layer(self, states: str, name: str) -> str:
        parts = (
            self._dense(states, f"{name}.attention.self.{x}") for x in ("query", "key", "value")
        )
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, num_heads=heads, domain=_RUNTIME)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._normalized(attended, states, f"{name}.attention.output")
        wide = self._node(
            "Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=_RUNTIME
        )
        return self._normalized(self._dense(wide, f"{name}.output.dense"), states, f"{name}.output")

    def score(self, states: str) -> str:
        hidden, last = ("classifier.dense", "classifier.out_proj")
        if self._config["model_type"] == "bert":
            hidden, last = ("pooler.dense", "classifier")
        first = self._node("Gather", states, np.array(0, np.int64), axis=1)
        return self._exact_dense(self._node("Tanh", self._exact_dense(first, hidden)), last)

    def serialized(self, result: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("input_ids", "token_type_ids")
        ]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        return bytes(model.SerializeToString())

    def _dense(self, values: str, name: str) -> str:
        matrix, scales = _quantized(self._weight(f"{name}.weight").T, 0, _LARGEST_WEIGHT)
        arguments = (values, matrix, scales.ravel(), "", self._weight(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", *arguments, domain=_RUNTIME)

    def _exact_dense(self, values: str, name: str) -> str:
        matrix, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._node("Gemm", values, matrix, bias, transB=1)

    def _normalized(self, values: str, skipped: str, name: str) -> str:
        scale, bias = (self._weight(f"{name}.LayerNorm.{x}") for x in ("weight", "bias"))
        total, epsilon = self._node("Add", values, skipped), self._config["layer_norm_eps"]
        return self._node("LayerNormalization", total, scale, bias, epsilon=epsilon)

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights.pop(name).astype(np.float32, copy=False)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name


def _quantized(
    matrix: NDArray[np.float32], axis: int, largest: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `largest`, and the scale of each row (axis 1) or column (axis 0)."""
    scales = np.maximum(np.abs(matrix).max(axis, keepdims=True), 1e-12) / largest
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)
