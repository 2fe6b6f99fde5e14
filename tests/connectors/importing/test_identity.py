"""Which memory a file means on a second import, and what becomes of edits and deletions."""

import shutil

import pytest

from api.v1.import_shapes import SurveySerializer
from memories import access, actions, links
from memories.models import Batch, Memory, Proposal
from tests.connectors.importing.samples import note, write, zipped

HANDBOOK = {
    "setup.md": "Run make setup.",
    "deploy.md": "Deploys leave on Tuesdays.",
    "oncall.md": "Page Ana.",
}
LONG = "The queue runs on Redis.\n\nIt listens on 6379.\n\nWorkers poll each second."


def bodies(person):
    return sorted(access.served(person.actor).values_list("body", flat=True))


def test_a_namesake_that_is_added_later_is_another_note(bring, reviewer, tmp_path):
    bring(reviewer, write(tmp_path, {"docs/billing/index.md": "Invoices go out monthly."}))

    report = bring(reviewer, write(tmp_path, {"docs/auth/index.md": "Tokens last an hour."}))

    assert report.counts == {"new": 1, "duplicate": 1}
    assert Memory.objects.get(name="index").body == "Invoices go out monthly."
    assert [one.source for one in report.outcomes if one.warnings] == ["docs/auth/index.md"]
    assert not any(one.warnings for one in bring(reviewer, tmp_path).outcomes)


def test_a_document_that_a_person_wants_whole_does_not_become_a_lead_again(bring, reviewer, tmp_path):
    bring(reviewer, write(tmp_path, {"queue.md": LONG}), format="document")
    actions.update_memory(reviewer.actor, Memory.objects.get(delivery="lead").pk, {"delivery": "auto"})

    report = bring(reviewer, tmp_path, format="document")

    assert (report.counts, Memory.objects.get().delivery) == ({"duplicate": 1}, "auto")


@pytest.mark.parametrize(
    "names", [("billing", "auth"), ("billing.zip", "auth.zip"), ("docs.zip", "docs (1).zip")]
)
def test_two_sources_each_keep_their_own_setup(bring, reviewer, tmp_path, names):
    texts = ["Billing needs the ledger service.", "Start Keycloak before anything else."]
    for name, text in zip(names, texts, strict=True):
        write(tmp_path, {name: zipped({"setup.md": text})} if "zip" in name else {f"{name}/setup.md": text})

    counts = [bring(reviewer, tmp_path / name).counts for name in names * 2]

    assert counts == [{"new": 1}, {"new": 1}, {"duplicate": 1}, {"duplicate": 1}]
    assert bodies(reviewer) == texts


@pytest.mark.parametrize(
    "extra", [{}, {".obsidian/app.json": "{}"}, {"rules/AGENTS.md": "Use tabs everywhere."}]
)
def test_an_archive_is_known_by_what_it_holds(bring, reviewer, tmp_path, extra):
    edited = {**HANDBOOK, "oncall.md": "Nobody is on call."}
    names = {
        "handbook.zip": HANDBOOK,
        "handbook (1).zip": HANDBOOK,
        "copy.zip": HANDBOOK,
        "copy (2).zip": edited,
    }
    write(tmp_path, {name: zipped(files | extra) for name, files in names.items()})

    first, *same, last = (bring(reviewer, tmp_path / name).counts for name in names)

    assert same == [{"duplicate": first["new"]}] * 2
    assert last == {"changed": 1, "duplicate": first["new"] - 1}


def test_a_moved_folder_is_followed(bring, reviewer, tmp_path):
    bring(reviewer, write(tmp_path / "old", HANDBOOK))
    shutil.move(tmp_path / "old", tmp_path / "new")

    report = bring(reviewer, write(tmp_path / "new", {"deploy.md": "Deploys leave on Tuesdays at noon."}))

    assert report.counts == {"changed": 1, "duplicate": 2}


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize("renamed", [LONG, LONG.replace("6379", "6380")])
def test_a_rename_is_followed_and_a_deletion_goes_to_a_reviewer(bring, reviewer, tmp_path, renamed, dry_run):
    bring(reviewer, write(tmp_path, {**HANDBOOK, "queue.md": LONG}))
    for name in ("queue.md", "oncall.md"):
        (tmp_path / name).unlink()

    report = bring(reviewer, write(tmp_path, {"redis.md": renamed}), dry_run=dry_run)

    assert report.counts == {"changed": 1, "duplicate": 2, "skipped": 1}
    assert (report.outcomes[-1].source, report.waiting) == ("oncall.md", 1)
    assert len(bodies(reviewer)) == 4
    assert [(one.kind, one.memory.name) for one in Proposal.objects.all()] == [("archive", "oncall")] * (
        not dry_run
    )
    assert Memory.objects.filter(name="redis", body=renamed).exists() != dry_run


