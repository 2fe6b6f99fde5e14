import json
import zipfile

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from hippocampus.operations import backups, restoring, schema
from memories import actions, search
from memories.errors import Invalid
from memories.models import Memory

pytestmark = pytest.mark.django_db(transaction=True)


def rewritten(path, member, change):
    target = path.with_name("changed.zip")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return target


def test_a_restore_brings_back_users_tokens_history_index_and_mirror(data_dir, reviewer):
    memory, api = reviewer.save("On node-07.", name="db"), reviewer.api
    actions.update_memory(reviewer.actor, memory.pk, {"body": "On node-08."})
    backup = backups.make()
    actions.update_memory(reviewer.actor, memory.pk, {"body": "On node-09."})
    reviewer.save("Later.", name="later")
    reviewer.user.tokens.all().delete()

    restored = restoring.restore(backup, keep_newer=False)

    assert len(api.get(f"memories/{memory.pk}/revisions/").json()["results"]) == 2
    assert search.search(reviewer.actor, "node-08")[0].memory.body == "On node-08."
    assert [path.name for path in (data_dir / "memories/shop").iterdir()] == ["db.md"]
    assert "node-08" in (data_dir / "memories/shop/db.md").read_text()
    assert (restored.newer_files, restored.replaced.exists(), backups.newest(None)) == (2, True, backup)


def test_a_restore_can_keep_what_the_mirror_gained_since(reviewer):
    backup = backups.make()
    reviewer.save("Later.")

    restoring.restore(backup, keep_newer=True)

    assert Memory.objects.get().body == "Later."


def newer(manifest):
    return json.dumps(json.loads(manifest) | {"migrations": [["memories", "9999_future"]]})


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("manifest.json", newer, "newer release"),
        ("manifest.json", lambda _: "[]", "damaged"),
        ("database", lambda data: data[:9999], "damaged"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(reviewer, member, change, cause):
    bad = rewritten(backups.make(), member, change)
    reviewer.save()

    with pytest.raises(Invalid, match=cause):
        restoring.restore(bad, keep_newer=False)
    assert Memory.objects.count() == 1


def test_only_the_newest_nightly_backups_are_kept(settings):
    settings.BACKUPS_KEPT = 2
    by_hand = backups.make()

    for _ in range(3):
        backups.nightly()

    assert (len(backups.existing("nightly")), by_hand.exists()) == (2, True)


def test_a_store_from_a_newer_release_is_refused():
    recorder = MigrationRecorder(connection)
    recorder.record_applied("memories", "9999_future")
    try:
        with pytest.raises(Invalid, match="newer release"):
            schema.migrate()
    finally:
        recorder.record_unapplied("memories", "9999_future")


def test_a_backup_is_made_before_a_migration():
    schema.migrate()
    assert backups.existing() == []
    # This one changes no table, so it can run a second time.
    MigrationRecorder(connection).record_unapplied("admin", "0003_logentry_add_action_flag_choices")

    schema.migrate()

    assert len(backups.existing("before-migration")) == 1


def test_backup_runs_beside_the_server_and_restore_does_not(server):
    path = server.run("backup").stdout.strip()

    refused = server.run("restore", path, check=False)

    assert zipfile.is_zipfile(path)
    assert "Stop it before you restore" in refused.stderr
