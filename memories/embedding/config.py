"""The environment variables that choose and tune the models."""

import math
import os
from collections.abc import Collection
from pathlib import Path

from memories.embedding.base import SetupError

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
EMBEDDING_PROVIDERS = ("openai", "voyage", "cohere")
RERANKING_PROVIDERS = ("jev",)
# A hook gives up after two seconds, and BM25's answer must still reach it by then.
QUERY_SECONDS = 1.5


def embedder_name() -> str | None:
    return _choice("HIPPOCAMPUS_EMBEDDER", DEFAULT_MODEL)


def reranker_name() -> str | None:
    return _choice("HIPPOCAMPUS_RERANKER", "none")


def query_seconds() -> float:
    return _seconds("HIPPOCAMPUS_EMBEDDER_TIMEOUT")


def rerank_seconds() -> float:
    return _seconds("HIPPOCAMPUS_RERANKER_TIMEOUT")


def setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def provider_of(name: str, providers: Collection[str]) -> tuple[str, str] | None:
    """The provider and model in `provider:model`; the model is empty after a bare provider."""
    provider, _, model = name.partition(":")
    return (provider.lower(), model.strip()) if provider.lower() in providers else None


def is_folder(name: str) -> bool:
    return name.startswith((".", "~", "/")) or os.path.isdir(name)  # noqa: PTH112 (never raises)


def public_name(name: str) -> str:
    """A model's name as anyone may see it: a folder shows its last part, and a misplaced URL nothing."""
    if "://" in name:
        return "(a URL)"
    return Path(name).name if is_folder(name) or name.count("/") > 1 else name


def _choice(variable: str, default: str) -> str | None:
    name = setting(variable) or default
    return None if name.lower() in {"none", "off"} else name


def _seconds(variable: str) -> float:
    try:
        seconds = float(setting(variable) or QUERY_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 600:
        raise SetupError(f"{variable} must be a number of seconds, above 0 and at most 600")
    return seconds
