"""Turns a published model into a prepared folder, following the model's own configuration."""

import hashlib
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from memories.embedding.base import SetupError
from memories.embedding.local import graph
from memories.embedding.local.checkpoint import LAYOUTS, Checkpoint, Layout
from memories.embedding.local.encoder import Encoder
from memories.embedding.local.graph import Precision
from memories.embedding.local.manifest import GRAPH, HEAD, Manifest
from memories.embedding.local.source import SAFETENSORS, read_json, weights_in
from memories.embedding.local.tokenizer import Tokenizer
from memories.embedding.local.vocabulary import write_tokenizer
from memories.embedding.vectors import average

# Attention's time and memory grow with the square of this; a longer text is read in windows.
LONGEST_WINDOW = 512
LEAST_COSINE = 0.994  # On the samples, which leaves other texts room to reach 0.99.
SAMPLES = (
    "how do I roll back a release?",
    "The worker logs `connection refused` when the queue on port 6379 restarts; wait, then retry the job.",
)
POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_lasttoken": "lasttoken",
}

DenseLayer = tuple[Checkpoint, str, str]  # Where its weights are, their name, and its activation.


def convert(name: str, source: Path, target: Path) -> None:
    weights = weights_in(source)
    config = read_json(source / "config.json")
    layout = LAYOUTS.get(config.get("model_type", "bert"), Layout())
    manifest = _describe(name, source, weights, layout)
    write_tokenizer(source, target)
    head = _dense_modules(source)
    if weights.name == SAFETENSORS:
        checkpoint = Checkpoint(weights)
        _write_fastest_faithful_graph(checkpoint, config, manifest, target)
        if manifest.is_cross_encoder:
            head = [(checkpoint, layer, activation) for layer, activation in layout.classifier]
    else:
        _copy_export(weights, target)
    _write_head(head, target)
    replace(manifest, head=[activation for _, _, activation in head]).write(target)


def _write_fastest_faithful_graph(
    checkpoint: Checkpoint, config: dict[str, Any], manifest: Manifest, target: Path
) -> None:
    """The fastest rounding spoils the vectors of some models, such as MPNet, so each precision is tried."""
    graph.write_words(checkpoint, target)
    samples = _sample_tokens(Tokenizer(target, manifest.lower_case), manifest.window)

    def vectors_at(precision: Precision) -> np.ndarray:
        graph.write_graph(checkpoint, config, target, precision, first_token_only=manifest.pooling == "cls")
        encoder = Encoder(target, manifest)
        return np.array([average([encoder(tokens)]) for tokens in samples])

    exact = vectors_at(Precision.EXACT)
    for precision in Precision:
        if (vectors_at(precision) * exact).sum(axis=1).min() >= LEAST_COSINE:
            return


def _sample_tokens(tokenizer: Tokenizer, window: int) -> list[list[int]]:
    return [tokenizer.start + tokenizer.ids(text)[: window - 2] + tokenizer.end for text in SAMPLES]


def _describe(name: str, source: Path, weights: Path, layout: Layout) -> Manifest:
    config = read_json(source / "config.json")
    sentence_config = read_json(source / "sentence_bert_config.json")
    is_cross_encoder = any("SequenceClassification" in kind for kind in config.get("architectures") or [])
    pooling = "cls" if is_cross_encoder else _pooling(source)
    query_prefix, document_prefix = _prefixes(name, source)
    positions = config.get("max_position_embeddings", LONGEST_WINDOW) - layout.first_position
    return Manifest(
        digest=_digest(weights, pooling, query_prefix, document_prefix),
        is_cross_encoder=is_cross_encoder,
        window=min(sentence_config.get("max_seq_length") or positions, positions, LONGEST_WINDOW),
        pooling=pooling,
        lower_case=bool(sentence_config.get("do_lower_case")),
        query_prefix=query_prefix,
        document_prefix=document_prefix,
        head=[],
    )


def _modules(source: Path, kind: str) -> list[Path]:
    modules = read_json(source / "modules.json")
    return [source / module["path"] for module in modules if module["type"].endswith(f".{kind}")]


def _pooling(source: Path) -> str:
    folder = next(iter(_modules(source, "Pooling")), source / "1_Pooling")
    config = read_json(folder / "config.json")
    chosen = [pooling for flag, pooling in POOLINGS.items() if config.get(flag)]
    chosen = chosen or [config.get("pooling_mode", "mean")]
    if (
        len(chosen) > 1
        or chosen[0] not in POOLINGS.values()
        or config.get("pooling_mode_weightedmean_tokens")
    ):
        raise SetupError("the model's pooling must be one of: first token, last token, mean, max")
    return chosen[0]


def _prefixes(name: str, source: Path) -> tuple[str, str]:
    prompts = read_json(source / "config_sentence_transformers.json").get("prompts") or {}
    query = prompts.get("query") or ""
    document = prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or ""
    if query or document:
        return query, document
    # The E5 models were trained with these prefixes, and say so only in their model cards.
    card = (source / "README.md").read_bytes() if (source / "README.md").exists() else b""
    if re.search(r"\be5-(small|base|large)", name.lower()) or (
        b'"query: "' in card and b'"passage: "' in card
    ):
        return "query: ", "passage: "
    return "", ""


def _dense_modules(source: Path) -> list[DenseLayer]:
    layers = []
    for folder in _modules(source, "Dense"):
        activation = read_json(folder / "config.json").get("activation_function", "Tanh")
        activation = activation.rpartition(".")[2].lower()
        if activation not in {"tanh", "relu", "identity"} or not (folder / SAFETENSORS).exists():
            raise SetupError(
                f"the model's {folder.name} needs safetensors weights, and Tanh, ReLU or Identity"
            )
        layers.append((Checkpoint(folder / SAFETENSORS), "linear", activation))
    return layers


def _write_head(head: list[DenseLayer], target: Path) -> None:
    arrays: dict[str, Any] = {}
    for number, (checkpoint, name, _) in enumerate(head):
        weight = arrays[f"weight{number}"] = checkpoint[f"{name}.weight"]
        has_bias = f"{name}.bias" in checkpoint
        arrays[f"bias{number}"] = (
            checkpoint[f"{name}.bias"] if has_bias else np.zeros(len(weight), np.float32)
        )
    np.savez(target / HEAD, **arrays)


def _copy_export(export: Path, target: Path) -> None:
    # Copied, because onnxruntime refuses external data behind the links that the Hub's cache is made of.
    shutil.copyfile(export, target / GRAPH)
    for data in export.parent.glob(f"{export.name}?*"):
        shutil.copyfile(data, target / data.name)


def _digest(weights: Path, *settings: str) -> str:
    digest = hashlib.sha256(json.dumps(settings).encode())
    for path in sorted(weights.parent.glob(f"{weights.name}*")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:8]
