import shutil

import pytest
import yaml
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import access, actions, field_values, names
from memories.actor import Actor
from memories.mirror import files
from memories.mirror import writer as mirror
from memories.models import Memory, Project, Proposal, User
from memories.sync.edits import sync
from memories.sync.rebuild import rebuild_from_files

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def team(data_dir):
    return data_dir / "memories"


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.md"))


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def everything():
    return {
        memory.uid: field_values.snapshot(memory)
        | {
            name: str(getattr(memory, name))
            for name in ("pk", "author", "source", "version", "created", "updated")
        }
        | {"derived_from": [source.uid for source in memory.derived_from.all()]}
        for memory in Memory.objects.all()
    }


def lose_database():
    call_command("flush", interactive=False)


def test_the_teams_folder_holds_only_what_the_whole_team_may_see(team, vault, reviewer, writer):
    reviewer.save(name="shared")
    reviewer.save(name="restricted", project="vault")
    writer.save("Waiting.", name="proposed")
    writer.save("Mine.", name="private", private=True)
    actions.archive_memory(reviewer.actor, reviewer.save("Gone.", name="archived").pk)
    actions.create_memory(Actor.job("slack"), {"project": "shop", "body": "Chat."}, raw=True)

    assert listing(team) == ["shop/shared.md"]
    assert len(listing(team.parent / "private")) == 5


def test_restricting_a_project_takes_it_out_of_the_teams_folder(team, admin):
    project = admin.save().project

    actions.configure_project(admin.actor, project, restricted=True)

    assert list(team.iterdir()) == []


def test_a_file_is_valid_yaml_with_one_header(team, reviewer):
    body = "---\nname: inner\n---\nText"
    reviewer.save(body, name="db", description='yes: "null" # no')

    _, header, rest = (team / "shop/db.md").read_text().split("---\n", 2)

    assert yaml.safe_load(header)["description"] == 'yes: "null" # no'
    assert rest.strip() == body


def test_no_name_leads_out_or_collides(team, reviewer):
    for name in (
        "../../out",
        "/etc/x",
        "a/b",
        "a-b",
        "Deploy",
        "deploy",
        ".git",
        "CON",
        "README",
        "界" * 200,
    ):
        reviewer.save(f"About {name}", name=name, project="..")

    found = listing(team)
    assert len({names.fold(path) for path in found}) == len(listing(team.parent)) == 10
    assert all(path.count("/") == 1 and not path.startswith(".") and "/." not in path for path in found)


def test_every_memory_comes_back_with_every_field(vault, admin, reviewer, writer):
    cited = [{"path": "a.py", "line": 3, "text": "x = 1"}]
    old = reviewer.save(
        "---\na: b\n---\n\r\nOld. \n\n", name="旧 🚀", description="null", tags=["yes", "a, b"]
    )
    new = reviewer.save("New.", trust="verified", pinned=True, citations=cited, modified="2020-05-04")
    actions.supersede_memory(reviewer.actor, old.pk, new.pk)
    actions.create_memory(writer.actor, {"project": "vault", "body": "Derived."}, derived_from=[new])
    actions.mark_memory(writer.actor, writer.save("Mine.", private=True).pk, "pending", "Since: May")
    actions.reject_memory(reviewer.actor, writer.save("Bad.").pk, reason="Wrong")
    actions.archive_memory(
        writer.actor, writer.save("Gone.", triggers=[{"kind": "file", "pattern": "*.py"}]).pk
    )
    actions.add_alias(admin.actor, vault, "safe")
    before = everything()
    lose_database()

    report = rebuild_from_files()

    assert (report.problems, everything()) == ([], before)
    assert not User.objects.filter(is_active=True).exists()
    restored = access.project_named("safe")
    assert (restored.restricted, restored.memberships.count()) == (True, 3)
    assert set(rebuild_from_files().counts) == {"unchanged"}


