"""Each check can fail: a copy of the release is damaged in every way that they look for."""

import shutil
import subprocess

import pytest

from tests.upgrade.comparing import broken_promises, lost_values
from tests.upgrade.release import Code, NoHistory, install

LOSING_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("memories", "0002_search_backend")]
    operations = [
        migrations.RunSQL("DELETE FROM memories_scratchitem"),
        migrations.RunSQL("UPDATE memories_memory SET body = 'Lost' WHERE name = 'cdn'"),
    ]
"""
# What the check must say -> the file, a text in it, and what that becomes.
SURFACE_DAMAGE = {
    "gone: route /api/mark": ("api/legacy/urls.py", '"mark"', '"marks"'),
    "gone: POST /api/v1/search/ request: query": ("api/v1/search.py", "    query = ", "    q = "),
    "gone: GET /api/v1/memories/{}/ reply: backlinks": (
        "api/v1/presenters.py",
        "    backlinks = ",
        "    back = ",
    ),
    "gone: tool list_pending: offset": ("api/mcp/memories.py", "offset", "start"),
    "now required: tool report_outcome: why": ("api/mcp/upkeep.py", "good: bool,", "good: bool, why: str,"),
    "gone: command hippocampus nightly": ("hippocampus/cli/__init__.py", '"nightly": f', '# "nightly": f'),
    "gone: command hippocampus sync: --full": ("hippocampus/cli/sync.py", '"--full"', '"--all"'),
    "gone: variable HIPPOCAMPUS_BACKUP_DIR": (
        "hippocampus/settings/deployment.py",
        '"BACKUP_DIR"',
        '"BACKUPS"',
    ),
    "gone: variable HIPPOCAMPUS_OIDC_CLIENT_ID": ("hippocampus/settings/accounts.py", '"CLIENT_ID"', '"ID"'),
    "gone: option hold": ("hippocampus/client/config.py", '"hold"', '"wait"'),
    "gone: model memories.Digest: problem": ("memories/models/users.py", "    problem = ", "    trouble = "),
    "gone: job hippocampus.operations.retention.apply": (
        "hippocampus/operations/retention.py",
        "def apply",
        "def go",
    ),
    "gone: name memories.actions.log_event: project": (
        "memories/actions/audit.py",
        "text: str, project",
        "text: str, _",
    ),
    "gone: name memories.names.slug: name: in position 1": (
        "memories/names.py",
        "slug(name: str)",
        "slug(*, name: str)",
    ),
    "now required: name memories.lookup.similar_names: limit": ("memories/lookup.py", "int = 8", "int"),
    "gone: name memories.models.Memory.is_shared": (
        "memories/models/memory.py",
        "def is_shared",
        "def shared",
    ),
    "gone: name connectors.capture.extract": ("connectors/capture/__init__.py", ", extract\n", "\n"),
    "gone: name memories.mirror.files.FORMAT": ("memories/mirror/files.py", "FORMAT", "LAYOUT"),
    "gone: name hippocampus.wsgi": ("hippocampus/wsgi.py", "import os", "import nothing"),
}
REPLY_DAMAGE = {
    "gone: POST /api/mark: chunks": ("api/legacy/notes.py", '"chunks"', '"parts"'),
    "gone: tool read_memory: links_to": ("api/legacy/notes.py", '"links_to"', '"links"'),
    "gone: GET /mine/": ("templates/mine.html", "{% endblock %}", "{% broken %}"),
}


def damaged(released, folder, damage):
    shutil.copytree(released.root, folder)
    for name, text, replacement in damage.values():
        source = (folder / name).read_text()
        assert text in source, name
        (folder / name).write_text(source.replace(text, replacement))
    return Code(folder)


def test_each_kind_of_loss_from_the_surface_is_named(released, surface, tmp_path):
    code = damaged(released, tmp_path / "code", SURFACE_DAMAGE)

    assert (
        set(SURFACE_DAMAGE) - set(broken_promises(surface, code.run("surface", tmp_path, surface))) == set()
    )


def test_lost_rows_values_fields_and_pages_are_named(released, stored, replies, store, tmp_path):
    code = damaged(released, tmp_path / "code", REPLY_DAMAGE)
    (code.root / "memories" / "migrations" / "0003_losing.py").write_text(LOSING_MIGRATION)

    lost = "\n".join(lost_values(stored, code.run("rows", store)))

    assert "'The bug needs two tabs open' became 'nothing'" in lost
    assert "'Fastly serves images.' became 'Lost'" in lost
    assert set(REPLY_DAMAGE) - set(broken_promises(replies, code.run("replies", store, replies))) == set()


def test_a_checkout_without_the_release_says_how_to_get_it(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)

    with pytest.raises(NoHistory, match="git fetch --unshallow"):
        install(tmp_path / "code", tmp_path)
