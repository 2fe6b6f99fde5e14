"""Builds the ONNX graph of a BERT-type encoder from its checkpoint, with int8 weights and fused operators.

The graph takes one text, unpadded. Its word vectors are looked up outside (see `encoder.WordTable`).
"""

from enum import Enum
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from memories.embedding.base import SetupError
from memories.embedding.local.checkpoint import LAYOUTS, WORD_TABLE, Checkpoint
from memories.embedding.local.manifest import GRAPH, WORDS

FUSED = "com.microsoft"
WEIGHTS = "weights.bin"
PAGE = 4096
# x86 without VNNI adds pairs of products in 16 bits, which weights of the full 8 bits would overflow.
WEIGHT_RANGE = 64
SMOOTHING = 0.75
BLOCK = 128
ACTIVATIONS = {
    "gelu": ("Gelu", FUSED),
    "gelu_new": ("FastGelu", FUSED),
    "gelu_pytorch_tanh": ("FastGelu", FUSED),
    "relu": ("Relu", ""),
}


class Precision(Enum):
    """Which dense layers round block by block. That is all but exact, and takes twice as long."""

    FAST = "none"
    MIXED = "the last of each layer, whose input has the wildest outliers"
    EXACT = "all"


def write_graph(
    checkpoint: Checkpoint, config: dict[str, Any], target: Path, precision: Precision, first_token_only: bool
) -> None:
    (target / WEIGHTS).unlink(missing_ok=True)  # A session may still have the last attempt mapped.
    with (target / WEIGHTS).open("wb") as weights:
        model = _Builder(checkpoint, config, weights, precision).build(first_token_only)
    onnx.save(model, target / GRAPH)


def _quantise_rows(matrix: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def write_words(checkpoint: Checkpoint, target: Path) -> None:
    count, width = checkpoint.shape(WORD_TABLE)
    row = np.dtype([("scale", "<f4"), ("values", "i1", (width,))])
    with (target / WORDS).open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": row.descr, "fortran_order": False, "shape": (count,)}
        )
        for block in checkpoint.row_blocks(WORD_TABLE):
            rows = np.empty(len(block), row)
            rows["values"], rows["scale"] = _quantise_rows(block, 127)
            file.write(rows.tobytes())


