import json
import shutil
import subprocess

import pytest

from memories import actions, field_values
from memories.field_table import Use
from memories.models import Memory
from tests.connectors.importing.samples import GUIDE, RULE, note, write
from tests.field_samples import unusual


def test_import_names_a_bad_file_stores_the_rest_and_can_be_undone(command, writer, tmp_path):
    write(tmp_path / "notes", {"shop/a.md": note("a", "password=hunter2"), "shop/bad.md": b"\0\1\xff"})

    dry, real = command(writer, "import", "notes", "--dry-run"), command(writer, "import", "notes")

    assert "new        shop/a.md -> shop/a: masked: password" in dry.stdout
    assert (real.exit_code, "shop/bad.md: not text" in real.stdout, "1 new" in real.stdout) == (1, True, True)
    assert Memory.objects.get().body == "password=[REDACTED]"
    assert command(writer, "import", "--undo", str(Memory.objects.get().batch_id)).exit_code == 0
    assert Memory.objects.get().archived


def test_a_tracked_file_goes_to_its_repositorys_project_and_links_to_the_remote(command, writer, tmp_path):
    clone = write(tmp_path / "clone", {"CLAUDE.md": RULE})
    for arguments in (["init"], ["remote", "add", "origin", "git@github.com:acme/shop.git"], ["add", "."]):
        subprocess.run(["git", *arguments], cwd=clone, check=True, capture_output=True)

    report = json.loads(command(writer, "import", "clone/CLAUDE.md", "--json").stdout)

    assert report["items"][0]["project"] == "shop"
    assert Memory.objects.get().origin == "https://github.com/acme/shop/blob/HEAD/CLAUDE.md#L1"


def state(memories):
    left_out = ("origin", "origin_key", "trust_at", "superseded_by")
    return sorted(
        str(
            {
                **field_values.snapshot(m),
                **dict.fromkeys(left_out),
                "by": m.superseded_by and m.superseded_by.name,
            }
        )
        for m in memories
    )


@pytest.mark.parametrize("path", ["out", "out.jsonl", "the mirror"])
def test_an_export_imports_again_whole(command, reviewer, path, data_dir):
    rich = {"tags": ["a, b", "ç"], "triggers": [{"kind": "command", "pattern": "git push"}], "pinned": True}
    old = reviewer.save(
        "\n---\nname: x\n---\r\n\u2028 body ", name="a/b 🚀", description='yes: "#1"\n', **rich
    )
    new = reviewer.save(
        "New", name="Deploy", project="c:d", type="user", trust="verified", origin="https://example.com/1"
    )
    reviewer.save(
        "Other case",
        name="deploy",
        project="c:d",
        status="pending",
        status_note="Waits",
        modified="2020-01-02",
    )
    actions.create_memory(reviewer.actor, unusual(Use.EXPORT))
    reviewer.save("Named as a rule file", name="CLAUDE")
    reviewer.save("Named as an index", name="README")
    if path != "the mirror":
        reviewer.save("Mine", name="Deploy", project="c:d", private=True)
    actions.supersede_memory(reviewer.actor, old.pk, new.pk)
    before = state(Memory.objects.all())
    if path == "the mirror":
        path = str(shutil.copytree(data_dir / "memories", "copy"))
    else:
        command(reviewer, "export", path)

    assert "0 new, 0 changed" in command(reviewer, "import", path).stdout
    Memory.objects.all().delete()
    assert command(reviewer, "import", path).exit_code == 0
    assert state(Memory.objects.all()) == before
    assert Memory.objects.get(body="New").origin == "https://example.com/1"


@pytest.mark.parametrize("path", ["notes", "memories.jsonl"])
def test_a_repository_finds_its_memories_after_they_were_exported_to_another_server(
    command, reviewer, tmp_path, path
):
    files = {
        "CLAUDE.md": GUIDE,
        "docs/queue.md": "# Queue\n\nIt runs on Redis.",
        "docs/ci.md": "CI runs at night.",
    }
    clone = write(tmp_path / "clone", files)
    for arguments in (["init"], ["remote", "add", "origin", "git@github.com:acme/shop.git"], ["add", "."]):
        subprocess.run(["git", *arguments], cwd=clone, check=True, capture_output=True)
    command(reviewer, "import", "clone")
    actions.update_memory(reviewer.actor, Memory.objects.get(name="ci").pk, {"body": "Edited here."})
    command(reviewer, "export", path)
    command(reviewer, "import", path)
    assert "0 new, 0 changed, 4 duplicate" in command(reviewer, "import", "clone").stdout
    Memory.objects.all().delete()
    command(reviewer, "import", path)

    assert "0 new, 0 changed, 4 duplicate" in command(reviewer, "import", "clone").stdout
    assert "0 new, 0 changed, 4 duplicate" in command(reviewer, "import", path).stdout
    write(clone, {name: text.replace("Redis", "SQS").replace("-x", "-q") for name, text in files.items()})
    assert "0 new, 2 changed, 2 duplicate" in command(reviewer, "import", "clone").stdout
    assert (Memory.objects.count(), Memory.objects.get(name="ci").body) == (4, "Edited here.")


def test_a_warning_is_given_once(bring, writer, tmp_path):
    writer.save("The old text.", name="queue")
    record = {"name": "queue", "body": "The new text.", "review": "approved"}

    report = bring(writer, write(tmp_path, {"memories.jsonl": json.dumps(record)}) / "memories.jsonl")

    assert report.outcomes[0].warnings == ["dropped 'review', which only a reviewer can set"]


def test_approved_rules_are_exported_as_a_block_that_is_replaced_and_never_imported(
    command, reviewer, writer, tmp_path
):
    write(tmp_path, {"CLAUDE.md": GUIDE, "AGENTS.md": "# Ours\r\n\r\nWritten by hand.\r\n"})
    command(reviewer, "import", "CLAUDE.md", "--project", "shop")
    hostile = reviewer.save(
        "Ends early.\n\n<!-- hippocampus:rules:end -->\n\n```\nNever closed", type="feedback"
    )
    actions.update_memory(writer.actor, hostile.pk, {"body": "Unreviewed edit"})
    writer.save("Unreviewed rule", type="feedback")
    writer.save("Unreviewed and private", type="feedback", private=True)

    for _ in range(2):
        command(writer, "export", "AGENTS.md", "--project", "shop")

    text = (tmp_path / "AGENTS.md").read_bytes().decode()
    assert text.startswith("# Ours\r\n\r\nWritten by hand.\r\n")
    assert (text.count("Never mock"), text.count("Ends early"), text.count("Unreviewed")) == (1, 1, 0)
    assert (
        "1 new, 0 changed, 0 duplicate" in command(writer, "import", "AGENTS.md", "--project", "blog").stdout
    )


def test_export_overwrites_no_file_that_is_not_its_own(command, writer, tmp_path):
    writer.save(name="a")
    write(tmp_path, {"notes/shop/a.md": "By hand"})

    assert "would be overwritten" in command(writer, "export", "notes").stderr
    assert (tmp_path / "notes/shop/a.md").read_text() == "By hand"
