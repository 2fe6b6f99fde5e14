"""The local copy of a project's triggers, so that a tool call with no match needs no network."""

from __future__ import annotations

import os
from zlib import crc32

from hippocampus.client import files
from hippocampus.client.config import Config, state_path
from hippocampus.client.hooks import matching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1


class TriggerCache:
    """Patterns are read on every tool call. The notes lie apart, for a match while the server is away."""

    def __init__(self, config: Config, project: str) -> None:
        self._project = project
        owner = crc32(f"{config.url} {config.token} {project}".encode(errors="replace"))
        self._patterns_path = state_path("triggers", f"{owner:08x}.json")
        self._notes_path = state_path("triggers", f"{owner:08x}.notes.json")

    def store(self, memories: list[dict[str, Any]]) -> None:
        patterns = [
            [memory["id"], memory.get("branch", ""), trigger["kind"], trigger["pattern"]]
            for memory in memories
            for trigger in memory["triggers"]
        ]
        notes = {str(memory["id"]): memory["context"] for memory in memories if memory["context"]}
        for path, content in ((self._notes_path, notes), (self._patterns_path, patterns)):
            record = {"format": FORMAT, "project": self._project, "content": content}
            if files.read_json(path) != record:
                files.write_json(path, record)
        files.touch(self._patterns_path)

    def claim_refresh(self, older_than: float) -> bool:
        """True once per period, for the caller that is to fetch a new copy."""
        if files.age(self._patterns_path) < older_than:
            return False
        with files.if_writable():
            files.touch(self._patterns_path)
            return True
        return False

    def exists(self) -> bool:
        return os.path.exists(self._patterns_path)

    def matches(self, *, paths: list[str], command: str, error: str) -> dict[Any, str]:
        """Memory id -> the branch that it is tied to, for each memory with a trigger that fits. Newest first."""
        error = matching.normalise_error(error)
        found, tried = {}, {}
        for memory_id, branch, kind, pattern in self._read(self._patterns_path) or []:
            # The rules of one file share its globs.
            if (kind, pattern) not in tried:
                tried[kind, pattern] = (
                    (kind == "file" and any(matching.matches_file(pattern, path) for path in paths))
                    or (kind == "command" and command and matching.matches_command(pattern, command))
                    or (kind == "error" and error and matching.matches_error(pattern, error))
                )
            if tried[kind, pattern]:
                found[memory_id] = branch
        return found

    def note(self, memory_id: Any) -> str:
        return (self._read(self._notes_path) or {}).get(str(memory_id), "")

    def _read(self, path: str) -> Any:
        record = files.read_json(path)
        is_ours = (record.get("format"), record.get("project")) == (FORMAT, self._project)
        return record["content"] if is_ours else None


def relative_paths(paths: list[str], folder: str, root: str) -> list[str]:
    """The paths as a trigger names them: from the repository's root. Those outside it drop out."""
    absolute = (os.path.realpath(os.path.join(folder, path)) for path in paths)
    return [
        os.path.relpath(path, root).replace(os.sep, "/") for path in absolute if files.is_inside(path, root)
    ]
