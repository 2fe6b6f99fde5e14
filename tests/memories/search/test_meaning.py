"""With the real model."""

import threading

import pytest

from benchmarks.harness import wait_for
from memories import actions, embedding
from memories.embedding import EmbeddingError, Reranker
from memories.models import Memory
from memories.models.index import Section
from memories.recall import recall
from memories.search import index, indexer, meaning, search, similar, stored_vectors

NOTES = {
    "friday": "Never run database migrations on Friday: nobody is on call over the weekend.",
    "pnpm": "Use pnpm, not npm, to install the frontend's packages.",
    "uploads": "nginx rejects request bodies over 10 MB. Large files go straight to S3.",
}
IN_CHINESE = "星期五可以迁移数据库吗？"


def first(person, query):
    return next((hit.memory.name for hit in search(person.actor, query)), None)


def fail(*arguments):
    raise EmbeddingError("the provider is down")


@pytest.fixture
def notes(model, reviewer):
    saved = {name: reviewer.save(body, name=name) for name, body in NOTES.items()}
    indexer.catch_up()
    return saved


def test_a_note_is_found_by_meaning_and_in_other_languages(notes, teammate):
    assert first(teammate, "sending a huge video fails") == "uploads"
    assert first(teammate, "Posso alterar o banco de dados na sexta-feira?") == "friday"
    assert search(teammate.actor, IN_CHINESE)[0].via == "meaning"


def test_recall_speaks_across_languages_and_is_silent_on_small_talk(notes, teammate):
    assert [note.memory.name for note in recall(teammate.actor, IN_CHINESE).results] == ["friday"]
    for prompt in (
        "thanks",
        "continue",
        "what's the weather",
        "今天天气怎么样？",
        "is the gym open on Friday?",
    ):
        assert recall(teammate.actor, prompt).context == ""


def test_one_sentence_of_several_is_recalled_by_its_meaning(notes, teammate):
    chat = "My garden has done well this year, and the tomatoes in particular were much sweeter than before. "
    prompt = f"{chat}We may plant beans.\n{IN_CHINESE}\n{chat * 2}The roses need pruning."

    assert [note.memory.name for note in recall(teammate.actor, prompt).results] == ["friday"]


def test_a_code_deep_in_a_very_long_note_is_found(notes, reviewer):
    prose = "The committee met again and discussed the colour of the shed at length. "
    reviewer.save(f"{prose * 100}The spare key has the label zq-7741. {prose * 20}", name="minutes")
    indexer.catch_up()

    assert first(reviewer, "zq-7741") == "minutes"
    assert "zq-7741" in recall(reviewer.actor, "what is zq-7741?", budget=150).context


@pytest.mark.parametrize("typing", [False, True])
def test_the_note_with_the_very_host_comes_before_its_lookalikes(model, reviewer, typing):
    for number in range(10, 34):
        reviewer.save(f"node-{number} is a worker node in rack {number % 4}.", name=f"node-{number}")
    story = "The invoice export ran out of memory in spring, and finance waited two days for their report. "
    reviewer.save(f"{story * 3}It now runs on node-07.", name="export", modified="2020-01-01T03:00:00Z")
    indexer.catch_up()

    for query in ("node-07", "what runs on node-07?", "2019-12-31"):
        hits = search(reviewer.actor, query, prefix=typing)
        assert (hits[0].memory.name, hits[0].matches_well) == ("export", True)


def test_a_made_up_word_matches_nothing_well(notes, teammate):
    for query in ("xqzzyplugh", "qwfp zxcvb", "how long to bake a potato"):
        assert not any(hit.matches_well for hit in search(teammate.actor, query))
    for query in ("pnpm", IN_CHINESE, "uploading a big file is rejected"):
        assert search(teammate.actor, query)[0].matches_well


def test_nearer_hidden_notes_do_not_crowd_a_visible_one_out(notes, writer, teammate, monkeypatch):
    monkeypatch.setattr(meaning, "NEAREST_SECTIONS", 2)
    for number in range(5):
        writer.save(f"{IN_CHINESE}{number}", private=True)
    indexer.catch_up()

    assert first(teammate, IN_CHINESE) == "friday"


def test_the_nearest_sections_follow_each_write_and_each_new_vector(notes, reviewer, monkeypatch):
    monkeypatch.setattr(meaning, "NEAREST_SECTIONS", 1)
    question = "植物多久浇一次水？"
    assert first(reviewer, IN_CHINESE) == "friday"

    plants = reviewer.save("Water the plants twice a week.", name="plants")
    assert first(reviewer, question) != "plants"
    indexer.catch_up()
    assert (first(reviewer, question), first(reviewer, IN_CHINESE)) == ("plants", "friday")

    actions.update_memory(reviewer.actor, plants.pk, {"body": "Invoices are due in thirty days."})
    reviewer.save("The flowers in the office get water on Mondays.", name="flowers")
    indexer.catch_up()
    assert first(reviewer, question) == "flowers"


