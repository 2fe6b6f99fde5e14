"""The description of a prepared model: all that running it needs to know."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

# Part of each prepared folder's name. Raise it when the folder's contents change.
FORMAT = 1

MANIFEST = "manifest.json"
GRAPH = "model.onnx"
WORDS = "words.npy"
HEAD = "head.npz"
PIECES = "sentencepiece.bpe.model"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class Manifest:
    digest: str  # Of the weights and of the settings that shape a vector.
    is_cross_encoder: bool
    window: int
    pooling: str
    lower_case: bool
    query_prefix: str
    document_prefix: str
    head: list[str]  # The activation of each dense layer that follows pooling.

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=2))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**json.loads((folder / MANIFEST).read_bytes()))
