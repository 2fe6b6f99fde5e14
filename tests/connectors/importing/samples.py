"""Small inputs in each format, and a way to read them without a server."""

import io
import sqlite3
import zipfile
from contextlib import ExitStack

from connectors.formats.documents import Document
from connectors.formats.sources import open_tree
from connectors.importing.reading import Reading

RULE = "Never run migrations on Friday."
OTHER_RULE = "Always use pnpm instead of npm in this repository."

GUIDE = """\
# Shop

## Testing

- Run the unit tests with `pytest -x` before each commit.
  - Add `--slow` on release branches.
- Never mock the database in integration tests.

## Releasing

Tag the release like this:

```sh
git tag v1

# not a heading
- not a bullet
```
"""


def note(name, body="It runs on node-07.", **metadata):
    lines = "".join(f"  {key}: {value}\n" for key, value in metadata.items())
    return f"---\nname: {name}\ndescription: About {name}: the basics\nmetadata:\n{lines}---\n\n{body}\n"


def record(title, status, decision, date="2021-03-04", context="We require TLS on every hop."):
    """A decision record in Nygard's shape."""
    sections = f"## Status\n\n{status}\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}\n"
    return f"# 1. {title}\n\nDate: {date}\n\n{sections}"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def message(role, text, **extra):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}, **extra}


def chatgpt(*messages, id="c1", **extra):
    mapping = {"0": {"message": None, "parent": None}}
    for number, said in enumerate(messages, 1):
        mapping[str(number)] = {
            "message": message("user", said) if isinstance(said, str) else said,
            "parent": str(number - 1),
        }
    known = {
        "id": id,
        "title": f"Chat {id}",
        "create_time": 1_700_000_000.5,
        "current_node": str(len(messages)),
    }
    return {**known, "mapping": mapping, **extra}


def hippo_store(folder, rows):
    """Returns the open connection: while it lives, the rows are only in the write-ahead log."""
    (folder / ".hippo").mkdir()
    database = sqlite3.connect(folder / ".hippo/hippo.db")
    database.execute("PRAGMA journal_mode = WAL")
    columns = "id, content, created, tags_json, pinned, confidence, source, superseded_by, kind, scope"
    database.execute(f"CREATE TABLE memories ({columns})")
    for row in rows:
        database.execute(
            f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )
    database.commit()
    return database


class Read:
    def __init__(self, path, **options):
        with ExitStack() as stack:
            reading = Reading(open_tree(path, stack), **options)
            items = list(reading)
        self.formats = reading.formats
        documents = [item for item in items if isinstance(item, Document)]
        self.memories = [
            {"project": doc.project, **entry.fields} for doc in documents for entry in doc.entries
        ]
        self.bodies = [memory["body"] for memory in self.memories]
        self.left_out = {
            item.source: f"{item.result}: {item.reason}" for item in items if not isinstance(item, Document)
        }


def read(folder, name, content, **options):
    return Read(write(folder, {name: content}) / name, **options)
