import json
from contextlib import ExitStack, closing

import pytest

from connectors.formats.sources import open_tree
from connectors.importing import matching, storing
from connectors.importing.reading import Reading, in_chunks
from connectors.importing.report import Report
from connectors.importing.storing import Importer
from memories import access, actions
from memories.models import Batch, Memory, Project, Proposal, Revision
from tests.connectors.importing.samples import GUIDE, RULE, chatgpt, hippo_store, note, write


@pytest.fixture
def run(tmp_path):
    def run(person, files, *, folder="source", dry_run=False):
        report, importer = Report(), Importer(person.actor, folder, dry_run=dry_run)
        with ExitStack() as stack:
            reading = Reading(open_tree(write(tmp_path / folder, files), stack), home_project="shop")
            for documents in in_chunks(reading, report):
                for outcome in importer.store(documents):
                    report.add(outcome)
        report.batch = importer.batch and importer.batch.pk
        report.counts = {result: count for result, count in report.counts.items() if count}
        return report

    return run


EVERYTHING = {
    "shop/a.md": note("a", modified="2026-05-04"),
    "AGENTS.md": GUIDE,
    "list.txt": "Backups run at two.\nThe office is in Lisbon.",
    "conversations.json": json.dumps([chatgpt(RULE)]),
}


@pytest.mark.parametrize("who", ["writer", "reviewer"])
def test_a_second_import_adds_nothing_even_from_another_place(run, request, who):
    person = request.getfixturevalue(who)
    assert run(person, EVERYTHING).counts == {"new": 7}

    assert run(person, EVERYTHING).counts == {"duplicate": 7}
    assert run(person, EVERYTHING, folder="moved").counts == {"duplicate": 7}
    assert (Memory.objects.count(), Revision.objects.count(), Batch.objects.count()) == (7, 7, 1)
    assert Memory.objects.get(name="a").modified.isoformat() == "2026-05-04T00:00:00+00:00"
    assert Memory.objects.get(private=True).origin == "https://chatgpt.com/c/c1"


def test_a_dry_run_tells_what_would_happen_and_writes_nothing(run, reviewer):
    run(reviewer, {"shop/a.md": note("a"), "shop/b.md": note("b")})

    report = run(reviewer, {"shop/b.md": note("b", "Moved."), "blog/c.md": "New", "d.md": ""}, dry_run=True)

    assert report.counts == {"new": 1, "changed": 1, "duplicate": 1, "skipped": 1}
    assert (Revision.objects.count(), Batch.objects.count(), Project.objects.count(), report.batch) == (
        2,
        1,
        1,
        None,
    )


@pytest.mark.parametrize("folder", ["source", "another-clone"])
def test_an_edited_rule_revises_its_own_memory_wherever_it_moved(run, reviewer, folder):
    run(reviewer, {"AGENTS.md": GUIDE})
    edited = GUIDE.replace("- Run", "- Keep fixtures small and local.\n- Run").replace(
        "integration", "end-to-end"
    )

    report = run(reviewer, {"AGENTS.md": edited}, folder=folder)

    assert report.counts == {"new": 1, "changed": 1, "duplicate": 2}
    assert "mock the database in end-to-end" in Memory.objects.get(version=2).body


def test_another_repositorys_file_of_the_same_name_revises_nothing(run, reviewer):
    run(reviewer, {"AGENTS.md": "# CI\n\nCI uses PostgreSQL 14."})

    assert run(reviewer, {"AGENTS.md": "# CI\n\nCI uses PostgreSQL 16."}, folder="other").counts == {"new": 1}


def test_a_rule_that_left_the_source_is_named_and_kept(run, reviewer):
    run(reviewer, {"AGENTS.md": GUIDE})

    report = run(reviewer, {"AGENTS.md": GUIDE.partition("## Releasing")[0]})

    assert "no longer in the source" in report.outcomes[-1].reason
    assert access.served(reviewer.actor).count() == 3


def test_one_rule_for_two_folders_keeps_both_triggers(run, reviewer):
    files = {"web/AGENTS.md": RULE, "api/AGENTS.md": RULE}

    assert (run(reviewer, files).counts, run(reviewer, files).counts) == ({"new": 2}, {"duplicate": 2})


def test_an_unchanged_source_does_not_undo_what_people_did_here(run, reviewer):
    files = {f"shop/{name}.md": note(name, status="pending") for name in "abc"}
    a, b, c = (outcome.id for outcome in run(reviewer, files).outcomes)
    actions.update_memory(reviewer.actor, a, {"body": "Corrected here.", "name": "renamed"})
    actions.mark_memory(reviewer.actor, b, "resolved")
    actions.archive_memory(reviewer.actor, c)

    assert run(reviewer, files).counts == {"duplicate": 2, "skipped": 1}


