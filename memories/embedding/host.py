"""Holds the configured models in this process, and loads them in the background."""

import logging
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from memories.embedding import config
from memories.embedding.base import Embedder, EmbeddingError, Reranker, SetupError
from memories.embedding.local.launch import prepared_folder
from memories.embedding.report import Report, status_of

logger = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 5.0
LONGEST_RETRY_SECONDS = 900.0

Model = TypeVar("Model", Embedder, Reranker)


class Slot(Generic[Model]):
    """One model: absent, on its way, or ready."""

    def __init__(
        self, name: str | None, load: Callable[[str, threading.Event], Model], stop: threading.Event
    ) -> None:
        self.model: Model | None = None
        self.error: str | None = None
        self._name = name
        self._load: Callable[[str, threading.Event], Model] = load
        self._stop = stop
        self._loader = threading.Thread(target=self._keep_trying, args=[name], name="loader", daemon=True)
        if name:
            self._loader.start()

    def report(self) -> Report:
        if model := self.model:
            return Report("off" if model.is_resting() else "ready", model.model, model.trouble())
        return Report.before_loading(self._name, self.error)

    def join(self) -> None:
        if self._loader.is_alive():
            self._loader.join(timeout=3)

    def _keep_trying(self, name: str) -> None:
        delay = FIRST_RETRY_SECONDS
        while not self._stop.is_set():
            try:
                self.model = self._load(name, self._stop)
            except EmbeddingError as error:
                if self._stop.is_set():
                    return
                self.error = str(error)
                if isinstance(error, SetupError):
                    logger.error("Search runs without the model %s: %s", name, error)
                    return
                logger.warning("Search runs without the model %s: %s. Next try in %g s", name, error, delay)
            except Exception as error:  # onnxruntime and the tokenizers raise anything on a damaged file.
                logger.exception("Search runs without the model %s", name)
                self.error = f"the model cannot be loaded ({type(error).__name__})"
                return
            else:
                self.error = None
                return
            self._stop.wait(delay)
            delay = min(delay * 2, LONGEST_RETRY_SECONDS)


class Host:
    def __init__(self) -> None:
        self._stop = threading.Event()
        self._embedder = Slot(config.embedder_name(), _load_embedder, self._stop)
        self._reranker = Slot(config.reranker_name(), _load_reranker, self._stop)

    def embedder(self) -> Embedder | None:
        return self._embedder.model

    def reranker(self) -> Reranker | None:
        return self._reranker.model

    def status(self) -> dict[str, Any]:
        return status_of(self._embedder.report(), self._reranker.report())

    def close(self) -> None:
        """Waits for the loaders: a process that exits with a thread inside onnxruntime aborts."""
        self._stop.set()
        self._embedder.join()
        self._reranker.join()


def _load_embedder(name: str, stop: threading.Event) -> Embedder:
    if hosted := config.provider_of(name, config.EMBEDDING_PROVIDERS):
        from memories.embedding.hosted.embedders import HostedEmbedder

        return HostedEmbedder(*hosted)
    folder = prepared_folder(name, stop)
    from memories.embedding.local.models import LocalEmbedder

    return LocalEmbedder(name, folder)


def _load_reranker(name: str, stop: threading.Event) -> Reranker:
    if hosted := config.provider_of(name, config.RERANKING_PROVIDERS):
        from memories.embedding.hosted.jev import Jev

        return Jev(hosted[1])
    folder = prepared_folder(name, stop)
    from memories.embedding.local.models import LocalReranker

    return LocalReranker(name, folder)
