"""The notes that Claude Code keeps on this machine about a repository."""

import re

from hippocampus.client import files
from hippocampus.client.config import state_path
from hippocampus.client.install.agents import claude_folder
from hippocampus.client.repository import Repository

FORMAT = 1


class LocalNotes:
    def __init__(self, repository: Repository) -> None:
        # Worktrees share the notes of their repository.
        slug = re.sub(r"[^A-Za-z0-9]", "-", repository.main_root)
        self.folder = claude_folder() / "projects" / slug / "memory"
        self.paths = [
            path for path in self.folder.rglob("*.md") if path.name != "MEMORY.md" and path.is_file()
        ]
        self._record_path = state_path("offered-notes.json")

    def are_news(self) -> bool:
        """Whether any has changed since they were last imported or turned down."""
        return bool(self.paths) and self._offered().get(str(self.folder)) != self._last_change()

    def mark_offered(self) -> None:
        offered = self._offered() | {str(self.folder): self._last_change()}
        files.write_json(self._record_path, {"format": FORMAT, "folders": offered})

    def _offered(self) -> dict[str, float]:
        return files.read_json(self._record_path).get("folders", {})

    def _last_change(self) -> float:
        return max(path.stat().st_mtime for path in self.paths)
