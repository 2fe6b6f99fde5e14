"""A hippo-memory store. Only its database is read: its Markdown mirrors do not say what was superseded."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from connectors.formats.documents import (
    Document,
    Entry,
    Item,
    Omission,
    Unreadable,
    list_of,
    summary,
    text_of,
)
from connectors.formats.sources import Source, Tree, local_source
from memories.redaction import mask

SQLITE_MAGIC = b"SQLite format 3\0"


def read(source: Source, tree: Tree) -> Iterator[Item]:
    # A copy, because even reading a database in WAL mode writes files beside it.
    with tempfile.TemporaryDirectory() as folder:
        for part, name in ((source, "hippo.db"), (_log(source, tree), "hippo.db-wal")):
            if part:
                with part.opener() as stream, (Path(folder) / name).open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        try:
            with closing(sqlite3.connect(Path(folder) / "hippo.db")) as database:
                for row in _rows(database):
                    yield _item(source, row)
        except sqlite3.Error as error:
            raise Unreadable(f"not a hippo-memory database: {error}") from None


def _log(source: Source, tree: Tree) -> Source | None:
    """The write-ahead log, which holds the newest rows."""
    if source.local and (file := Path(f"{source.local}-wal")).is_file():
        return local_source(file, "", "")
    return tree.sources.get(f"{source.path}-wal")


def _rows(database: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    database.execute("PRAGMA trusted_schema = OFF")
    database.text_factory = lambda data: data.decode(errors="replace")
    # A view or a computed column by that name would run whatever the file's maker wrote.
    is_table = database.execute(
        "SELECT 1 FROM sqlite_master WHERE name = 'memories' AND rootpage > 0"
    ).fetchone()
    columns = [row[1] for row in database.execute("PRAGMA table_info(memories)")] if is_table else []
    if not {"id", "content"} <= set(columns):
        raise Unreadable("not a hippo-memory database: it has no 'memories' table with 'id' and 'content'")
    columns = [name for name in columns if name.isidentifier()]
    for row in database.execute(f"SELECT {', '.join(f'[{name}]' for name in columns)} FROM memories"):
        yield dict(zip(columns, row, strict=True))


def _item(source: Source, row: dict[str, Any]) -> Item:
    label, content = f"{source.path}: {row['id']}", text_of(row["content"]).strip()
    if row.get("source") == "consolidation":
        return Omission(label, "a machine's merge of other rows")
    if row.get("kind") == "archived":
        return Omission(label, "it was archived")
    if not content:
        return Omission(label, "it is empty")
    fields: dict[str, Any] = {
        "description": summary(mask(content)),
        "body": content,
        "origin": f"{source.origin}#{row['id']}",
        "modified": row.get("created"),
        "pinned": str(row.get("pinned")).lower() in ("1", "true"),
        "layer": "semantic" if row.get("layer") in ("semantic", None) else "episodic",
        # Its "verified" is only the default for a new row: nobody checked it.
        "trust": row["confidence"] if row.get("confidence") in ("inferred", "stale") else "observed",
        "private": _is_private(row),
    }
    entry = Entry(fields)
    if row.get("superseded_by") or row.get("kind") == "superseded":
        fields["status"] = "superseded"
    try:
        fields["tags"] = [str(tag) for tag in list_of(json.loads(row.get("tags_json") or "[]")) if tag]
        # It tags each row with the last folders of the path where it was made, for its own ranking.
        fields["tags"] = [tag for tag in fields["tags"] if not tag.startswith("path:")]
    except (TypeError, ValueError, RecursionError):
        entry.warnings.append("its tags are not valid JSON, and were left out")
    successor, project = str(row.get("superseded_by") or ""), text_of(row.get("origin_project")).strip()
    return Document(label, f"hippo:{row['id']}", source.origin, [entry], project, str(row["id"]), successor)


def _is_private(row: dict[str, Any]) -> bool:
    scope = text_of(row.get("scope")).lower()
    is_closed = any(word in scope for word in ("private", "personal", "unknown")) or scope.startswith("user:")
    return is_closed or row.get("tenant_id") not in (None, "", "default") or row.get("kind") == "raw"
