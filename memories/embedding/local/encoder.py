"""Runs a prepared model on one sequence of tokens."""

import os
import weakref
from collections.abc import Callable
from pathlib import Path

import numpy as np

from memories.embedding.base import EmbeddingError
from memories.embedding.local.manifest import GRAPH, HEAD, WORDS, Manifest

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

Step = Callable[[np.ndarray], np.ndarray]
POOLINGS: dict[str, Step] = {
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "mean": lambda states: states.mean(axis=0),
    "max": lambda states: states.max(axis=0),
}
ACTIVATIONS: dict[str, Step] = {
    "identity": lambda vector: vector,
    "tanh": np.tanh,
    "relu": lambda vector: np.maximum(vector, 0),
}


class WordTable:
    """The vector of each token: nine tenths of a multilingual model, of which a text needs a few rows."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb")
        weakref.finalize(self, self._file.close)
        np.lib.format.read_magic(self._file)
        _, _, self._row = np.lib.format.read_array_header_1_0(self._file)
        self._start = self._file.tell()

    def __getitem__(self, ids: list[int]) -> np.ndarray:
        # Not mapped: the kernel maps many pages around each one that is read, which add up to the whole table.
        file, size = self._file.fileno(), self._row.itemsize
        rows = np.frombuffer(b"".join(os.pread(file, size, self._start + at * size) for at in ids), self._row)
        return rows["values"] * rows["scale"][:, None]


class Encoder:
    """Safe to call from several threads, each of which then uses one core.

    Texts run one at a time. On one core a token costs the same in a text of 16 as in a full batch, and in
    a batch the rounding to int8 would make a text's vector depend on its neighbours.
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Both would keep the memory of the longest text for good.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.log_severity_level = 3
        # The fused Add and LayerNormalization takes four times as long on a CPU as the two apart.
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._words = WordTable(folder / WORDS) if (folder / WORDS).exists() else None
        self._pool = POOLINGS[manifest.pooling]
        self._head = _read_head(folder, manifest.head) if manifest.head else []

    def __call__(self, first: list[int], second: list[int] | None = None) -> np.ndarray:
        """The pooled output for one text, or for the two texts of a pair."""
        try:
            vector = self._states(first + (second or []), len(first))
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise EmbeddingError(f"the model failed to run ({type(error).__name__})") from error
        if vector.ndim == 2:  # Some exports pool by themselves.
            vector = self._pool(vector)
        for weight, bias, activation in self._head:
            vector = activation(np.einsum("oi,i->o", weight, vector) + bias)  # `@` would wake BLAS's threads.
        return vector

    def _states(self, ids: list[int], first_length: int) -> np.ndarray:
        positions = np.arange(len(ids), dtype=np.int64)
        feed = {"position_ids": positions, "token_type_ids": (positions >= first_length).astype(np.int64)}
        if self._words:
            feed["words"] = self._words[ids]
        else:
            feed |= {"input_ids": np.array(ids, np.int64), "attention_mask": np.ones_like(positions)}
        (states,) = self._session.run([self._output], {name: feed[name][None] for name in self._inputs})
        return states[0].astype(np.float32, copy=False)


def _read_head(folder: Path, activations: list[str]) -> list[tuple[np.ndarray, np.ndarray, Step]]:
    with np.load(folder / HEAD) as head:
        return [
            (head[f"weight{number}"], head[f"bias{number}"], ACTIVATIONS[activation])
            for number, activation in enumerate(activations)
        ]
