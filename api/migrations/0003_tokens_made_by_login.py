"""Marks the stored tokens that `hippocampus login` made, which the audit log tells, and ties them to their machines."""

import datetime as dt
from typing import Any

from django.apps.registry import Apps
from django.db import migrations


def fill(apps: Apps, schema_editor: Any) -> None:
    Token, Machine = (apps.get_model("api", name) for name in ("Token", "Machine"))
    for event in apps.get_model("memories", "Event").objects.filter(source="login"):
        moment = (event.created - dt.timedelta(seconds=5), event.created)
        for token in Token.objects.filter(user=event.actor_id, created__range=moment).exclude(name=""):
            if event.text.startswith(f"made the token {token.name} for "):
                token.by_login = True
                token.save(update_fields=["by_login"])
                token.machines.add(*Machine.objects.filter(user=token.user_id, name=token.name))


class Migration(migrations.Migration):
    dependencies = [("api", "0002_tokens_of_machines"), ("memories", "0001_initial")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
