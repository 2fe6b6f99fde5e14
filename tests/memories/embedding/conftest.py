import os

import pytest

from memories import embedding
from memories.embedding.process import process
from tests.memories.embedding.providers import StandIn

SETTINGS = ("HIPPOCAMPUS_EMBEDDER", "HIPPOCAMPUS_RERANKER")
KEYS = ("OPENAI_API_KEY", "VOYAGE_API_KEY", "COHERE_API_KEY", "CO_API_KEY", "TYPESAFE_API_KEY")


@pytest.fixture(autouse=True)
def configure(monkeypatch):
    """Sets the environment, such as `configure(embedder="none")`, in a process with no model or service."""
    for variable in list(os.environ):
        if variable.startswith(SETTINGS) or variable in KEYS:
            monkeypatch.delenv(variable)
    monkeypatch.setenv("HIPPOCAMPUS_EMBEDDER", "none")
    monkeypatch.setenv("HIPPOCAMPUS_EMBEDDER_TIMEOUT", "60")
    monkeypatch.setenv("HIPPOCAMPUS_RERANKER_TIMEOUT", "60")
    monkeypatch.setattr(process, "_service", None)
    monkeypatch.setattr(process, "_expect_service", False)

    def apply(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"HIPPOCAMPUS_{name.upper()}", str(value))
        embedding.reset()

    apply()
    yield apply
    embedding.reset()


@pytest.fixture
def load(configure):
    """Configures the models, waits for them, and gives the embedder."""

    def apply(**settings):
        configure(**settings)
        embedding.wait_until_ready(300)
        return embedding.get_embedder()

    return apply


@pytest.fixture
def provider():
    with StandIn() as stand_in:
        yield stand_in
