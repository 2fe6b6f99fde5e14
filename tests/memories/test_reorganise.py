"""Renaming, merging and deleting projects, and what a lost database does to them."""

import json

import pytest
from click.testing import CliRunner
from django.core.management import call_command

from hippocampus.cli.projects import project_command
from memories import access, actions, continuity, links, search
from memories.actions.continuity import save_handoff, save_snapshot
from memories.actions.reorganise import delete_project, merge_projects, plan_merge, rename_project
from memories.actor import Actor
from memories.errors import Clash, Forbidden
from memories.models import Memory, Project, User
from memories.sync.rebuild import rebuild_from_files
from tests.cast import Person

SECRET = "Salaries are in bucket zanzibar."


def project(name):
    return Project.objects.get(name=name)


def mirrored(data_dir):
    return sorted(
        path.relative_to(data_dir).as_posix()
        for kind in ("md", "json")
        for path in data_dir.rglob(f"*.{kind}")
    )


def lose_the_database():
    call_command("flush", interactive=False)
    return Person("founder", admin=True, scopes=("read", "write", "review"))


def run(*words, typed=None):
    return CliRunner().invoke(project_command, words, input=typed)


def test_after_a_rename_the_old_name_leads_there_and_the_mirror_follows(transactional_db, data_dir, admin):
    target, source = admin.save(name="db"), admin.save("See [[shop/db]].", name="hint", project="blog")

    rename_project(admin.actor, project("shop"), "store")

    assert mirrored(data_dir) == [
        *(
            "memories/blog/hint.md",
            "memories/store/db.md",
            "private/projects/blog.json",
            "private/projects/store.json",
        ),
    ]
    assert 'project: "store"' in (data_dir / "memories/store/db.md").read_text()
    assert admin.save("More.", project="shop").project.name == "store"
    assert list(links.targets(admin.actor, source).values()) == [target]
    assert target.revisions.get().snapshot["project"] == "store"
    assert search.search(admin.actor, "node-07")[0].memory.project.name == "store"


def test_a_rename_takes_no_other_projects_name_and_can_go_back(admin, vault):
    shop = admin.save().project

    with pytest.raises(Clash, match="already names"):
        rename_project(admin.actor, shop, "VAULT")
    for name in ("store", "shop", "Shop"):
        rename_project(admin.actor, shop, name)

    assert (shop.name, [alias.name for alias in shop.aliases.all()]) == ("Shop", ["store"])


def test_a_merge_moves_everything_and_keeps_both_of_two_namesakes(admin, writer):
    admin.save("The shop's.", name="db")
    namesake = admin.save("The old shop's, on node-07.", name="db", project="old")
    private = writer.save("Mine.", project="old", private=True)
    waiting = actions.update_memory(writer.actor, namesake.pk, {"tags": ["ops"]}).proposal
    save_handoff(writer.actor, "old", {"summary": "Half done."})

    merge = merge_projects(admin.actor, project("old"), project("shop"))

    assert merge.renamed == ["db (old)"]
    assert (
        access.get_memory(writer.actor, private.pk).project
        == Project.objects.get()
        == access.project_named("old")
    )
    assert continuity.latest_handoff(writer.actor, "shop").summary == "Half done."
    assert access.history(writer.actor, namesake).count() == 2
    assert search.search(writer.actor, "node-07")[0].memory.project.name == "shop"
    assert actions.approve_proposal(admin.actor, waiting.pk).memory.tags == ["ops"]


@pytest.mark.parametrize(("older", "newer"), [("old", "shop"), ("shop", "old")])
def test_of_two_snapshots_for_one_branch_a_merge_keeps_the_older_as_a_handoff(admin, writer, older, newer):
    save_snapshot(writer.actor, older, {"task": "Refunds", "summary": "Half done.", "next_step": "Test it."})
    save_snapshot(writer.actor, newer, {"task": "Invoices"})
    save_snapshot(writer.actor, "old", {"task": "Logo", "branch": "design"})

    merge = merge_projects(admin.actor, project("old"), project("shop"))

    assert sorted(one.task for one in access.snapshots(writer.actor, "shop")) == ["Invoices", "Logo"]
    handoff = access.handoffs(writer.actor, "shop").get()
    assert (handoff.summary, handoff.next_step) == ("Refunds\n\nHalf done.", "Test it.")
    assert not access.handoffs(admin.actor).exists()
    assert "a handoff of their own (1 in all)" in merge.notice


