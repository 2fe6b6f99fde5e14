"""Gives a prepared folder its tokenizer file, from whichever kind the model was published with."""

import json
import shutil
from pathlib import Path
from typing import Any

from memories.embedding.local.manifest import PIECES, TOKENIZER
from memories.embedding.local.source import read_json


def write_tokenizer(source: Path, target: Path) -> None:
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
