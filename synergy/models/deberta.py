"""A DeBERTa-v3 classifier as an 8-bit ONNX graph, built without torch.

DeBERTa adds no position to a token. Its attention weighs each pair of tokens by their distance.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from synergy.models.bert import FUSED, Builder, Weights

_BLOCK = 128
# The layers above this one keep little but the answer to the classifier's question.
_MIDDLE = 8


def graph(config: Mapping[str, Any], weight: Weights) -> bytes:
    """Gives the logits, and the mean state of a middle layer.

    It takes the words' embeddings; `distances`, the rows of the table of distances that occur;
    and `ahead` and `behind`, each pair's place among those for every head.
    """
    builder = _Builder(config, weight)
    layers = [builder.first_states()]
    for number in range(config["num_hidden_layers"]):
        layers.append(builder.layer(layers[-1], f"encoder.layer.{number}"))
    first = builder.node("Gather", layers[-1], builder.constant(np.array(0, np.int64)), axis=1)
    pooled = builder.node("Gelu", builder.exact(first, "pooler.dense"), domain=FUSED)
    middle = builder.node("ReduceMean", layers[_MIDDLE], axes=[0, 1], keepdims=0)
    described = helper.make_tensor_value_info
    pairs: list[int | str] = [1, config["num_attention_heads"], "tokens", "tokens"]
    return builder.model(
        [
            described("embedded", TensorProto.FLOAT, [1, "tokens", config["hidden_size"]]),
            described("distances", TensorProto.INT64, ["distances"]),
            *(described(name, TensorProto.INT64, pairs) for name in ("ahead", "behind")),
        ],
        [
            described(name, TensorProto.FLOAT, None)
            for name in (builder.exact(pooled, "classifier"), middle)
        ],
    )


class _Builder(Builder):
    def __init__(self, config: Mapping[str, Any], weight: Weights) -> None:
        super().__init__(config, weight)
        width = config["hidden_size"] // self._heads
        self._scale = (3 * width) ** -0.5
        self._by_head = self.constant(np.array([1, -1, self._heads, width], np.int64))
        table = weight("encoder.rel_embeddings.weight")
        table = table - table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + self.epsilon)
        self._table = table * weight("encoder.LayerNorm.weight") + weight("encoder.LayerNorm.bias")

    def layer(self, states: str, name: str) -> str:
        own = f"{name}.attention.self"
        asks, keys, values = (
            self.dense(states, f"{own}.{part}_proj") for part in ("query", "key", "value")
        )
        behind = self._by_distance(keys, f"{own}.query_proj", "behind")
        bias = self.node(
            "Add",
            self._by_distance(asks, f"{own}.key_proj", "ahead"),
            self.node("Transpose", behind, perm=[0, 1, 3, 2]),
        )
        heard = self.node(
            "MultiHeadAttention",
            *(asks, keys, values, "", "", bias),
            domain=FUSED,
            num_heads=self._heads,
            scale=self._scale,
        )
        return self.after_attention(heard, states, name)

    def dense(self, states: str, name: str) -> str:
        """With one scale for all its states DeBERTa changes its answers, so each token has one."""
        matrix = self._weight(f"{name}.weight")
        if matrix.shape[1] > len(matrix):
            return self._in_blocks(states, name)
        top = self.node("ReduceMax", self.node("Abs", states), axes=[2])
        product = self.product(self.node("Div", states, top), matrix)
        return self.node("Add", self.node("Mul", product, top), self.weight(f"{name}.bias"))

    def _in_blocks(self, states: str, name: str) -> str:
        """Slower, for the wide layer, where a few states are far larger than the rest."""
        matrix = self._weight(f"{name}.weight")
        blocks = matrix.reshape(len(matrix), -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-8) / 127
        whole = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        inputs = self.constant(whole), self.constant(scales), "", "", self.weight(f"{name}.bias")
        sizes = {"N": len(matrix), "K": matrix.shape[1], "block_size": _BLOCK}
        return self.node(
            "MatMulNBits", states, *inputs, domain=FUSED, bits=8, accuracy_level=4, **sizes
        )

    def exact(self, states: str, name: str) -> str:
        weights = (self.weight(f"{name}.{part}") for part in ("weight", "bias"))
        return self.node("Gemm", states, *weights, transB=1)

    def _by_distance(self, states: str, projection: str, places: str) -> str:
        matrix, bias = (self._weight(f"{projection}.{part}") for part in ("weight", "bias"))
        table = self.constant(((self._table @ matrix.T + bias) * self._scale).astype(np.float32))
        rows = self._split(self.node("Gather", table, "distances"), [0, 2, 3, 1])
        scores = self.node("MatMul", self._split(states, [0, 2, 1, 3]), rows)
        return self.node("GatherElements", scores, places, axis=3)

    def _split(self, states: str, order: list[int]) -> str:
        return self.node("Transpose", self.node("Reshape", states, self._by_head), perm=order)