def test_a_merge_that_widens_is_confirmed_and_leaves_the_past_behind(admin, outsider, vault):
    shop, memory = admin.save().project, admin.save(SECRET, project="vault")
    actions.update_memory(admin.actor, memory.pk, {"body": "Ask about salaries."})
    stale = plan_merge(admin.actor, vault, shop).fingerprint
    actions.configure_project(admin.actor, shop, auto_approve=True)

    with pytest.raises(Clash, match="Everyone on the team would newly read"):
        merge_projects(admin.actor, vault, shop)
    with pytest.raises(Clash, match="changed after"):
        merge_projects(admin.actor, vault, shop, fingerprint=stale, widen=True)
    merge_projects(admin.actor, vault, shop, widen=True)

    assert [access.history(one.actor, memory).count() for one in (admin, outsider)] == [3, 1]


def test_only_an_empty_project_is_deleted_and_its_past_stays_hidden(admin, writer, outsider, vault):
    memory = admin.save(SECRET, project="vault")
    with pytest.raises(Clash, match="it has memories"):
        delete_project(admin.actor, vault)
    actions.update_memory(admin.actor, memory.pk, {"body": "Ask.", "project": "shop"}, widen=True)
    with pytest.raises(Forbidden):
        delete_project(writer.actor, vault)

    delete_project(admin.actor, vault)
    actions.ensure_project(outsider.actor, "vault")

    assert access.history(outsider.actor, memory).count() == 1
    assert access.events(admin.actor).filter(text="made writer a writer, in vault").exists()


def test_the_commands_ask_before_they_merge_or_delete(admin, vault):
    admin.save(project="vault")
    assert "It is new" in run("set", "shop", "--verbosity", "quiet").output
    assert "shop\topen, quiet" in run("list").output
    run("rename", "shop", "store")

    assert "would newly read" in run("merge", "vault", "store", typed="n\n").output
    refused = run("merge", "vault", "store", "--yes")
    assert (refused.exit_code, "--widen" in refused.output) == (1, True)
    assert "not empty" in run("delete", "vault", "--yes").output
    assert run("merge", "vault", "store", "--yes", "--widen").exit_code == 0
    assert Memory.objects.get().project.name == "store"


@pytest.mark.parametrize("name", ["vault", "VAULT", "safe"])
def test_a_write_after_the_database_is_lost_does_not_open_a_project(transactional_db, admin, vault, name):
    admin.save(SECRET, project="vault")
    actions.add_alias(admin.actor, vault, "safe")
    actions.configure_project(admin.actor, vault, verbosity="quiet")
    actions.set_member(admin.actor, vault, Person("visitor", guest=True).user, "reader")
    founder = lose_the_database()

    with pytest.raises(Forbidden):
        Person("stranger").save(project=name)
    founder.save(project=name)
    assert rebuild_from_files().problems == []

    back = Project.objects.get()
    assert (back.name, back.restricted, back.verbosity, back.memories.count()) == ("vault", True, "quiet", 2)
    assert back.memberships.count() == 4 and User.objects.get(username="visitor").is_guest


@pytest.mark.parametrize("fate", ["deleted", "damaged"])
def test_nor_does_it_when_the_projects_file_is_lost_too(transactional_db, data_dir, admin, vault, fate):
    admin.save(SECRET, project="vault")
    file = data_dir / "private/projects/vault.json"
    file.unlink() if fate == "deleted" else file.write_text("{")

    lose_the_database().save(project="vault")
    rebuild_from_files()

    assert project("vault").restricted
    assert not list((data_dir / "memories").rglob("*.md"))


def test_a_file_does_not_open_a_restricted_project(transactional_db, data_dir, vault):
    file = data_dir / "private/projects/vault.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"restricted": False}))

    assert "stays restricted" in rebuild_from_files().problems[0]
    assert project("vault").restricted


def test_a_deleted_project_does_not_come_back_from_the_mirror(transactional_db, data_dir, vault):
    delete_project(Actor.job("test"), vault)

    assert mirrored(data_dir) == []
