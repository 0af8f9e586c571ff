"""A BERT or RoBERTa encoder's layers as an 8-bit ONNX graph, built without torch."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Callable[[str], NDArray[np.float32]]

FUSED = "com.microsoft"
# Seven bits: with eight, processors without VNNI overflow when they sum the products.
_LARGEST = 63


def graph(config: Mapping[str, Any], weight: Weights) -> bytes:
    """From summed embeddings, shaped (1, tokens, width), to the last layer's states."""
    builder = Builder(config, weight)
    states = builder.first_states()
    for number in range(config["num_hidden_layers"]):
        states = builder.layer(states, f"encoder.layer.{number}")
    shape: list[int | str] = [1, "tokens", config["hidden_size"]]
    ends = [
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, shape)] for n in ("embedded", states)
    ]
    return builder.model(*ends)


class Builder:
    """Adds nodes to a graph. Each method gives the name of its result."""

    def __init__(self, config: Mapping[str, Any], weight: Weights) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.epsilon = float(config["layer_norm_eps"])
        self._heads = config["num_attention_heads"]
        self._weight = weight

    def first_states(self) -> str:
        norm = [self.weight(f"embeddings.LayerNorm.{part}") for part in ("weight", "bias")]
        return self.node("LayerNormalization", "embedded", *norm, epsilon=self.epsilon)

    def model(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> bytes:
        model = helper.make_model(
            helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )
        return bytes(model.SerializeToString())

    def layer(self, states: str, name: str) -> str:
        asked = [
            self.dense(states, f"{name}.attention.self.{p}") for p in ("query", "key", "value")
        ]
        heard = self.node("MultiHeadAttention", *asked, domain=FUSED, num_heads=self._heads)
        return self.after_attention(heard, states, name)

    def after_attention(self, heard: str, states: str, name: str) -> str:
        states = self.added(heard, states, f"{name}.attention.output")
        wide = self.node("Gelu", self.dense(states, f"{name}.intermediate.dense"), domain=FUSED)
        return self.added(wide, states, f"{name}.output")

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def weight(self, name: str) -> str:
        return self.constant(self._weight(name))

    def added(self, states: str, skipped: str, name: str) -> str:
        norm = [self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")]
        inputs = self.dense(states, f"{name}.dense"), skipped, *norm
        return self.node("SkipLayerNormalization", *inputs, domain=FUSED, epsilon=self.epsilon)

    def dense(self, states: str, name: str) -> str:
        return self.product(states, self._weight(f"{name}.weight"), "", self.weight(f"{name}.bias"))

    def product(self, states: str, matrix: NDArray[np.float32], *more: str) -> str:
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / _LARGEST
        whole = np.rint(matrix / scales[:, None]).astype(np.int8).T
        inputs = self.constant(whole), self.constant(scales), *more
        return self.node("DynamicQuantizeMatMul", states, *inputs, domain=FUSED)

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)
