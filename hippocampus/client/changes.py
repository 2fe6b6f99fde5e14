"""What a branch or pull request changes, and the memories that this concerns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from hippocampus.client.citations import Checked
from hippocampus.client.cited_code import WorkingTree
from hippocampus.client.git import git
from hippocampus.client.hooks.matching import matches_file
from hippocampus.client.http import ClientError
from hippocampus.client.repository import locate


@dataclass(frozen=True)
class Met:
    """A memory that is worth reading beside a change, and the place that ties them."""

    memory: dict[str, Any]
    path: str
    line: int
    reason: str


class Change:
    """From where this branch left `ref` to the working tree, with files that are not yet committed."""

    def __init__(self, tree: WorkingTree, ref: str) -> None:
        self._tree, repository = tree, locate(tree.root)
        self._base = (git(repository, "merge-base", "--end-of-options", ref, "HEAD") or "").strip()
        listed = (
            git(repository, "diff", "-z", "-M", "--name-status", self._base, "--") if self._base else None
        )
        if listed is None:
            raise ClientError(
                f"Cannot compare with '{ref}': this checkout has no such commit, or none in common with it. "
                "A shallow clone must fetch the history first."
            )
        # Each file's name before the change, and after it.
        self._files: dict[str, str] = {}
        fields = iter(listed.split("\0")[:-1])
        for status in fields:
            old = next(fields)
            self._files[old] = next(fields) if status[0] in "RC" else old
        untracked = git(repository, "ls-files", "-z", "--others", "--exclude-standard") or ""
        self._files |= {path: path for path in untracked.split("\0")[:-1]}
        self._paths = {new: new for new in self._files.values()} | self._files
        self._commits = (git(repository, "rev-list", f"{self._base}..HEAD") or "").split()

    def touches(self, one: Checked) -> bool:
        return one.citation["path"] in self._paths or one.finding.path in self._paths or self.breaks(one)

    def breaks(self, one: Checked) -> bool:
        """The cited code is gone, and this change is what took it away."""
        cited_at = one.citation.get("commit")
        # Code that the change brought, and then altered, is not in the base to be missed.
        own = [commit for commit in self._commits if cited_at and commit.startswith(cited_at)]
        return one.is_doubtful and any(
            self._tree.has_lost(one.citation, commit, self._files) for commit in (self._base, *own)
        )

    def meets(self, memories: Iterable[dict[str, Any]], checked: Iterable[Checked]) -> Iterator[Met]:
        """Each memory once: at a changed file that it cites, or else at one that fits a trigger of its."""
        cited = {one.memory["id"]: one for one in checked if self.touches(one)}
        for memory in memories:
            if one := cited.get(memory["id"]):
                reason = "cites code that had changed before" if one.is_doubtful else "cites this file"
                yield Met(memory, one.finding.path, one.finding.line, reason)
            elif met := next(self._triggered(memory), None):
                yield met

    def _triggered(self, memory: dict[str, Any]) -> Iterator[Met]:
        for trigger in memory.get("triggers", ()):
            for path, now in self._paths.items() if trigger["kind"] == "file" else ():
                if matches_file(trigger["pattern"], path):
                    yield Met(memory, now, 1, f"is tied to {trigger['pattern']}")