def test_a_new_note_is_first_by_its_words_before_it_has_a_vector(notes, reviewer):
    reviewer.save("Database migrations are rehearsed on node-07.", name="new")

    assert index.unindexed_count() == 1
    assert first(reviewer, "where are database migrations rehearsed") == "new"
    indexer.catch_up()
    assert index.unindexed_count() == 0


def test_an_edit_and_a_rebuild_keep_the_vectors_of_unchanged_sections(model, reviewer):
    memory = reviewer.save("## One\n\nAlpha.\n\n## Two\n\nBravo.", name="parts")
    indexer.catch_up()

    actions.update_memory(reviewer.actor, memory.pk, {"body": "## New\n\nCharlie.\n\n## One\n\nAlpha."})
    index.rebuild()

    assert [bool(section.vector) for section in Section.objects.order_by("position")] == [False, True]


def test_vectors_of_two_models_never_mix(notes, model, teammate, monkeypatch):
    monkeypatch.setattr(model, "key", "another model")
    assert index.unindexed_count() == 3
    assert (first(teammate, IN_CHINESE), first(teammate, "pnpm")) == (None, "pnpm")

    monkeypatch.setattr(indexer, "BATCH", 1)
    indexer._Indexer().step()
    cosines = [hit.why["cosine"] for hit in search(teammate.actor, "friday pnpm nginx")]
    assert cosines.count(None) == 2

    indexer.catch_up()
    assert first(teammate, IN_CHINESE) == "friday"


def test_words_serve_alone_while_the_model_fails(notes, model, teammate, monkeypatch):
    monkeypatch.setattr(model, "embed_query", fail)

    assert first(teammate, "pnpm") == "pnpm"
    assert "friday" in recall(teammate.actor, "database migrations on Friday?").context
    assert similar(teammate.actor, "install packages with pnpm")[0].meaning is None


def test_the_loop_gets_past_a_text_that_fails_and_takes_it_later(
    transactional_db, notes, model, reviewer, monkeypatch
):
    embed, is_broken, stop = model.embed_documents, [True], threading.Event()
    monkeypatch.setattr(
        model,
        "embed_documents",
        lambda texts: fail() if is_broken and "Poison" in "".join(texts) else embed(texts),
    )
    monkeypatch.setattr(indexer, "IDLE_SECONDS", 0.01)
    for body in ("Before.", "Poison.", "After."):
        reviewer.save(body)
    loop = threading.Thread(target=indexer.run, args=[stop])
    loop.start()
    try:
        assert wait_for(lambda: index.unindexed_count() == 1)
        is_broken.clear()
        assert wait_for(lambda: index.unindexed_count() == 0)
    finally:
        stop.set()
        loop.join()


def test_similar_goes_by_meaning_and_agrees_with_the_bulk_vectors(notes, reviewer):
    twin = reviewer.save(
        "Nunca rode migrações do banco na sexta-feira: ninguém está de plantão no fim de semana."
    )
    assert similar(reviewer.actor, twin, limit=1)[0].memory == notes["friday"]
    indexer.catch_up()

    nearest, *others = similar(reviewer.actor, twin, embed=False)
    vectors = stored_vectors(Memory.objects.filter(pk__in=[twin.pk, nearest.memory.pk]))

    assert nearest.memory == notes["friday"]
    assert nearest.similarity > 0.5 > max(other.similarity for other in others)
    assert vectors.meaning(vectors.rows[0] @ vectors.rows[1]) == pytest.approx(nearest.meaning, abs=0.001)


def test_similar_goes_by_wording_without_a_model(reviewer, writer):
    old = reviewer.save("CI runs on PostgreSQL 14 in Docker.")
    reviewer.save("Docker fills the disk of the build host.")
    writer.save("CI runs on PostgreSQL 16 in Docker.", private=True)

    nearest, other = similar(reviewer.actor, "CI runs on PostgreSQL 16 in Docker.")

    assert nearest.memory == old
    assert nearest.similarity > 0.8 > 0.3 > other.similarity
    assert stored_vectors(Memory.objects.all()) is None


def test_a_reranker_reorders_and_its_failure_changes_nothing(reviewer, monkeypatch):
    class LikesBrokers(Reranker):
        def scores(self, query, texts):
            return [float("broker" in text) for text in texts]

    reviewer.save("Kafka lag.", name="lag")
    reviewer.save("Kafka has one broker in each of the three zones.", name="zones")
    monkeypatch.setattr(embedding, "get_reranker", LikesBrokers)
    assert first(reviewer, "kafka") == "zones"

    monkeypatch.setattr(LikesBrokers, "scores", fail)
    assert first(reviewer, "kafka") == "lag"
