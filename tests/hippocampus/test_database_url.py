import importlib.util

import pytest
from django.core.exceptions import ImproperlyConfigured

from hippocampus.settings.database import postgres_settings


def test_a_url_is_read_as_libpq_reads_it():
    found = postgres_settings("postgresql://app:p%40ss@127.0.0.1:6543/team?sslmode=require")

    assert [found[key] for key in ("USER", "PASSWORD", "PORT", "NAME")] == ["app", "p@ss", "6543", "team"]
    assert found["OPTIONS"]["sslmode"] == "require"


@pytest.mark.parametrize(
    "url",
    [
        "mysql://app:hunter2@db/team",
        "postgres://app:hunter2@db",
        "postgres://app:hunter2%zz@db/team",
        "postgres://app:x@hunter2@db/team",
        "postgres://app:hunter2@db/team?colour=red",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(ImproperlyConfigured, match="HIPPOCAMPUS_DATABASE_URL") as refusal:
        postgres_settings(url)

    assert "hunter2" not in str(refusal.value)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)

    with pytest.raises(ImproperlyConfigured, match=r"hippocampus-team\[postgres\]"):
        postgres_settings("postgres://db/team")
