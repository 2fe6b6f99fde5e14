"""The state of the models, as `/health` shows it."""

from typing import Any, NamedTuple

from memories.embedding import config


class Report(NamedTuple):
    state: str
    model: str | None
    error: str | None

    @classmethod
    def before_loading(cls, name: str | None, error: str | None = None) -> "Report":
        return cls("loading" if name and not error else "off", name and config.public_name(name), error)


def status_of(embedder: Report, reranker: Report) -> dict[str, Any]:
    status = {"vectors": embedder.state, "model": embedder.model}
    if embedder.error:
        status["error"] = embedder.error
    if reranker.model:
        status |= {"reranker": reranker.state, "reranker_model": reranker.model}
    if reranker.error:
        status["reranker_error"] = reranker.error
    return status
