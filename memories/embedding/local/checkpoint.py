"""Reads a safetensors checkpoint tensor by tensor, under the names that each family of models uses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import ml_dtypes  # noqa: F401 (teaches numpy the bfloat16 that many checkpoints are saved in)
import numpy as np
from safetensors import SafetensorError, safe_open

from memories.embedding.base import SetupError

WORD_TABLE = "embeddings.word_embeddings.weight"
OLD_NAMES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}


@dataclass(frozen=True)
class Layout:
    layer: str = "encoder.layer"
    query: str = "attention.self.query"
    key: str = "attention.self.key"
    value: str = "attention.self.value"
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    expand: str = "intermediate.dense"
    contract: str = "output.dense"
    output_norm: str = "output.LayerNorm"
    first_position: int = 0
    classifier: tuple[tuple[str, str], ...] = (("pooler.dense", "tanh"), ("classifier", "identity"))


_TWO_LAYERS = (("classifier.dense", "tanh"), ("classifier.out_proj", "identity"))
_ROBERTA = Layout(first_position=2, classifier=_TWO_LAYERS)
LAYOUTS = {
    "bert": Layout(),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "camembert": _ROBERTA,
    "mpnet": replace(
        _ROBERTA,
        query="attention.attn.q",
        key="attention.attn.k",
        value="attention.attn.v",
        attention_output="attention.attn.o",
        attention_norm="attention.LayerNorm",
    ),
    "distilbert": Layout(
        layer="transformer.layer",
        query="attention.q_lin",
        key="attention.k_lin",
        value="attention.v_lin",
        attention_output="attention.out_lin",
        attention_norm="sa_layer_norm",
        expand="ffn.lin1",
        contract="ffn.lin2",
        output_norm="output_layer_norm",
        classifier=(("pre_classifier", "relu"), ("classifier", "identity")),
    ),
}


class Checkpoint:
    """Opens the file anew for each read: the pages of a mapping that stayed open would add up to its size."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with safe_open(path, framework="numpy") as file:
                stored = list(file.keys())
        except SafetensorError as error:
            raise SetupError(f"the model's {path.name} is damaged or cut short") from error
        # A model saved with a task's head puts "bert." or the like before the encoder's names.
        prefix = next((name.removesuffix(WORD_TABLE) for name in stored if name.endswith(WORD_TABLE)), "")
        self._names = {_modern(name.removeprefix(prefix)): name for name in stored}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> np.ndarray:
        with safe_open(self._path, framework="numpy") as file:
            return file.get_tensor(self._stored(name)).astype(np.float32)

    def shape(self, name: str) -> list[int]:
        with safe_open(self._path, framework="numpy") as file:
            return file.get_slice(self._stored(name)).get_shape()

    def row_blocks(self, name: str, size: int = 8192) -> Iterator[np.ndarray]:
        rows = self.shape(name)[0]
        for start in range(0, rows, size):
            with safe_open(self._path, framework="numpy") as file:
                block = file.get_slice(self._stored(name))[start : min(start + size, rows)]
            yield block.astype(np.float32)

    def _stored(self, name: str) -> str:
        if name not in self._names:
            raise SetupError(f"the model's weights lack {name}, so it is not a plain BERT-type encoder")
        return self._names[name]


def _modern(name: str) -> str:
    for old, new in OLD_NAMES.items():
        name = name.replace(old, new)
    return name
