from pathlib import Path

import pytest
from click.testing import CliRunner
from django.db import connection

from hippocampus.cli.purge import purge_command
from memories import actions, fields, search
from memories.actions.continuity import add_events, save_handoff
from memories.actions.purge import purge_secret, purge_user
from memories.errors import Forbidden, Invalid
from memories.models import Memory
from memories.redaction import Redacted
from tests.cast import Person

pytestmark = pytest.mark.django_db(transaction=True)


def places_holding(word, data_dir):
    database = Path(connection.settings_dict["NAME"])
    paths = [
        *data_dir.rglob("*"),
        *(database.parent.glob(f"{database.name}*") if connection.vendor == "sqlite" else ()),
    ]
    return [
        path
        for path in paths
        if word in path.name or (path.is_file() and word.encode() in path.read_bytes().lower())
    ]


def test_a_secret_leaves_every_version_the_index_and_the_files(data_dir, admin, writer):
    secret = "Quokka_Zebra77"
    current, edited = (
        admin.save(f"{secret} opens the door.", tags=[secret]),
        admin.save(f"It was {secret}.", name="old"),
    )
    actions.update_memory(
        admin.actor, edited.pk, {"body": "It is in the vault."}, reason=f"Took out {secret}"
    )
    actions.update_memory(writer.actor, edited.pk, {"body": f"Or {secret}?"})
    save_handoff(writer.actor, "shop", {"summary": f"Tried {secret}"})
    assert places_holding("quokka", data_dir)

    assert purge_secret(admin.actor, secret) >= 5

    assert places_holding("quokka", data_dir) == []
    assert search.search(writer.actor, secret) == []
    assert Memory.objects.get(pk=current.pk).body == "[purged] opens the door."


def test_only_an_admin_purges_and_never_a_common_word(admin, reviewer):
    with pytest.raises(Forbidden):
        purge_secret(reviewer.actor, "Quokka_Zebra77")
    for word in ("the", "approved"):
        with pytest.raises(Invalid):
            purge_secret(admin.actor, word)


@pytest.mark.parametrize("keep_approved", [False, True])
def test_a_persons_data_and_name_go(data_dir, admin, vault, keep_approved):
    leaver = Person("departed", email="departed@example.com")
    actions.set_member(admin.actor, vault, leaver.user, "writer")
    leaver.save("My quokka diary.", private=True)
    shared, others = leaver.save("For the team."), admin.save("Not theirs.")
    actions.update_memory(leaver.actor, others.pk, {"body": "Improved."})
    for memory in (shared, others):
        actions.approve_memory(admin.actor, memory.pk)
    actions.update_memory(leaver.actor, others.pk, {"body": "More quokka."})
    save_handoff(leaver.actor, "shop", {"summary": "Fed the quokka"})
    api = leaver.api

    purge_user(admin.actor, leaver.user, keep_approved=keep_approved)

    assert places_holding("quokka", data_dir) + places_holding("departed", data_dir) == []
    assert set(Memory.objects.values_list("body", flat=True)) == {"Improved."} | (
        {"For the team."} if keep_approved else set()
    )
    assert api.get("memories/").status_code == 401


def test_a_scan_lists_what_was_stored_unmasked_and_the_chosen_ones_are_purged(
    data_dir, admin, writer, monkeypatch
):
    def run(*words):
        return CliRunner().invoke(purge_command, words)

    secret = "Xk9(quokka$vL7p"
    with monkeypatch.context() as patch:
        patch.setattr(fields, "redact", lambda text: Redacted(text, ()))
        memory = admin.save(f"DB_PASSWORD={secret}", name="db")
        actions.update_memory(writer.actor, memory.pk, {"body": f"mysql -p{secret}"})
        save_handoff(writer.actor, "shop", {"summary": f"The password is {secret}"})
        add_events(
            writer.actor, "shop", "one", [{"text": f"Tried {secret} in vain; <password>{secret}</password>"}]
        )
        common = admin.save("PGPASSWORD=postgres is for the postgres container.", name="local")

    listed = run("scan")
    assert (
        listed.exit_code == 1 and "quokka" not in listed.output and secret in run("scan", "--reveal").output
    )
    for place in (
        f"memory {memory.pk}",
        f"revision 1 of memory {memory.pk}",
        "proposal",
        "handoff",
        "trail event",
    ):
        assert place in listed.output
    first = next(line.split()[0] for line in listed.output.splitlines() if "<15 characters>" in line)

    assert "Nothing was purged" in run("found", first, "absent", "--yes").output
    assert "Purged 1 of 2" in run("found", first, "--yes").output
    assert places_holding("quokka", data_dir) == []
    run("found", "--all", "--yes")
    assert Memory.objects.get(pk=common.pk).body == "PGPASSWORD=[REDACTED] is for the postgres container."
    assert run("scan").exit_code == 0
