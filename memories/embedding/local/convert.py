"""Turns a published model into a prepared folder, following the model's own configuration."""

import hashlib
import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from memories.embedding.base import SetupError
from memories.embedding.local import graph
from memories.embedding.local.checkpoint import LAYOUTS, Checkpoint, Layout
from memories.embedding.local.manifest import GRAPH, HEAD, PIECES, TOKENIZER, Manifest
from memories.embedding.local.source import SAFETENSORS, read_json, weights_in

# Attention's time and memory grow with the square of this; a longer text is read in windows.
LONGEST_WINDOW = 512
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
    is_cross_encoder = any("SequenceClassification" in kind for kind in config.get("architectures") or [])
    pooling = "cls" if is_cross_encoder else _pooling(source)
    head = _dense_modules(source)
    if weights.name == SAFETENSORS:
        checkpoint = Checkpoint(weights)
        graph.convert(checkpoint, config, target, first_token_only=pooling == "cls")
        if is_cross_encoder:
            head = [(checkpoint, layer, activation) for layer, activation in layout.classifier]
    else:
        _copy_export(weights, target)
    _write_head(head, target)
    _write_tokenizer(source, target)
    prefixes = _prefixes(name, source)
    sentence_config = read_json(source / "sentence_bert_config.json")
    positions = config.get("max_position_embeddings", LONGEST_WINDOW) - layout.first_position
    Manifest(
        digest=_digest(weights, pooling, *prefixes),
        is_cross_encoder=is_cross_encoder,
        window=min(sentence_config.get("max_seq_length") or positions, positions, LONGEST_WINDOW),
        pooling=pooling,
        lower_case=bool(sentence_config.get("do_lower_case")),
        query_prefix=prefixes[0],
        document_prefix=prefixes[1],
        head=[activation for _, _, activation in head],
    ).write(target)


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


def _write_tokenizer(source: Path, target: Path) -> None:
    definition = read_json(source / TOKENIZER)
    # For XLM-R's vocabulary, sentencepiece takes a sixth of the memory that `tokenizers` does.
    if (source / PIECES).exists() and (not definition or _has_xlm_roberta_ids(definition)):
        shutil.copyfile(source / PIECES, target / PIECES)
    else:
        (target / TOKENIZER).write_text(json.dumps(definition or _word_pieces(source)))


def _has_xlm_roberta_ids(definition: dict[str, Any]) -> bool:
    vocabulary = definition["model"]["vocab"]
    first = [entry[0] for entry in vocabulary[:4]] if isinstance(vocabulary, list) else []
    return first == ["<s>", "<pad>", "</s>", "<unk>"]


def _word_pieces(source: Path) -> dict[str, Any]:
    """The tokenizer.json of an older BERT model, which has only its list of words."""
    lines = (source / "vocab.txt").read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    vocabulary = {word: number for number, word in enumerate(lines)}
    config = read_json(source / "tokenizer_config.json")
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
            "strip_accents": config.get("strip_accents"),
            "lowercase": config.get("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "BertProcessing",
            "cls": ["[CLS]", vocabulary["[CLS]"]],
            "sep": ["[SEP]", vocabulary["[SEP]"]],
        },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    }


def _digest(weights: Path, *settings: str) -> str:
    digest = hashlib.sha256(json.dumps(settings).encode())
    for path in sorted(weights.parent.glob(f"{weights.name}*")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:8]
