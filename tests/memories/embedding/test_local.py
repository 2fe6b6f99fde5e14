"""The real models, downloaded by name."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tokenizers
from safetensors.numpy import save_file

from memories import embedding
from memories.embedding import EmbeddingError, host
from memories.embedding.config import DEFAULT_MODEL
from memories.embedding.local import prepare as preparing
from memories.embedding.local.models import LocalEmbedder, LocalReranker
from memories.embedding.local.prepare import prepare
from memories.embedding.local.source import download
from tests.memories.embedding.reference import token_states

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
TEXTS = [
    "Restart PostgreSQL on node-07 after changing `max_connections`; a reload is not enough.",
    "Não rode migrações na sexta-feira.",
    "本番環境へのデプロイは承認が必要です 🧠",
]


def published_tokenizer(folder):
    compiled = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    return lambda text: list(compiled.encode(text, padding=None).ids)


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.fixture(scope="module")
def granite():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HIPPOCAMPUS_EMBEDDER_TIMEOUT", "60")
        return LocalEmbedder(DEFAULT_MODEL, prepare(DEFAULT_MODEL))


@pytest.fixture(scope="module")
def english():
    return LocalEmbedder(ENGLISH, prepare(ENGLISH))


@pytest.fixture
def load_here(load, monkeypatch):
    """Converts in this process, which saves each test the seconds that importing `onnx` takes."""
    monkeypatch.setattr(host, "prepared_folder", lambda name, stop: prepare(name))
    return load


@pytest.fixture
def no_conversions(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(preparing, "cached_assets_path", lambda *names: tmp_path)


@pytest.fixture
def folder(tmp_path, no_conversions):
    source, copy = download(ENGLISH), tmp_path / "our módel"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("model.safetensors"))
    (copy / "model.safetensors").symlink_to(source / "model.safetensors")
    return copy


def test_the_default_model_agrees_with_float_arithmetic_and_its_published_tokenizer(granite):
    source = download(DEFAULT_MODEL)
    tokenizer = published_tokenizer(source)

    for text in TEXTS:
        expected = token_states(source, tokenizer(text), first_position=2)[0]
        assert granite.embed_query(text) @ unit(expected) > 0.99


def test_a_conversion_agrees_with_the_same_models_onnx_export(english, load_here):
    exported = load_here(embedder="Xenova/all-MiniLM-L6-v2")

    assert exported.embed_query(TEXTS[0]) @ english.embed_documents(TEXTS)[0] > 0.98
    assert exported.key != english.key


def test_e5_gets_its_prefixes(load_here):
    embedder = load_here(embedder="intfloat/e5-small-v2")
    source = download("intfloat/e5-small-v2")
    query, document = (
        unit(
            token_states(source, published_tokenizer(source)(prefix + "deploy"), first_position=0).mean(
                axis=0
            )
        )
        for prefix in ("query: ", "passage: ")
    )

    assert embedder.embed_query("deploy") @ query > 0.99 > embedder.embed_query("deploy") @ document
    assert embedder.embed_documents(["deploy"])[0] @ document > 0.99


def test_a_question_finds_its_note_in_another_language(granite):
    notes = granite.embed_documents(
        ["Rotate the TLS certificate yearly", "Restart the database", "Lunch menu"]
    )

    assert np.argmax(notes @ granite.embed_query("como reiniciar o banco de dados")) == 1
    assert np.argmax(notes @ granite.begin_query("証明書の更新")()) == 0


def test_any_text_gives_a_unit_vector_that_does_not_depend_on_its_batch(granite):
    texts = ["", " \n", "\x00", "\ud83d", "</s><pad>", *TEXTS]

    vectors = granite.embed_documents(texts)

    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.array_equal(vectors[-1], granite.embed_documents(texts[-1:])[0])
    assert granite.embed_documents([]).shape == (0, 384)


def test_text_beyond_the_window_counts(english):
    filler = "The meeting notes were filed as usual. " * 35
    topic = "Rotate the TLS certificate before it expires. "

    plain, with_tail, wanted = english.embed_documents([filler, filler + topic * 15, topic])

    assert with_tail @ wanted > plain @ wanted + 0.2


def test_a_query_past_its_deadline_fails(configure):
    configure(embedder_timeout=0.001)

    with pytest.raises(EmbeddingError, match="took more than"):
        LocalEmbedder(ENGLISH, prepare(ENGLISH)).embed_query("word " * 5_000)


def test_the_cross_encoder_ranks_the_answer_first_even_late_in_a_long_text(load_here):
    load_here(reranker=CROSS_ENCODER)
    answer = "The staging database listens on port 5433."
    filler = "Lunch is at noon. " * 110
    texts = ["The staging database is rebuilt every night.", answer, filler, filler + answer]

    near, exact, without, late = embedding.get_reranker().scores(
        "Which port does the staging database use?", texts
    )

    assert 0 < near < 0.5 < exact <= 1
    assert late > 10 * without
    assert embedding.status()["reranker"] == "ready"


def test_a_cross_encoder_too_slow_for_the_machine_is_rested_and_shown(load_here):
    load_here(reranker=CROSS_ENCODER, reranker_timeout=0.0001)

    for _ in range(2):
        with pytest.raises(EmbeddingError):
            embedding.get_reranker().scores("deploy", TEXTS)

    assert embedding.status()["reranker"] == "off"
    assert "took more than" in embedding.status()["reranker_error"]


def test_a_model_of_the_wrong_kind_is_refused():
    with pytest.raises(EmbeddingError, match="HIPPOCAMPUS_RERANKER"):
        LocalEmbedder(CROSS_ENCODER, prepare(CROSS_ENCODER))
    with pytest.raises(EmbeddingError, match="not a cross-encoder"):
        LocalReranker(ENGLISH, prepare(ENGLISH))


def test_a_cached_model_is_converted_once_with_no_network(english, no_conversions, monkeypatch, capfd):
    monkeypatch.setattr("huggingface_hub.model_info", lambda *_, **__: pytest.fail("asked the Hub"))

    with ThreadPoolExecutor() as threads:
        first, second = threads.map(prepare, [ENGLISH, ENGLISH])

    assert first == second
    assert capfd.readouterr().err.count("Converting") == 1
    (first / "words.npy").write_bytes(b"cut short")
    assert LocalEmbedder(ENGLISH, prepare(ENGLISH)).key == english.key


def test_mpnet_which_fast_rounding_would_spoil_is_rounded_finely(load_here):
    embedder = load_here(embedder="sentence-transformers/all-mpnet-base-v2")

    vectors = embedder.embed_documents(["The weather is lovely today.", "It's so sunny outside!"])

    # The `transformers` library gives 0.682, and fast rounding 0.573.
    assert vectors[0] @ vectors[1] == pytest.approx(0.682, abs=0.025)


def test_a_failed_download_turns_vectors_off_and_says_why(load, tmp_path, monkeypatch, provider):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", provider.url)
    provider.verify_request = lambda *request: False

    assert load(embedder=ENGLISH) is None
    assert embedding.status()["vectors"] == "off"
    assert "download failed" in embedding.status()["error"]


def test_a_folder_is_read_by_its_own_configuration(folder, english, load_here):
    (folder / "tokenizer.json").unlink()
    words = (folder / "vocab.txt").read_text(encoding="utf-8")
    (folder / "vocab.txt").write_text(words, encoding="utf-8-sig", newline="\r\n")
    prompts = {"prompts": {"query": "find: ", "document": ""}}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts), encoding="utf-16")
    modules = json.loads((folder / "modules.json").read_text())
    modules.insert(2, {"path": "2_Dense", "type": "sentence_transformers.models.Dense"})
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "2_Dense").mkdir()
    (folder / "2_Dense/config.json").write_text('{"activation_function": "torch.nn.modules.linear.Identity"}')
    save_file({"linear.weight": np.eye(64, 384, dtype=np.float32)}, folder / "2_Dense/model.safetensors")

    embedder = load_here(embedder=folder)

    expected = english.embed_documents([f"find: {TEXTS[0]}"])[0][:64]
    assert np.allclose(embedder.embed_query(TEXTS[0]), unit(expected), atol=1e-5)
    assert embedding.status() == {"vectors": "ready", "model": "our módel"}


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("model.safetensors", None, "neither model.safetensors nor model.onnx"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "damaged"),
        ("config.json", "{", "config.json is not valid JSON"),
        ("config.json", '{"model_type": "gpt2"}', "needs an ONNX export"),
    ],
)
def test_a_broken_folder_gives_the_cause_and_not_its_path(folder, load_here, file, content, cause):
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)

    assert load_here(embedder=folder) is None
    assert cause in embedding.status()["error"]
    assert folder.parent.name not in str(embedding.status())


def test_a_missing_folder_is_not_looked_for_on_the_hub(load, tmp_path):
    assert load(embedder=tmp_path / "absent") is None
    assert embedding.status()["error"] == "the model's folder does not exist"


def test_without_onnxruntime_nothing_is_downloaded_and_health_says_why(load, monkeypatch, provider, tmp_path):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", provider.url)

    assert load(embedder=ENGLISH, reranker=ENGLISH) is None
    assert embedding.status()["error"].startswith("onnxruntime is not installed, so search goes by words")
    assert embedding.status()["reranker"] == "off"
    assert not provider.requests
    assert load(embedder="openai:small", embedder_url=provider.url)
