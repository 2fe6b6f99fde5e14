"""Where the agents keep their transcripts on this machine."""

import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from connectors.formats.transcripts import LINE_BYTES, Turn
from connectors.formats.transcripts.opencode import stored_sessions
from connectors.formats.transcripts.turns import as_record, parse_json, text_of
from hippocampus.client import files
from hippocampus.client.git import lines
from hippocampus.client.install.agents import claude_folder
from hippocampus.client.repository import Repository, locate

_LINES_TO_FIND_THE_FOLDER = 50


class Found(NamedTuple):
    agent: str
    session: str
    path: Path
    folder: str


def transcript_path(agent: str, given: str | None) -> Path | None:
    path = Path(given).expanduser() if given else _opencode_database() if agent == "opencode" else None
    return path if path and path.is_file() else None


def _opencode_database() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode", "opencode.db")


def prompt_id(turn: Turn) -> str:
    """The same for a prompt and for its copy in a fork."""
    return hashlib.sha256(f"{turn.at} {turn.text}".encode(errors="replace")).hexdigest()[:16]


def earlier_sessions(repository: Repository, days: int) -> Iterator[Found]:
    """Those that began in this repository, its subfolders or its worktrees, and went on in the last days."""
    listed = lines(repository, "worktree", "list", "--porcelain") if repository.is_git else []
    roots = {repository.root, *(line[9:] for line in listed if line.startswith("worktree "))}
    since = time.time() - days * 86400
    for found in (*_of_claude_code(roots, since), *_of_codex(since), *_of_opencode(since)):
        if Path(found.folder).is_dir():
            other = locate(found.folder)
            # Not a repository of its own that lies inside this one.
            is_ours = other.main_root == repository.main_root or not other.is_git
            if is_ours and any(files.is_inside(os.path.realpath(found.folder), root) for root in roots):
                yield found
        elif any(files.is_inside(found.folder, root) for root in roots):
            yield found._replace(folder=repository.root)


def _changed_since(paths: Iterator[Path], since: float) -> Iterator[Path]:
    return (path for path in paths if files.age(path) <= time.time() - since)


def _first_folder(path: Path) -> tuple[str, dict[str, object]]:
    with suppress(OSError), path.open("rb") as file:
        for line in islice(iter(lambda: file.readline(LINE_BYTES), b""), _LINES_TO_FIND_THE_FOLDER):
            record = as_record(parse_json(line))
            record = as_record(record.get("payload")) or record
            if folder := text_of(record.get("cwd")):
                return folder, record
    return "", {}


def _of_claude_code(roots: set[str], since: float) -> Iterator[Found]:
    filed_under = {re.sub(r"[^A-Za-z0-9]", "-", root): root for root in roots}
    for path in _changed_since(claude_folder().glob("projects/*/*.jsonl"), since):
        folder, _ = _first_folder(path)
        # Copied from another machine, or from before the clone was moved.
        if not (folder and Path(folder).is_dir()):
            folder = filed_under.get(path.parent.name, folder)
        if folder:
            yield Found("claude-code", path.stem, path, folder)


def _of_codex(since: float) -> Iterator[Found]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    for path in _changed_since(home.glob("*sessions/**/rollout-*.jsonl"), since):
        folder, about = _first_folder(path)
        if folder:
            yield Found("codex", text_of(about.get("id")) or path.stem, path, folder)


def _of_opencode(since: float) -> Iterator[Found]:
    if path := transcript_path("opencode", None):
        with suppress(sqlite3.Error):
            for row in stored_sessions(path):
                if row.get("directory") and (row.get("time_updated") or 0) / 1000 >= since:
                    yield Found("opencode", row["id"], path, row["directory"])