@pytest.mark.parametrize("decision", ["approve", "reject", None])
def test_a_deleted_file_is_asked_about_once_and_may_come_back(bring, reviewer, tmp_path, decision):
    bring(reviewer, write(tmp_path, HANDBOOK))
    (tmp_path / "oncall.md").unlink()
    bring(reviewer, tmp_path)
    if decision:
        getattr(actions, f"{decision}_proposal")(reviewer.actor, Proposal.objects.get().pk)

    assert bring(reviewer, tmp_path).waiting == 0
    bring(reviewer, write(tmp_path, HANDBOOK))

    assert bodies(reviewer) == sorted(HANDBOOK.values())
    assert not Proposal.objects.filter(state="open").exists()


def test_a_file_that_was_not_read_is_not_gone(bring, reviewer, tmp_path):
    write(tmp_path, {**HANDBOOK, "README.md": "About this folder.", ".drafts/a.md": "A draft."})
    for path in ("", "README.md", ".drafts"):
        bring(reviewer, tmp_path / path)

    report = bring(reviewer, write(tmp_path, {"setup.md": b"\0\1\xff"}))
    bring(reviewer, tmp_path / "deploy.md")

    assert (report.counts["failed"], Proposal.objects.count()) == (1, 0)


def test_edits_on_both_sides_are_joined_each_time(bring, reviewer, tmp_path):
    [first] = bring(reviewer, write(tmp_path, {"a.md": note("a", LONG, tags="[ops, old]")})).outcomes
    actions.update_memory(
        reviewer.actor, first.id, {"body": f"{LONG}\n\nAdded here.", "tags": ["ops", "old", "mine"]}
    )

    for port in ("6380", "6381"):
        bring(reviewer, write(tmp_path, {"a.md": note("a", LONG.replace("6379", port), tags="[ops, new]")}))

    memory = Memory.objects.get()
    assert (memory.body, memory.tags) == (
        f"{LONG.replace('6379', '6381')}\n\nAdded here.",
        ["ops", "mine", "new"],
    )


@pytest.mark.parametrize("private", [False, True])
def test_edits_of_one_line_go_to_a_reviewer_or_are_both_kept(bring, reviewer, tmp_path, private):
    here, there = (LONG.replace("6379", port) for port in ("7000", "8000"))
    [first] = bring(reviewer, write(tmp_path, {"a.md": note("a", LONG, private=private)})).outcomes
    actions.update_memory(reviewer.actor, first.id, {"body": here})

    bring(reviewer, write(tmp_path, {"a.md": note("a", there, private=private)}))

    assert bring(reviewer, tmp_path).counts == {"duplicate": 1}
    assert bodies(reviewer) == [here, there][: 1 + private]
    assert [one.changes["body"] for one in Proposal.objects.all()] == [there] * (not private)


def test_a_note_never_revises_a_namesake_that_was_written_here(bring, reviewer, tmp_path):
    reviewer.save("Written here.", name="setup")

    bring(reviewer, write(tmp_path, {"shop/setup.md": "From a file."}))

    assert bodies(reviewer) == ["From a file.", "Written here."]


def test_a_note_that_0_4_synced_is_its_files(bring, reviewer, tmp_path):
    reviewer.api.post("/api/import", {"files": [{"path": "shop/a.md", "content": note("a")}]})

    assert bring(reviewer, write(tmp_path, {"shop/a.md": note("a", "Moved.")})).counts == {"changed": 1}


def test_two_imports_are_undone_in_either_order(bring, reviewer, tmp_path):
    older = bring(reviewer, write(tmp_path, HANDBOOK)).batch
    newer = bring(reviewer, write(tmp_path, {"setup.md": "Run just setup."})).batch

    [(left, _)] = actions.undo_batch(reviewer.actor, older).skipped

    assert (left, Batch.objects.get(pk=older).undone_at) == ("setup", None)
    for batch in (newer, older):
        assert actions.undo_batch(reviewer.actor, batch).skipped == []
    assert bodies(reviewer) == []
    assert bring(reviewer, tmp_path).counts == {"new": 3}


def linked(person, name):
    targets = links.targets(person.actor, Memory.objects.get(name=name))
    return {text: target and target.body.split()[0] for text, target in targets.items()}


def test_links_find_a_note_by_its_file(bring, reviewer, tmp_path):
    bring(
        reviewer,
        write(tmp_path, {"project_cache.md": note("Cache rules", "Cached."), "a.md": "[[project_cache]]"}),
    )

    assert linked(reviewer, "a") == {"project_cache": "Cached."}
    assert [one.name for one in links.backlinks(reviewer.actor, Memory.objects.get(name="Cache rules"))] == [
        "a"
    ]