def test_a_project_without_its_settings_returns_restricted(data_dir, team, reviewer):
    reviewer.save()
    lose_database()
    shutil.rmtree(data_dir / "private")

    rebuild_from_files()

    assert Project.objects.get().restricted
    assert listing(team) == []


def test_a_note_saved_while_the_database_was_lost_does_not_bury_the_old_one(reviewer):
    reviewer.save("Before.", name="db")
    lose_database()
    assert len(mirror.repair()) == 1
    actions.create_memory(Actor.job("test"), {"project": "shop", "name": "db", "body": "After."})

    rebuild_from_files()

    assert sorted(Memory.objects.values_list("body", flat=True)) == ["After.", "Before."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sync_takes_an_edit_in_as_a_proposal(team, reviewer, encoding):
    memory = reviewer.save("Port 5432.\nNo TLS.", name="db")
    path = team / "shop/db.md"
    path.write_bytes(path.read_text().replace("5432", "6432").replace("\n", "\r\n").encode(encoding))

    assert sync().counts == {"proposed": 1}
    assert "5432" in path.read_text()
    assert not sync().counts

    assert actions.approve_memory(reviewer.actor, memory.pk).memory.body == "Port 6432.\nNo TLS."


def test_a_write_never_overwrites_an_edited_file(team, reviewer, run_jobs):
    memory = reviewer.save("one\ntwo\nthree", name="db")
    replace_in(team / "shop/db.md", "three", "by hand")

    actions.update_memory(reviewer.actor, memory.pk, {"body": "by app\ntwo\nthree"})
    run_jobs()

    assert Proposal.objects.get().changes["body"] == "by app\ntwo\nby hand"


def test_a_file_cannot_approve_or_verify_itself(data_dir, writer):
    memory = writer.save()
    path = data_dir / memory.mirror_path
    replace_in(path, '"proposed"', '"approved"')
    replace_in(path, '"observed"', '"verified"')

    assert "left out review, trust" in sync().problems[0]
    memory.refresh_from_db()
    assert (memory.review, memory.trust) == ("proposed", "observed")


def test_a_new_file_is_proposed_and_a_broken_one_is_named(team, reviewer):
    reviewer.save()
    (team / "shop/by-hand.md").write_text("Written by hand, with postgres://app:hunter2@db/x")
    (team / "shop/broken.md").write_bytes(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01")

    report = sync()

    assert access.awaiting_review(reviewer.actor).get().name == "by-hand"
    assert ["broken.md" in problem for problem in report.problems] == [True]
    assert not any(b"hunter2" in path.read_bytes() for path in team.parent.rglob("*.md"))


def test_repair_finishes_what_a_crash_cut_short(team, reviewer):
    renamed, _, _ = (reviewer.save(f"{name}.", name=name) for name in ("old", "missing", "empty"))
    left_behind = (team / "shop/old.md").read_text()
    actions.update_memory(reviewer.actor, renamed.pk, {"name": "new"})
    (team / "shop/old.md").write_text(left_behind)
    (team / "shop/missing.md").unlink()
    (team / "shop/empty.md").write_text("")

    assert mirror.repair() == []

    assert listing(team) == ["shop/empty.md", "shop/missing.md", "shop/new.md"]
    assert files.read(team / "shop/empty.md").body == "empty."


def test_a_mirror_that_cannot_be_written_fails_no_write(team, reviewer):
    team.write_text("in the way")

    memory = reviewer.save(name="db")

    team.unlink()
    mirror.repair()
    assert files.read(team / "shop/db.md").uid == memory.uid


def test_any_text_survives_its_file(data_dir, reviewer):
    text = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00"), min_size=1).filter(
        str.strip
    )
    memory = reviewer.save()

    @settings(max_examples=30)
    @given(description=text, body=text)
    def survives(description, body):
        changed = actions.update_memory(
            reviewer.actor, memory.pk, {"description": description, "body": body}
        ).memory
        file = files.read(data_dir / changed.mirror_path)
        assert (file.header["description"], file.body, file.is_edited) == (description, body, False)

    survives()
