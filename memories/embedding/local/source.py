"""A model's files as its publisher wrote them, in a folder or on the Hugging Face Hub."""

import io
import json
import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import tqdm

from memories.embedding.base import EmbeddingError, SetupError
from memories.embedding.local.checkpoint import LAYOUTS
from memories.embedding.local.manifest import PIECES, TOKENIZER

SAFETENSORS = "model.safetensors"
EXPORTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZERS = (TOKENIZER, PIECES, "vocab.txt")
SMALL_FILES = re.compile(
    r"(modules|sentence_bert_config|config_sentence_transformers|tokenizer|tokenizer_config)\.json"
    r"|sentencepiece\.bpe\.model|vocab\.txt|\d+_\w+/(config\.json|model\.safetensors)"
)


def read_json(path: Path) -> Any:
    """The file's value; an absent file reads as empty, because most are optional."""
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise SetupError(f"the model's {path.name} is not valid JSON") from error


def weights_among(files: Collection[str], config: dict[str, Any]) -> str:
    """Safetensors come first, because our own conversion is smaller and faster than an export."""
    model_type = config.get("model_type", "bert")
    if SAFETENSORS in files and model_type in LAYOUTS:
        return SAFETENSORS
    if export := next((name for name in EXPORTS if name in files), None):
        return export
    if SAFETENSORS in files:
        raise SetupError(
            f"a model of type {model_type} needs an ONNX export; these do not: {', '.join(LAYOUTS)}"
        )
    raise SetupError("the model has neither model.safetensors nor model.onnx")


def weights_in(folder: Path) -> Path:
    if not (folder / "config.json").exists():
        raise SetupError("the model has no config.json")
    if not any((folder / name).exists() for name in TOKENIZERS):
        raise SetupError(f"the model has no tokenizer: none of {', '.join(TOKENIZERS)}")
    present = [name for name in (SAFETENSORS, *EXPORTS) if (folder / name).exists()]
    return folder / weights_among(present, read_json(folder / "config.json"))


def download(name: str) -> Path:
    """The model's folder in the Hugging Face cache, fetched if it is not there."""
    cached = None
    try:
        cached = _cached(name)
        # Other tools cache a model without the file that names its pooling; only the Hub knows if it has one.
        return cached if cached and (cached / "modules.json").exists() else _fetch(name)
    except HFValidationError as error:
        raise SetupError("this is not a folder, a provider or a model name such as owner/model") from error
    except SetupError:
        raise
    except Exception as error:  # The Hub's client raises from several HTTP libraries.
        if cached:
            return cached
        raise EmbeddingError(f"the download failed: {_cause(error)}") from error


def _cached(name: str) -> Path | None:
    config = hub.try_to_load_from_cache(name, "config.json")
    try:
        return Path(config).parent if isinstance(config, str) and weights_in(Path(config).parent) else None
    except SetupError:
        return None


def _fetch(name: str) -> Path:
    files = [file.rfilename for file in hub.model_info(name, timeout=30).siblings or []]
    if "config.json" not in files:
        raise SetupError("the model has no config.json")
    folder = Path(hub.hf_hub_download(name, "config.json", tqdm_class=_ProgressLines)).parent
    weights = weights_among(files, read_json(folder / "config.json"))
    external_data = [file for file in files if file.startswith((f"{weights}_data", f"{weights}.data"))]
    # The weights come last, so a cache that holds them is complete.
    for file in (*filter(SMALL_FILES.fullmatch, files), *external_data, weights):
        hub.hf_hub_download(name, file, revision=folder.name, tqdm_class=_ProgressLines)
    return folder


class _ProgressLines(tqdm):
    """Whole lines, because they share a terminal or a log with the server's own output."""

    def __init__(self, **options: Any) -> None:
        self._shown = ""
        super().__init__(
            **options | {"disable": False, "mininterval": 2, "leave": True, "file": io.StringIO()}
        )

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        total = self.total or 0
        line = f"  downloaded {self.n / 1e6:.0f} of {total / 1e6:.0f} MB"
        if total > 20e6 and line != self._shown:
            print(line, file=sys.stderr)
        self._shown = line


def _cause(error: BaseException) -> str:
    if isinstance(error, RepositoryNotFoundError):
        return "the Hub has no such model, or it needs HF_TOKEN"
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"the Hub answered {status}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"the Hub cannot be reached ({type(error).__name__})"
