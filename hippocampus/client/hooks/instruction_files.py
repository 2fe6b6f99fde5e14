"""The repository's instruction files that an agent loads by itself, so that it is not told their rules again."""

from __future__ import annotations

import os

from connectors.agents.events import Event
from hippocampus.client import files
from memories.instruction_marks import MOST_MARKS, marks_of

_MOST_FILES = 200
_MOST_CHARS = 300_000


def loaded_marks(kind: type[Event], root: str, folder: str, edited: list[str]) -> str:
    """The marks of all that is loaded in `folder`, and by working on the `edited` paths of the repository."""
    touched = [os.path.dirname(os.path.join(root, path)) for path in edited if kind.loads_instructions_later]
    folders = dict.fromkeys(one for last in (folder, *touched) for one in _down_to(root, last))
    waiting = [(path, 0) for one in folders for path in _files_in(kind, one)]
    seen, text = set(), ""
    for path, hops in waiting:
        path = os.path.realpath(path)
        if path in seen or not files.is_inside(path, root) or not _is_small_file(path):
            continue
        seen.add(path)
        content = files.read_text(path)
        if not kind.loads_rule(path, content):
            continue
        text += f"\n{content}"
        if len(seen) >= _MOST_FILES or len(text) > _MOST_CHARS:
            break
        if hops < kind.import_hops and kind.follows_imports_in(path):
            waiting += [(os.path.join(os.path.dirname(path), name), hops + 1) for name in _imports(content)]
    if not text:
        return ""
    from memories.redaction import redact

    # The server's copy is masked too, and no checksum of a secret leaves the machine.
    return "".join(list(dict.fromkeys(marks_of(redact(text[:_MOST_CHARS]).text)))[:MOST_MARKS])


def _down_to(root: str, folder: str) -> list[str]:
    folder = os.path.realpath(folder)
    parts = os.path.relpath(folder, root).split(os.sep) if files.is_inside(folder, root) else []
    return [os.path.normpath(os.path.join(root, *parts[:depth])) for depth in range(len(parts) + 1)]


def _files_in(kind: type[Event], folder: str) -> list[str]:
    found = []
    for names in kind.instruction_files:
        found += [path for name in names if os.path.isfile(path := os.path.join(folder, name))][:1]
    for rules, ending in kind.rule_folders.items():
        for parent, _, entries in os.walk(os.path.join(folder, rules)):
            found += [os.path.join(parent, name) for name in sorted(entries) if name.endswith(ending)]
    return found


def _is_small_file(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) <= 4 * _MOST_CHARS


def _imports(text: str) -> list[str]:
    outside_code = " ".join(text.replace("\0", " ").split("```")[::2])
    words = (word.lstrip("(") for word in outside_code.split())
    return [word[1:].rstrip(".,;:)") for word in words if word.startswith("@") and len(word) < 300]