class _Builder:
    def __init__(
        self, checkpoint: Checkpoint, config: dict[str, Any], weights: BinaryIO, precision: Precision
    ) -> None:
        activation = config.get("hidden_act", config.get("activation", "gelu"))
        if activation not in ACTIVATIONS or config.get("position_embedding_type", "absolute") != "absolute":
            raise SetupError("the model's activation or kind of positions needs an ONNX export")
        self.checkpoint = checkpoint
        self.weights = weights
        self.precision = precision
        self.layout = LAYOUTS[config.get("model_type", "bert")]
        self.activation = ACTIVATIONS[activation]
        self.heads = config.get("num_attention_heads") or config["n_heads"]
        self.layers = config.get("num_hidden_layers") or config["n_layers"]
        self.epsilon = float(config.get("layer_norm_eps", 1e-12))
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def build(self, first_token_only: bool) -> onnx.ModelProto:
        states = self.embeddings()
        bias = self.distance_bias()
        for number in range(self.layers):
            shortcut = first_token_only and number == self.layers - 1
            states = self.layer(f"{self.layout.layer}.{number}.", states, bias, shortcut)
        width = self.checkpoint.shape(WORD_TABLE)[1]
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "tokens", width]),
            helper.make_tensor_value_info("position_ids", TensorProto.INT64, [1, "tokens"]),
            helper.make_tensor_value_info("token_type_ids", TensorProto.INT64, [1, "tokens"]),
        ]
        output = helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "states", width])
        graph = helper.make_graph(self.nodes, "encoder", inputs, [output], self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def embeddings(self) -> str:
        positions = self.checkpoint["embeddings.position_embeddings.weight"][self.layout.first_position :]
        added = self.node("Gather", self.constant(positions), "position_ids")
        if (types := "embeddings.token_type_embeddings.weight") in self.checkpoint:
            # "clip": a model with one token type has no row for the second text of a pair.
            table = self.checkpoint[types].take([0, 1], axis=0, mode="clip")
            added = self.node("Add", added, self.node("Gather", self.constant(table), "token_type_ids"))
        return self.add_and_norm("words", added, "embeddings.LayerNorm")

    def distance_bias(self) -> str | None:
        """MPNet adds to each attention score a learnt bias for the distance between the two tokens."""
        if (name := "encoder.relative_attention_bias.weight") not in self.checkpoint:
            return None
        reach = self.checkpoint.shape("embeddings.position_embeddings.weight")[0]
        # In this order a negative distance, used as an index, finds its own column.
        distances = np.concatenate([np.arange(reach), np.arange(-reach, 0)])
        far = 8 + (np.log2(np.maximum(np.abs(distances), 8) / 8) * 2).astype(np.int64)
        buckets = np.where(np.abs(distances) < 8, np.abs(distances), np.minimum(far, 15)) + 16 * (
            distances > 0
        )
        table = self.constant(self.checkpoint[name][buckets].T[None])
        pairs = self.node("Sub", "position_ids", self.node("Transpose", "position_ids"))
        return self.node("Gather", table, pairs, axis=2)

    def layer(self, prefix: str, states: str, bias: str | None, first_token_only: bool) -> str:
        layout = self.layout
        keys = self.dense(states, prefix + layout.key)
        values = self.dense(states, prefix + layout.value)
        if first_token_only:
            # Only the first token's state is read from the last layer, so the others are not computed.
            first = self.constant(np.array([0]))
            states = self.node("Gather", states, first, axis=1)
            bias = bias and self.node("Gather", bias, first, axis=2)
        queries = self.dense(states, prefix + layout.query)
        inputs = [queries, keys, values, *(["", "", bias] if bias else [])]
        attended = self.node("MultiHeadAttention", *inputs, domain=FUSED, num_heads=self.heads)
        attended = self.dense(attended, prefix + layout.attention_output)
        states = self.add_and_norm(attended, states, prefix + layout.attention_norm)
        activation, domain = self.activation
        expanded = self.smoothed_dense(states, prefix + layout.expand, prefix + layout.attention_norm)
        expanded = self.node(activation, expanded, domain=domain)
        contracted = self.dense(expanded, prefix + layout.contract)
        return self.add_and_norm(contracted, states, prefix + layout.output_norm)

    def smoothed_dense(self, states: str, name: str, norm: str) -> str:
        """The norm before it makes a few channels so large that they would use up the input's 8 bits.

        They shrink here and their weights grow to match, which removes two thirds of the rounding error.
        """
        gain = np.abs(self.checkpoint[f"{norm}.weight"])
        excess = np.maximum(gain / np.median(gain), 1) ** SMOOTHING
        return self.dense(self.node("Mul", states, self.constant(1 / excess)), name, excess)

    def dense(self, states: str, name: str, factors: np.ndarray | int = 1) -> str:
        weight = self.checkpoint[f"{name}.weight"] * factors
        bias = self.constant(self.checkpoint[f"{name}.bias"])
        is_last = name.split(".", 3)[-1] == self.layout.contract
        if self.precision is Precision.EXACT or (self.precision is Precision.MIXED and is_last):
            return self.blockwise_dense(states, weight, bias)
        values, scales = _quantise_rows(weight, WEIGHT_RANGE)
        inputs = [states, self.constant(values.T), self.constant(scales), "", bias]
        return self.node("DynamicQuantizeMatMul", *inputs, domain=FUSED)

    def blockwise_dense(self, states: str, weight: np.ndarray, bias: str) -> str:
        rows, columns = weight.shape
        blocks = np.pad(weight, [(0, 0), (0, -columns % BLOCK)]).reshape(-1, BLOCK)
        values, scales = _quantise_rows(blocks, 127)
        unsigned = (values.astype(np.int16) + 128).astype(np.uint8).reshape(rows, -1, BLOCK)
        inputs = [states, self.constant(unsigned), self.constant(scales.reshape(rows, -1)), "", "", bias]
        shape = {"N": rows, "K": columns, "block_size": BLOCK}
        return self.node("MatMulNBits", *inputs, domain=FUSED, bits=8, accuracy_level=4, **shape)

    def add_and_norm(self, states: str, skipped: str, name: str) -> str:
        gain, bias = (self.constant(self.checkpoint[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.node(
            "LayerNormalization", self.node("Add", states, skipped), gain, bias, epsilon=self.epsilon
        )

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, array: np.ndarray) -> str:
        """A large constant goes straight to the weights file, on a page boundary so that it can be mapped."""
        tensor = numpy_helper.from_array(array, f"constant_{len(self.constants)}")
        if array.nbytes > 4 * PAGE:
            self.weights.write(bytes(-self.weights.tell() % PAGE))
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS, self.weights.tell(), array.nbytes)
            self.weights.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        kept = TensorProto()  # A cleared message holds on to its memory; a copy of it does not.
        kept.CopyFrom(tensor)
        self.constants.append(kept)
        return kept.name
