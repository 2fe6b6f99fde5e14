"""What the release stored opens whole with today's code."""

import shutil

from tests.upgrade.comparing import assert_none, broken_promises, lost_values
from tests.upgrade.release import TODAY

# The release's files did not hold these.
NOT_MIRRORED = ("id", "batch_id", "served_count", "last_served_at", "last_useful_at")


def test_the_release_filled_every_table(stored):
    assert len(stored) > 40
    assert [table for table, rows in stored.items() if not rows] == []


def test_the_database_keeps_every_value(stored, store):
    assert_none(lost_values(stored, TODAY.run("rows", store)))


def test_work_goes_on_where_the_release_left_it(store):
    edited = store / "data" / "memories" / "shop" / "cdn.md"
    edited.write_text(edited.read_text().replace("Fastly serves", "Fastly caches"))

    told = TODAY.run("carry_on", store, embedder=None)

    assert (told["signed_in"], told["secret"]) == ("writer", "a-signing-secret")
    assert told["found"] == ["Café ☕ ordering"] * 2
    assert told["synced"] == {"counts": {"proposed": 1}, "problems": []}
    assert (set(told["restored"]), set(told["approved"]), set(told["scheduled"])) == ({True},) * 3
    assert "memories.upkeep.on_write.follow_up" in told["jobs"]
    assert told["nightly"] == []


def test_every_page_and_route_answers_with_its_fields(replies, store):
    assert_none(broken_promises(replies, TODAY.run("replies", store, replies)))


def test_a_backup_restores_every_value(stored, filled, tmp_path):
    TODAY.server(tmp_path).run("restore", filled.backup)

    assert_none(lost_values(stored, TODAY.run("rows", tmp_path)))


def as_mirrored(rows):
    """Each memory by its uid, with what it refers to named as its file does, since a rebuild gives new ids."""
    memories, projects, users = (rows[f"memories.{model}"] for model in ("Memory", "Project", "User"))
    named = {
        row["uid"]: {field: value for field, value in row.items() if field not in NOT_MIRRORED}
        | {
            "project_id": projects[str(row["project_id"])]["name"],
            "author_id": users[str(row["author_id"])]["username"],
            "superseded_by_id": memories.get(str(row["superseded_by_id"]), {}).get("uid"),
        }
        for row in memories.values()
    }
    settings = ("restricted", "auto_approve", "half_life_days")
    return {
        "memories.Memory": named,
        "memories.Project": {row["name"]: {one: row[one] for one in settings} for row in projects.values()},
    }


def test_the_mirror_alone_rebuilds_every_memory(stored, filled, tmp_path):
    for folder in ("memories", "private"):
        shutil.copytree(filled.folder / "data" / folder, tmp_path / "data" / folder)

    TODAY.server(tmp_path).run("sync", "--full")

    assert_none(lost_values(as_mirrored(stored), as_mirrored(TODAY.run("rows", tmp_path))))
