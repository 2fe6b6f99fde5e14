"""Bringing the database up to this release."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from hippocampus.operations import backups, releases
from memories.search import index

logger = logging.getLogger(__name__)

_POSTGRES_MIGRATION_LOCK = 0x68697071


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    # `serve` and `user add`, or two machines, may both be the first to meet a database.
    with (settings.DATA_DIR / "migrate.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        cursor = connection.cursor()
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [_POSTGRES_MIGRATION_LOCK])
        try:
            yield
        finally:
            if connection.vendor == "postgresql":
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_POSTGRES_MIGRATION_LOCK])


def migrate() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        releases.refuse_newer(applied, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if applied:
                logger.info("Backed up to %s before migrating.", backups.make_and_prune("before-migration"))
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        index.upgrade()
