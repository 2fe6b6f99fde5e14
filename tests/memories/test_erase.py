from pathlib import Path

import pytest
from django.db import connection

from memories import actions
from memories.actions.erase import erase_memories
from memories.actor import Actor
from memories.errors import Forbidden
from memories.mirror import paths
from memories.models import Memory
from memories.search import search
from memories.sync import edits

WORD = "zanzibarquux"


def files_holding(word, data_dir):
    found = [path for path in data_dir.rglob("*") if path.is_file()]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        found += [database, database.with_name(f"{database.name}-wal")]
    return [path.name for path in found if word in path.name or word.encode() in path.read_bytes()]


@pytest.mark.django_db(transaction=True)
def test_no_file_holds_an_erased_memory(admin, writer, data_dir):
    memory = admin.save(f"The {WORD} host is node-07.", name=WORD, tags=[WORD])
    kept = admin.save("The other host is node-17.")
    actions.update_memory(admin.actor, memory.pk, {"body": f"The {WORD} host is node-08. " * 400})
    actions.update_memory(writer.actor, memory.pk, {"description": f"About {WORD}"})
    file = paths.absolute(memory.mirror_path)
    file.write_text(file.read_text() + "Taken in.\n")
    edits.sync()
    file.write_text(file.read_text() + "Set aside.\n")
    actions.mark_memory(admin.actor, memory.pk, "pending")
    assert files_holding(WORD, data_dir).count(f"{WORD}.md") == 3

    erase_memories(admin.actor, [memory.pk], reason="Purged.")

    assert files_holding(WORD, data_dir) == []
    assert [hit.memory for hit in search(writer.actor, f"{WORD} host")] == [kept]
    assert paths.absolute(kept.mirror_path).exists()


@pytest.mark.django_db(transaction=True)
def test_a_note_added_by_hand_leaves_no_copy(admin, data_dir):
    note = paths.absolute(f"{paths.TEAM}/shop/hosts.md")
    note.parent.mkdir(parents=True)
    note.write_text(f"The {WORD} host is node-07.\n")
    edits.sync()

    erase_memories(admin.actor, [Memory.objects.get().pk], reason="Purged.")

    assert files_holding(WORD, data_dir) == []


def test_what_was_derived_turns_stale_and_loses_its_quote(admin):
    source = admin.save(f"We use {WORD}.")
    given = {"project": "shop", "body": "The host was chosen in May.", "evidence": source.body}
    derived = actions.create_memory(admin.actor, given, derived_from=[source]).memory

    erased = erase_memories(Actor.job("slack"), [source.pk], reason="Its source was deleted.")

    derived.refresh_from_db()
    assert erased.flagged == [derived]
    assert (derived.trust, derived.body) == ("stale", "The host was chosen in May.")
    assert derived.revisions.latest("version").reason == "Its source was deleted."
    assert WORD not in str(list(derived.revisions.values()))


def test_only_an_admin_erases(reviewer):
    memory = reviewer.save()

    with pytest.raises(Forbidden):
        erase_memories(reviewer.actor, [memory.pk], reason="No.")

    assert Memory.objects.exists()
