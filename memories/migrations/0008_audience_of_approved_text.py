"""A proposed version that was approved as it stood holds nothing that the team cannot see."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import OuterRef, Subquery

_CHUNK = 500


def fill(apps: Apps, schema_editor: Any) -> None:
    revisions = apps.get_model("memories", "Revision").objects
    shared = revisions.filter(memory=OuterRef("memory"), version=OuterRef("version") + 1, readers_then="team")
    proposed = revisions.filter(readers_then="reviewers", reason="").annotate(
        after=Subquery(shared.values("snapshot"))
    )
    ids = [
        pk
        for pk, before, after in proposed.values_list("pk", "snapshot", "after").iterator(100)
        if after and all(after.get(name) == before[name] for name in before.keys() - {"review", "shelved_at"})
    ]
    for start in range(0, len(ids), _CHUNK):
        revisions.filter(pk__in=ids[start : start + _CHUNK]).update(readers_then="team")


class Migration(migrations.Migration):
    dependencies = [("memories", "0007_names_of_private_and_proposed")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
