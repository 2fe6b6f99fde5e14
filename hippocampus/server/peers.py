"""The other servers on one PostgreSQL database, known by the name that each gives its connections."""

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from memories.errors import Invalid
from memories.sql import fetch

_PREFIX = "hippocampus serve "


def running() -> set[str]:
    if connection.vendor != "postgresql":
        return set()
    sql = """SELECT application_name FROM pg_stat_activity
        WHERE datname = current_database() AND starts_with(application_name, %s)"""
    return {name for (name,) in fetch(sql, [_PREFIX])}


def join() -> None:
    """A worker drops every job that another key has signed, so all must have the same."""
    if connection.vendor != "postgresql":
        return
    name = _PREFIX + salted_hmac("hippocampus.peers", "", algorithm="sha256").hexdigest()[:8]
    connection.settings_dict["OPTIONS"]["application_name"] = name
    connection.close()
    if running() - {name}:
        raise Invalid(
            "Another server on this database has a different secret key. Give all of them one shared "
            f"HIPPOCAMPUS_DATA (this one has {settings.DATA_DIR}), and the same HIPPOCAMPUS_SECRET_KEY if any."
        )
