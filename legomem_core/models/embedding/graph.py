"""An ONNX graph of a BERT encoder, built from its publisher's weights without torch.

It uses ONNX Runtime's fused operators, so there is nothing left to optimise when it is loaded.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_FUSED = "com.microsoft"


def write_graph(snapshot: Path, target: Path) -> None:
    """From token `ids` and the `lengths` of their rows to the last layer's `states`."""
    config = json.loads((snapshot / "config.json").read_text())
    builder = _Builder(load_file(snapshot / "model.safetensors"), config)
    states = builder.embeddings()
    for layer in range(config["num_hidden_layers"]):
        states = builder.layer(f"encoder.layer.{layer}", states)
    graph = helper.make_graph(
        [*builder.nodes, helper.make_node("Identity", [states], ["states"])],
        "bert",
        [
            helper.make_tensor_value_info("ids", TensorProto.INT32, ["texts", "tokens"]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["texts"]),
        ],
        [
            helper.make_tensor_value_info(
                "states", TensorProto.FLOAT, ["texts", "tokens", config["hidden_size"]]
            )
        ],
        builder.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=8)
    onnx.save_model(model, target, save_as_external_data=True, location="weights")


class _Builder:
    def __init__(self, weights: dict[str, Any], config: dict[str, Any]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]

    def embeddings(self) -> str:
        words, places, kinds = (
            self._weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        # Every token is of the first kind, so that row is added here, once.
        tables = [self._constant(words), self._constant(places + kinds[0])]
        inputs = ["ids", "", *tables, "", *self._norm("embeddings")]
        outputs = ["embedded", "unused_mask"]
        self.nodes.append(
            helper.make_node(
                "EmbedLayerNormalization", inputs, outputs, domain=_FUSED, epsilon=self._epsilon
            )
        )
        return outputs[0]

    def layer(self, name: str, states: str) -> str:
        projections = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        inputs = [states, self._matrix(*projections), self._bias(*projections), "lengths"]
        attended = self._node("Attention", inputs, domain=_FUSED, num_heads=self._heads)
        states = self._residual(f"{name}.attention.output", attended, states)
        widening = f"{name}.intermediate.dense"
        wide = self._node("MatMul", [states, self._matrix(widening)])
        wide = self._node("BiasGelu", [wide, self._bias(widening)], domain=_FUSED)
        return self._residual(f"{name}.output", wide, states)

    def _residual(self, name: str, values: str, skipped: str) -> str:
        product = self._node("MatMul", [values, self._matrix(f"{name}.dense")])
        inputs = [product, skipped, *self._norm(name), self._bias(f"{name}.dense")]
        return self._node("SkipLayerNormalization", inputs, domain=_FUSED, epsilon=self._epsilon)

    def _node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _matrix(self, *names: str) -> str:
        return self._constant(np.concatenate([self._weights[f"{n}.weight"] for n in names]).T)

    def _bias(self, *names: str) -> str:
        return self._constant(np.concatenate([self._weights[f"{n}.bias"] for n in names]))

    def _norm(self, name: str) -> list[str]:
        return [self._constant(self._weights[f"{name}.LayerNorm.{p}"]) for p in ("weight", "bias")]

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self.constants)}"
        array = np.ascontiguousarray(values, np.float32)
        self.constants.append(numpy_helper.from_array(array, name))
        return name
