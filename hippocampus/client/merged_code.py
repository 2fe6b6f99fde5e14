"""What is left of a commit's change on the default branch."""

from collections.abc import Iterator
from typing import Any

from connectors.capture.commits import Commit
from hippocampus.client.git import git, tips
from hippocampus.client.repository import Repository
from memories import limits
from memories.redaction import mask

Citations = list[dict[str, Any]]

_FILES_READ = 8
_FILES_CITED = 3
# A shorter line, such as `}` or `return None`, turns up anywhere by chance.
_DISTINCTIVE_CHARS = 12


class MergedCode:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._head = (tips(repository, repository.default_branch) or ["HEAD"])[0]
        self._files: dict[str, dict[str, tuple[int, str]] | None] = {}

    def what_remains(self, commit: Commit) -> Citations | None:
        """A line of the change from each of a few files. None if it is gone, or has been put back."""
        citations, verdicts = [], []
        for path in (commit.code or commit.files)[:_FILES_READ]:
            added, removed, was_deleted = self._change(commit, path)
            lines = self._lines(path)
            if was_deleted or lines is None:
                verdicts.append(was_deleted and lines is None)
                continue
            kept = sorted(lines[line] for line in added - removed if line in lines)
            gone = removed - added
            verdicts.append(bool(kept) if added - removed else not (gone and gone <= lines.keys()))
            citations += [
                {"path": path, "line": at, "text": mask(text), "commit": self._head} for at, text in kept[:1]
            ]
        return citations[:_FILES_CITED] if any(verdicts) or not verdicts else None

    def _change(self, commit: Commit, path: str) -> tuple[set[str], set[str], bool]:
        options = ("--format=", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv")
        diff = git(self._repository, "show", *options, commit.sha, "--", f":(literal){path}") or ""
        header, _, hunks = diff.partition("\n@@")
        added, removed = ({line for _, line in _distinctive(hunks, sign)} for sign in "+-")
        return added, removed, "\ndeleted file" in header

    def _lines(self, path: str) -> dict[str, tuple[int, str]] | None:
        if path not in self._files:
            text = git(self._repository, "show", f"{self._head}:{path}")
            written = (text or "").split("\n")
            found = {line: (at, written[at - 1].rstrip()) for at, line in _distinctive(text or "")}
            self._files[path] = None if text is None else found
        return self._files[path]


def _distinctive(text: str, sign: str = "") -> Iterator[tuple[int, str]]:
    for at, line in enumerate(text.split("\n"), 1):
        plain = " ".join(line.removeprefix(sign).split())
        if (
            line.startswith(sign)
            and len(plain) >= _DISTINCTIVE_CHARS
            and len(line) <= limits.CITATION_CHARS // 2
        ):
            yield at, plain
