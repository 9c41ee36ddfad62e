"""Turn a BERT or RoBERTa checkpoint into an int8 ONNX graph, without PyTorch.

The graph takes one unpadded sequence. It gives a ranker's score, or a reader's two scores for each token.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from hermes_answers.models.catalogue import GRAPH, WEIGHTS

_FUSED = "com.microsoft"  # ONNX Runtime's own operators.
_OPSETS = {"": 17, _FUSED: 1}
_IR_VERSION = 8  # That of opset 17. The onnx package's default may be newer than the runtime reads.
_LARGEST_WEIGHT = 63  # With all eight bits, sums overflow on processors that lack VNNI.
_LARGEST_EMBEDDING = 127


def convert(config: Path, checkpoint: Path, folder: Path) -> None:
    """Write the graph and its weights, which the runtime maps into memory, to ``folder``."""
    with safe_open(checkpoint, "np") as tensors:
        model = _Graph(json.loads(config.read_bytes()), tensors.get_tensor).build()
    onnx.save(model, folder / GRAPH, save_as_external_data=True, location=WEIGHTS)


class _Graph:
    def __init__(self, config: Mapping[str, Any], tensor: Callable[[str], NDArray[np.float32]]) -> None:
        self._config, self._tensor = config, tensor
        self._is_bert = config["model_type"] == "bert"
        self._body = "bert" if self._is_bert else "roberta"
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> onnx.ModelProto:
        reads, layers = (
            self._config["architectures"][0].endswith("QuestionAnswering"),
            self._config["num_hidden_layers"],
        )
        hidden = self._embeddings(f"{self._body}.embeddings")
        for number in range(layers):
            # A ranker's score comes from the first token, so its last layer need not work out the others.
            wanted = hidden if reads or number < layers - 1 else self._op("Gather", hidden, np.array([0]), axis=1)
            hidden = self._layer(hidden, wanted, f"{self._body}.encoder.layer.{number}")
        if reads:
            scores = self._exact_dense(hidden, "qa_outputs")
        else:
            pooler, head = (
                ("bert.pooler.dense", "classifier") if self._is_bert else ("classifier.dense", "classifier.out_proj")
            )
            scores = self._exact_dense(self._op("Tanh", self._exact_dense(hidden, pooler)), head)
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "types")]
        output = helper.make_tensor_value_info(scores, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, self._body, inputs, [output], self._constants)
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)

    def _embeddings(self, name: str) -> str:
        table, scales = _quantised(self._tensor(f"{name}.word_embeddings.weight"), _LARGEST_EMBEDDING)
        rows = self._op("Cast", self._op("Gather", table, "ids"), to=TensorProto.FLOAT)
        words = self._op("Mul", rows, self._op("Gather", scales[:, None], "ids"))
        first = 0 if self._is_bert else self._config["pad_token_id"] + 1
        positions = self._tensor(f"{name}.position_embeddings.weight")[first:]
        places = self._op("Slice", positions, np.array([0]), self._op("Shape", "ids", start=1))
        sides = self._op("Gather", self._tensor(f"{name}.token_type_embeddings.weight"), "types")
        return self._normalised(self._op("Add", words, places), sides, name)

    def _layer(self, hidden: str, wanted: str, name: str) -> str:
        parts = {"query": wanted, "key": hidden, "value": hidden}
        projected = [self._dense(source, f"{name}.attention.self.{part}") for part, source in parts.items()]
        attended = self._op("MultiHeadAttention", *projected, num_heads=self._config["num_attention_heads"], fused=True)
        mixed = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._normalised(mixed, wanted, f"{name}.attention.output")
        inner = self._op("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), fused=True)
        return self._normalised(self._dense(inner, f"{name}.output.dense"), hidden, f"{name}.output")

    def _dense(self, source: str, name: str) -> str:
        weights, scales = _quantised(self._tensor(f"{name}.weight"), _LARGEST_WEIGHT)
        bias = self._tensor(f"{name}.bias")
        return self._op("DynamicQuantizeMatMul", source, weights.T, scales, "", bias, fused=True)

    def _exact_dense(self, source: str, name: str) -> str:
        return self._op(
            "Add", self._op("MatMul", source, self._tensor(f"{name}.weight").T), self._tensor(f"{name}.bias")
        )

    def _normalised(self, one: str, other: str, name: str) -> str:
        scale, bias = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self._op("Add", one, other)
        return self._op("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _op(self, kind: str, *inputs: str | NDArray[Any], fused: bool = False, **attributes: Any) -> str:
        """Add a node, and return the name of its output. An array becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=_FUSED if fused else "", **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return self._constants[-1].name


def _quantised(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and the scale of each row."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / np.float32(largest)
    scaled = rows / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales
