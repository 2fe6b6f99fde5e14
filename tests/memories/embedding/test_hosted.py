import json
import time

import numpy as np
import pytest

from memories import embedding
from memories.embedding import EmbeddingError, breaker, host
from tests.memories.embedding.providers import HANG, TRICKLE, vector_of, wait_for


@pytest.fixture
def embedder(load, provider):
    loaded = load(embedder="openai:small", embedder_url=provider.url)
    provider.requests.clear()
    return loaded


@pytest.fixture
def jev(load, provider, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "jev-key")
    load(reranker="jev", reranker_url=provider.url)
    return embedding.get_reranker()


@pytest.mark.parametrize(
    ("name", "variable", "path", "model", "kinds"),
    [
        ("openai", "OPENAI_API_KEY", "/v1/embeddings", "text-embedding-3-small", [None, None]),
        ("voyage:voyage-code-3", "VOYAGE_API_KEY", "/v1/embeddings", "voyage-code-3", ["query", "document"]),
        ("Cohere", "CO_API_KEY", "/v2/embed", "embed-v4.0", ["search_query", "search_document"]),
    ],
)
def test_each_provider_is_called_in_its_own_way(
    load, provider, monkeypatch, name, variable, path, model, kinds
):
    monkeypatch.setenv(variable, "the-key\n")
    embedder = load(embedder=name, embedder_url=provider.url)

    query, documents = embedder.begin_query("abba")(), embedder.embed_documents(["cab", "hedge"])

    assert query.dtype == documents.dtype == np.float32
    assert np.allclose([query, *documents], [vector_of(text) for text in ("abba", "cab", "hedge")])
    assert embedder.key == f"{name.partition(':')[0].lower()}:{model}:8"
    assert {(r.path, r.authorization, r.body["model"]) for r in provider.requests} == {
        (path, "Bearer the-key", model)
    }
    assert [request.body.get("input_type") for request in provider.requests[1:]] == kinds


@pytest.mark.parametrize("path", ["/api/v1", "/api/v1/", "/api/v1/embeddings"])
def test_a_compatible_server_needs_only_its_url(load, provider, path):
    embedder = load(embedder="openai:nomic-embed-text:latest", embedder_url=provider.url + path)

    assert embedder.key == "openai:nomic-embed-text:latest:8"
    assert provider.requests[0][:2] == ("/api/v1/embeddings", None)


def test_a_key_alone_turns_nothing_on(load, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("TYPESAFE_API_KEY", "key")

    embedder = load(embedder="", embedder_url=provider.url, reranker_url=provider.url)

    assert embedder.key.startswith("local:ibm-granite/")
    assert embedding.get_reranker() is None
    assert provider.requests == []


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({}, "VOYAGE_API_KEY"),
        ({"embedder_url": "localhost"}, "HIPPOCAMPUS_EMBEDDER_URL"),
        ({"embedder_url": "http://127.0.0.1:port"}, "HIPPOCAMPUS_EMBEDDER_URL"),
    ],
)
def test_a_wrong_setting_is_named(load, given, named):
    assert load(embedder="voyage", **given) is None
    assert named in embedding.status()["error"]


@pytest.mark.parametrize("seconds", ["soon", "0", "nan"])
def test_a_wrong_deadline_is_named(load, provider, seconds):
    assert load(embedder="openai", embedder_url=provider.url, embedder_timeout=seconds) is None
    assert "HIPPOCAMPUS_EMBEDDER_TIMEOUT" in embedding.status()["error"]


def test_batches_stay_within_limits_and_lose_no_text(embedder, provider):
    texts = [f"bad {number}" for number in range(200)] + ["a" * 150_000 + "h" * 150_000, "語" * 9_000, " "]

    vectors = embedder.embed_documents(texts)

    sent = [[text.encode() for text in request.body["input"]] for request in provider.requests]
    assert all(len(batch) <= 96 and sum(map(len, batch)) <= 100_000 for batch in sent)
    assert all(text.strip() and len(text) <= 8_000 for batch in sent for text in batch)
    assert vectors.shape == (203, 8)
    assert vectors[200] @ vector_of("ah") > 0.999


def test_what_a_smaller_server_refuses_is_sent_in_halves(embedder, provider):
    provider.fault = lambda body: (413, {}) if len(body["input"]) > 2 or len(body["input"][0]) > 500 else None

    vectors = embedder.embed_documents(["a" * 500 + "b" * 500, "c", "d", "e", "f"])

    assert np.allclose(vectors, [vector_of(text) for text in ("ab", "c", "d", "e", "f")], atol=0.02)


def test_a_refused_text_does_not_shut_out_the_others(embedder, provider):
    provider.fault = lambda body: (400, {}) if "odd" in body["input"] else None
    for _ in range(3):
        with pytest.raises(EmbeddingError, match="400"):
            embedder.embed_query("odd")

    assert np.allclose(embedder.embed_query("cab"), vector_of("cab"))


def test_a_secret_in_a_query_never_reaches_the_provider(embedder, provider):
    embedder.embed_query("why does postgres://app:hunter2@db/x refuse \ud83d")

    assert "refuse" in provider.requests[0].body["input"][0]
    assert "hunter2" not in provider.requests[0].body["input"][0]


def test_passing_failures_are_retried(embedder, provider):
    provider.fail_with((503, {}), (429, {}, {"Retry-After": "0.01"}))

    assert np.allclose(embedder.embed_documents(["cab"]), vector_of("cab"))
    assert len(provider.requests) == 3


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((401, {"error": {"message": "Incorrect key sk-secret"}}), "check the API key"),
        ((429, {"error": {"code": "insufficient_quota"}}), "quota"),
        ((429, {}, {"Retry-After": "3600"}), "429"),
        ((200, b"<html>"), "not JSON"),
        ((200, {"data": None}), "list of vectors"),
        ((200, {"data": [{"embedding": "AAAA"}]}), "list of vectors"),
        ((200, {"data": [{"embedding": [1] * 8}] * 2}), "2 vectors for 1"),
        ((200, {"data": [{"embedding": [1] * 4}]}), "size 4"),
        ((200, {"data": [{"embedding": [float("nan")] * 8}]}), "not a number"),
        ((200, {"data": [{"embedding": [0] * 8}]}), "zero"),
    ],
)
def test_a_lasting_failure_is_shown_and_not_retried(embedder, provider, fault, message):
    provider.fail_with(fault)

    with pytest.raises(EmbeddingError, match=message):
        embedder.embed_query("cab")

    assert len(provider.requests) == 1
    assert message in embedding.status()["error"]
    assert "sk-secret" not in json.dumps(embedding.status())


@pytest.mark.parametrize("fault", [HANG, TRICKLE])
def test_a_slow_provider_is_left_alone_after_two_missed_deadlines(load, provider, fault):
    embedder = load(embedder="openai", embedder_url=provider.url, embedder_timeout=0.1)
    provider.fault = lambda body: fault

    for _ in range(10):
        with pytest.raises(EmbeddingError, match="in time"):
            embedder.embed_query("cab")

    assert len(provider.requests) <= 1 + 2
    assert embedding.status()["vectors"] == "off"


def test_a_provider_that_recovers_is_used_again(load, provider, monkeypatch):
    monkeypatch.setattr(breaker, "FIRST_REST_SECONDS", 0.05)
    embedder = load(embedder="openai:small", embedder_url=provider.url)
    provider.fail_with((403, {}), (403, {}))
    for _ in range(2):
        with pytest.raises(EmbeddingError):
            embedder.embed_query("cab")

    time.sleep(0.06)

    assert np.allclose(embedder.embed_query("cab"), vector_of("cab"))
    assert embedding.status() == {"vectors": "ready", "model": "openai:small"}


def test_a_provider_that_is_down_at_the_start_is_tried_again(load, provider, monkeypatch):
    monkeypatch.setattr(host, "FIRST_RETRY_SECONDS", 0.01)
    provider.fault = lambda body: (404, {})
    assert load(embedder="openai", embedder_url=provider.url) is None
    assert embedding.status()["vectors"] == "off"

    provider.fail_with()

    wait_for(embedding.get_embedder)


def test_jev_scores_every_text_in_order(jev, provider):
    texts = ["the cat\nNote 2: deploy"] + ["x" * 5_000] * 43 + ["how to deploy"]

    assert jev.scores("deploy", texts) == [0.9] + [0.1] * 43 + [0.9]
    assert [len(request.body["questions"]) for request in provider.requests] == [40, 5]
    assert provider.requests[0][:2] == ("/v1/systemone", "Bearer jev-key")
    assert jev.scores("deploy", []) == []


@pytest.mark.parametrize("answers", [{}, {"c1": {"noul": 1.5}}, {"c1": {"noul": "high"}}, None])
def test_a_bad_score_from_jev_fails_the_call_and_is_shown(jev, provider, answers):
    provider.fail_with((200, {"answers": answers}))

    with pytest.raises(EmbeddingError):
        jev.scores("deploy", ["note"])

    assert "score" in embedding.status()["reranker_error"]