def test_a_writers_edit_of_an_approved_note_is_one_proposal_until_the_source_takes_it_back(
    run, reviewer, writer
):
    run(reviewer, {"shop/a.md": note("a")})

    first, second = (run(writer, {"shop/a.md": note("a", "Moved.")}) for _ in range(2))

    assert (first.counts, first.waiting, second.counts) == ({"changed": 1}, 1, {"duplicate": 1})
    assert (Memory.objects.get().body, Proposal.objects.get().changes["body"]) == (
        "It runs on node-07.",
        "Moved.",
    )
    run(writer, {"shop/a.md": note("a")})
    assert not Proposal.objects.filter(state="open").exists()


def test_a_batch_is_approved_or_undone_whole_and_can_be_imported_again(
    run, writer, reviewer, teammate, monkeypatch
):
    monkeypatch.setattr(storing, "_CHUNK", 3)
    files = {f"shop/{number}.md": f"Note {number}" for number in range(7)}
    batch = run(writer, files).batch

    assert not access.served(teammate.actor).exists()
    assert reviewer.api.post(f"batches/{batch}/approve/").json() == {"done": 7, "skipped": []}
    assert access.served(teammate.actor).count() == 7
    assert reviewer.api.post(f"batches/{batch}/undo/").json()["skipped"] == []
    assert not access.served(writer.actor).exists()
    assert run(writer, files).counts == {"new": 7}


def test_fields_that_are_a_reviewers_or_malformed_are_dropped_and_named(run, writer):
    [outcome] = run(
        writer, {"a.md": note("a", review="approved", trust="verified", modified="last week")}
    ).outcomes

    memory = Memory.objects.get()
    assert (memory.review, memory.trust) == ("proposed", "observed")
    assert [word for word in ("'modified'", "'review'", "'trust") if word not in str(outcome.warnings)] == []


def test_a_refused_item_stops_nothing(run, outsider, vault):
    report = run(
        outsider, {"vault/a.md": note("a"), "shop/b.md": note("b", "x" * 100_001), "shop/c.md": note("c")}
    )

    assert report.counts == {"new": 1, "failed": 2}
    assert Memory.objects.get().name == "c"


def test_a_private_note_never_revises_the_teams(run, reviewer, writer):
    shared = reviewer.save("The team's words.", name="a")

    run(writer, {"shop/a.md": note("a", "My own words.", type="user")})

    assert not Proposal.objects.exists()
    assert Memory.objects.exclude(pk=shared.pk).get().private


def test_a_hippo_store_keeps_tags_pins_and_supersessions(run, reviewer, tmp_path):
    rows = [
        {"id": "m1", "content": "CI uses PostgreSQL 12", "superseded_by": "m2"},
        {"id": "m2", "content": "CI uses PostgreSQL 14", "superseded_by": "m3", "kind": "superseded"},
        {
            "id": "m3",
            "content": "CI uses PostgreSQL 16",
            "tags_json": '["ci"]',
            "pinned": 1,
            "confidence": "verified",
        },
        {"id": "m4", "content": "A merge", "source": "consolidation"},
        {"id": "m5", "content": "From a closed channel", "scope": "slack:private:C1"},
    ]
    (tmp_path / "source").mkdir()
    with closing(hippo_store(tmp_path / "source", rows)):
        first, second = (run(reviewer, {".hippo/episodic/m1.md": "A mirror"}) for _ in range(2))

    current = Memory.objects.get(body__endswith="12").superseded_by.superseded_by
    assert (first.counts, second.counts) == ({"new": 4, "skipped": 1}, {"duplicate": 4, "skipped": 1})
    assert (current.body[-2:], current.tags, current.pinned, current.trust) == (
        "16",
        ["ci"],
        True,
        "observed",
    )
    assert Memory.objects.get(private=True).body == "From a closed channel"


def test_match_takes_memories_as_in_release_1_0(run, reviewer, tmp_path):
    run(reviewer, {"AGENTS.md": GUIDE})
    write(
        tmp_path / "source", {"AGENTS.md": GUIDE.partition("## Releasing")[0].replace("integration", "slow")}
    )
    with ExitStack() as stack:
        [document] = Reading(open_tree(tmp_path / "source", stack))
    memories = list(Memory.objects.order_by("pk"))

    found = matching.match(document, memories)

    assert ([pair.memory for pair in found.pairs], found.gone) == (memories[:2], memories[2:])


def test_an_import_too_large_to_keep_is_read_again_alike(bring, writer, tmp_path, monkeypatch):
    write(tmp_path, {"a.md": note("a"), "copy.md": note("a"), "CLAUDE.md": RULE})
    kept = bring(writer, tmp_path, dry_run=True)
    monkeypatch.setattr("connectors.importing.reading._KEPT_BYTES", 0)

    assert bring(writer, tmp_path).counts == kept.counts == {"new": 2, "duplicate": 1}
