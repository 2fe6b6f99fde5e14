import importlib.util
import re
import socket
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from hippocampus.settings.environment import DATA_DIR, env

_VARIABLE = "HIPPOCAMPUS_DATABASE_URL"


def sqlite_settings(folder: Path) -> dict[str, Any]:
    return {
        "ENGINE": "memories.sqlite",
        "NAME": folder / "hippocampus.sqlite3",
        "CONN_MAX_AGE": None,
        # A write that was acknowledged survives a power cut.
        "OPTIONS": {"init_command": "PRAGMA synchronous = FULL"},
    }


def postgres_settings(url: str) -> dict[str, Any]:
    """No message quotes the URL, which holds a password."""
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(f"{_VARIABLE} must start with postgres://. Leave it unset for SQLite.")
    if importlib.util.find_spec("psycopg") is None:
        raise ImproperlyConfigured(f"{_VARIABLE} is set: install `hippocampus-team[postgres]` to use it.")
    from psycopg import ProgrammingError, conninfo

    try:
        options = conninfo.conninfo_to_dict(url)
    except (ProgrammingError, UnicodeError):
        options = {}
    if not options.get("dbname") or "@" in str(options.get("host")):
        raise ImproperlyConfigured(
            f"{_VARIABLE} is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE, with only libpq's "
            "parameters after it. Percent-encode any of @ / ? % in the password."
        )
    return {
        "ENGINE": "memories.postgres",
        "NAME": options.pop("dbname"),
        **{name.upper(): options.pop(name, "") for name in ("user", "password", "host", "port")},
        "CONN_MAX_AGE": None,
        # Each request and job checks its connection first, so a database restart fails only those under way.
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"connect_timeout": 10, "keepalives_idle": 15, "keepalives_interval": 5, **options},
    }


_url = env.str("DATABASE_URL", "").strip()
DATABASES = {"default": postgres_settings(_url) if _url else sqlite_settings(DATA_DIR)}

# Machines on one PostgreSQL share the data folder. This goes into the names of the files that each has its own of.
MACHINE_SUFFIX = "." + re.sub(r"[^\w.-]", "-", socket.gethostname()) if _url else ""
MODEL_SOCKET = DATA_DIR / f"model{MACHINE_SUFFIX}.sock"
