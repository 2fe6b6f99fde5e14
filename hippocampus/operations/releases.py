"""Telling a store that a newer release wrote, which this one could damage."""

from collections.abc import Collection

from django.db.migrations.loader import MigrationLoader

from hippocampus import __version__
from memories.errors import Invalid

OUR_APPS = ("memories", "connectors", "api")


def refuse_newer(applied: Collection[tuple[str, str]], what: str) -> None:
    known = MigrationLoader(None).graph.nodes
    unknown = sorted(f"{app}.{name}" for app, name in applied if app in OUR_APPS and (app, name) not in known)
    if unknown:
        raise Invalid(
            f"{what} was written by a newer release of Hippocampus than this one ({__version__}): it has the "
            f"migration {unknown[0]}. Upgrade Hippocampus, or restore a backup from before the upgrade."
        )