def test_a_vaults_links_follow_paths_and_aliases(bring, reviewer, tmp_path):
    files = {
        ".obsidian/app.json": "{}",
        "api/Setup.md": "Api",
        "web/Setup.md": "---\naliases: [Front end]\nowner: Ana\n---\nWeb",
        "Claude.md": "[[web/Setup]] [[api/Setup.md|it]] [[Front end]]",
    }

    bring(reviewer, write(tmp_path, files))

    assert linked(reviewer, "Claude") == {"web/Setup": "Web", "api/Setup": "Api", "Front end": "Web"}
    assert Memory.objects.get(body__startswith="Web").body.endswith("- aliases: Front end\n- owner: Ana")
    assert Memory.objects.get(name="Claude").tags == []


def test_one_oversized_note_does_not_hold_up_0_4s_sync(writer):
    files = [{"path": "shop/big.md", "content": "x" * 100_001}, {"path": "shop/small.md", "content": "Fine."}]

    reply = writer.api.post("/api/import", {"files": files})

    assert (reply.status_code, Memory.objects.get().name) == (200, "small")
    assert "limit" in reply.json()["results"][0]["error"]
    assert "shop/big.md" in access.events(writer.actor).get().text


@pytest.mark.parametrize("change", [{"name": "storage"}, {"project": "blog"}])
def test_links_follow_a_memory_until_another_takes_its_name(reviewer, change):
    target = reviewer.save("Cached.", name="cache")
    source = reviewer.save("[[cache]] [[shop/cache]]", name="a")

    moved = actions.update_memory(reviewer.actor, target.pk, change).memory

    assert set(linked(reviewer, "a").values()) == {"Cached."}
    assert links.backlinks(reviewer.actor, moved) == [source]
    reviewer.save("Newer.", name="cache")
    assert set(linked(reviewer, "a").values()) == {"Newer."}


def test_a_batchs_page_lists_its_memories_when_none_waits(bring, reviewer, tmp_path):
    batch = bring(reviewer, write(tmp_path, HANDBOOK)).batch

    assert "general/oncall" in reviewer.web.get(f"/review/?batch={batch}").text


@pytest.mark.parametrize("beside", [{}, {".obsidian/app.json": "{}"}])
def test_a_folders_note_stays_one_when_it_is_imported_by_itself(bring, reviewer, tmp_path, beside):
    text = "---\nowner: Ana\n---\n# Deploy\n\nWe ship on Tuesdays.\n\n## Undoing\n\nRevert the tag."
    bring(reviewer, write(tmp_path, {"deploy.md": text, **beside}))
    before = Memory.objects.get().body
    write(tmp_path, {"deploy.md": text.replace("Tuesdays", "Mondays")})

    assert bring(reviewer, tmp_path / "deploy.md").counts == {"changed": 1}
    assert Memory.objects.get().body == before.replace("Tuesdays", "Mondays")


def test_a_bare_link_in_a_vault_means_the_namesake_in_its_own_folder(bring, reviewer, tmp_path):
    files = {"api/Setup.md": "Api", "web/Setup.md": "Web", "web/Start.md": "See [[Setup]]."}
    bring(reviewer, write(tmp_path, {".obsidian/app.json": "{}", **files}))

    assert list(linked(reviewer, "Start").values()) == ["Web"]


def test_a_link_to_a_heading_of_a_namesake_finds_it(bring, reviewer, tmp_path):
    files = {"api/Setup.md": "Api", "web/Setup.md": "Web", "web/Start.md": "[[Setup#Run]] [[api/Setup#^a1]]"}
    bring(reviewer, write(tmp_path, {".obsidian/app.json": "{}", **files}))

    assert list(linked(reviewer, "Start").values()) == ["Web", "Api"]
    assert [one.name for one in links.backlinks(reviewer.actor, Memory.objects.get(body="Web"))] == ["Start"]


@pytest.mark.parametrize("part", ["web", "web/Start.md"])
def test_a_part_of_a_vault_reads_as_it_did_in_the_whole(bring, reviewer, tmp_path, part):
    start = "---\nowner: Ana\n---\n[[Setup]] [[api/Setup]]"
    files = {"api/Setup.md": "Api", "web/Setup.md": "Web", "web/Start.md": start}
    bring(reviewer, write(tmp_path, {".obsidian/app.json": "{}", **files}))

    assert list(bring(reviewer, tmp_path / part).counts) == ["duplicate"]


def test_an_agents_notes_are_no_part_of_a_vault_around_them(bring, reviewer, tmp_path):
    write(tmp_path, {".obsidian/app.json": "{}", ".claude/projects/shop/memory/a.md": note("a")})

    bring(reviewer, tmp_path / ".claude/projects")

    assert Memory.objects.get().project.name == "shop"


def test_a_surveys_reply_is_the_one_that_the_schema_gives(writer):
    reply = writer.api.post("imports/survey/", {"root": "/notes", "files": {"a.md": "0"}, "projects": []})

    assert reply.json().keys() == SurveySerializer().fields.keys()
