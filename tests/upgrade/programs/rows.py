"""Brings the store up to this code, as every command does, and prints each row of our tables by its key."""
# ruff: noqa: E402

import hashlib
import json

import django

django.setup()

from django.apps import apps

from hippocampus.server.schema import migrate


def plain(value):
    return hashlib.sha256(value).hexdigest() if isinstance(value, bytes | memoryview) else str(value)


migrate()
tables = {
    model._meta.label: {row[model._meta.pk.attname]: row for row in model._base_manager.values()}
    for app in ("memories", "connectors", "api")
    for model in apps.get_app_config(app).get_models(include_auto_created=True)
}
print(json.dumps(tables, default=plain))
