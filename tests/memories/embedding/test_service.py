import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memories import embedding
from memories.embedding import EmbeddingError, wire
from memories.embedding.config import DEFAULT_MODEL
from tests.memories.embedding.providers import HANG, vector_of, wait_for

SERVICE = """
import pathlib, signal, sys, threading
from memories.embedding import service
stop = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: stop.set())
service.run(pathlib.Path(sys.argv[1]), stop)
"""
FORKING_CLIENT = """
import os, pathlib, sys
from memories import embedding
embedding.use_service(pathlib.Path(sys.argv[1]), expect=True)
embedder = embedding.get_embedder()
expected = {text: embedder.embed_query(text).tolist() for text in ("parent", "child")}
child = os.fork()
text = "parent" if child else "child"
assert all(embedder.embed_query(text).tolist() == expected[text] for _ in range(20))
assert not {"onnxruntime", "sentencepiece", "tokenizers", "huggingface_hub", "httpx"} & set(sys.modules)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]) if child else 0)
"""


@pytest.fixture
def socket_path(tmp_path):
    folder = tmp_path / ("a deep földer " * 10)
    folder.mkdir()
    return folder / "model.sock"


@pytest.fixture
def start(configure, provider, socket_path):
    started = []

    def run(embedder="openai:small", **settings):
        configure(embedder=embedder, embedder_url=provider.url, **settings)
        embedding.use_service(socket_path, expect=True)
        started.append(subprocess.Popen([sys.executable, "-c", SERVICE, socket_path]))
        assert embedding.wait_until_ready(300)
        return started[-1]

    yield run
    for service in started:
        service.kill()
        service.wait()


def test_the_service_gives_the_vectors_that_the_model_gives_directly(start, load, socket_path):
    texts = ["Restart the database", "", "half a pair \ud83d"]
    service = start(DEFAULT_MODEL)
    remote = embedding.get_embedder()
    query, documents = remote.begin_query(texts[0])(), remote.embed_documents(texts)
    assert socket_path.stat().st_mode & 0o777 == 0o600
    subprocess.run([sys.executable, "-c", FORKING_CLIENT, socket_path], check=True)

    service.terminate()

    assert service.wait(30) == 0
    assert not socket_path.exists()
    embedding.use_service(socket_path)
    direct = load()
    assert (direct.key, direct.dimensions) == (remote.key, remote.dimensions)
    assert np.array_equal(query, direct.embed_query(texts[0]))
    assert np.array_equal(documents, direct.embed_documents(texts))


def test_an_expected_service_counts_as_loading(configure, provider, socket_path):
    configure(embedder="openai:small", embedder_url=provider.url)
    embedding.use_service(socket_path, expect=True)

    assert not embedding.wait_until_ready(0.2)
    assert embedding.status() == {"vectors": "loading", "model": "openai:small"}
    assert provider.requests == []


def test_without_a_model_no_service_is_awaited(socket_path):
    embedding.use_service(socket_path, expect=True)

    assert embedding.status() == {"vectors": "off", "model": None}
    assert embedding.get_embedder() is None


def test_threads_each_get_their_own_answer(start, provider, socket_path):
    start(reranker="jev", reranker_url=provider.url)
    embedding.use_service(socket_path)
    texts = ["a" * number + "b" for number in range(200)]
    embedder = embedding.get_embedder()

    with ThreadPoolExecutor(4) as threads:
        assert np.allclose(list(threads.map(embedder.embed_query, texts[:20])), [*map(vector_of, texts[:20])])
    assert np.allclose(embedder.embed_documents(texts), [*map(vector_of, texts)])
    assert embedder.embed_documents([]).shape == (0, 8)
    assert embedding.get_reranker().scores("deploy", ["cats", "deploy"]) == [0.1, 0.9]
    assert sum(request.body.get("input") == ["size"] for request in provider.requests) == 1


def test_a_query_does_not_wait_for_documents(start, provider):
    service = start()
    embedder = embedding.get_embedder()
    provider.fault = lambda body: HANG if body["input"] == ["document"] else None
    with ThreadPoolExecutor() as threads:
        documents = threads.submit(embedder.embed_documents, ["document"])
        wait_for(lambda: len(provider.requests) == 2)

        assert np.allclose(embedder.embed_query("cab"), vector_of("cab"))

        assert not documents.done()
        service.kill()
        assert isinstance(documents.exception(), EmbeddingError)


def test_after_a_restart_with_another_model_the_old_embedder_gives_nothing(start):
    service = start()
    old = embedding.get_embedder()
    service.kill()
    service.wait()
    pending = old.begin_query("cab")
    with pytest.raises(EmbeddingError, match="not running"):
        pending()
    assert embedding.status()["vectors"] == "loading"

    start("openai:large")

    with pytest.raises(EmbeddingError, match="that model"):
        old.embed_documents(["cab"])
    assert embedding.get_embedder().key == "openai:large:8"


def test_the_first_query_after_a_restart_is_answered(start, socket_path, monkeypatch):
    monkeypatch.setattr(wire, "IDLE_SECONDS", 600)  # So that the old connection is tried first.
    service = start()
    embedder = embedding.get_embedder()
    embedder.embed_query("cab")
    service.terminate()
    service.wait()

    start()

    assert np.allclose(embedder.embed_query("cab"), vector_of("cab"))


def test_a_frozen_service_fails_one_query_and_is_then_passed_over(start):
    service = start(embedder_timeout=0.1)
    embedder = embedding.get_embedder()
    os.kill(service.pid, signal.SIGSTOP)
    os.waitpid(service.pid, os.WUNTRACED)

    with pytest.raises(EmbeddingError, match="does not answer"):
        embedder.embed_query("cab")

    assert embedding.get_embedder() is None
    assert embedding.status()["vectors"] == "loading"
    os.kill(service.pid, signal.SIGCONT)
    wait_for(embedding.get_embedder)


def test_a_removed_socket_comes_back(start, socket_path):
    start()

    socket_path.unlink()

    wait_for(lambda: embedding.status()["vectors"] == "ready")
