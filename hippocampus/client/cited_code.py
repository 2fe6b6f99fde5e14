"""Finding cited lines in a working tree, and telling code that moved from code that changed."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from hippocampus.client.files import decode
from hippocampus.client.repository import locate
from memories.redaction import MASK, mask

_LARGEST_FILE = 5_000_000
_MOST_CANDIDATES = 200
# With fewer characters, a line such as `return None` turns up anywhere by chance.
_DISTINCTIVE_CHARS = 12
_TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|\w+|\S""")


class Fate(StrEnum):
    UNCHANGED = "unchanged"
    MOVED = "moved"
    CHANGED = "changed"
    DELETED = "deleted"
    # There is nothing to compare with, or this checkout lacks the cited code's commit.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Finding:
    fate: Fate
    # Where the code is now, or what is most like it.
    path: str
    line: int
    text: str = ""


def read_lines(file: Path) -> list[str] | None:
    """None for what is missing, huge or not text."""
    try:
        if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
            return None
        return _lines(file.read_bytes())
    except (OSError, ValueError):
        return None


def _lines(raw: bytes) -> list[str] | None:
    text = decode(raw).encode(errors="replace").decode()
    return None if "\0" in text else re.split(r"\r\n|\r|\n", text.removesuffix("\n").removesuffix("\r"))


def _shape(line: str) -> str:
    """A line as a formatter cannot change it: only its tokens, with one kind of quote."""
    return " ".join(_TOKEN.findall(line)).replace("'", '"')


def _places(cited: list[str], lines: list[str]) -> list[int]:
    """The line numbers at which the cited lines start, whatever blank lines and indentation came in."""
    wanted = [shape for shape in map(_shape, cited) if shape]
    if any(MASK in line for line in cited):
        lines = _masked(lines)
    numbered = [(number, shape) for number, shape in enumerate(map(_shape, lines), 1) if shape]
    shapes = [shape for _, shape in numbered]
    starts = [
        at
        for at, shape in enumerate(shapes)
        if shape == wanted[0] and shapes[at : at + len(wanted)] == wanted
    ]
    return [numbered[at][0] for at in starts]


def _masked(lines: list[str]) -> list[str]:
    return mask("\n".join(lines)).split("\n")


class WorkingTree:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._renames: dict[str, dict[str, str]] = {}
        self._read_at = lru_cache(maxsize=1_000)(self._blob)

    def _git(self, *arguments: str) -> bytes | None:
        try:
            done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, timeout=120)
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return None
        return done.stdout if done.returncode == 0 else None

    @cached_property
    def head(self) -> str:
        return (self._git("rev-parse", "--verify", "-q", "HEAD") or b"").decode().strip()

    @cached_property
    def is_on_default_branch(self) -> bool:
        repository = locate(self.root)
        # GitLab's runners check out a detached head, and name the branch in the environment.
        branch = repository.branch or os.environ.get("CI_COMMIT_BRANCH", "")
        default = os.environ.get("CI_DEFAULT_BRANCH") or repository.default_branch
        # A CI checkout of one branch holds no other, so that branch would pass for the default.
        is_known = (
            not os.environ.get("CI") or "CI_DEFAULT_BRANCH" in os.environ or default in ("main", "master")
        )
        return bool(self.head and branch) and branch == default and is_known

    def _read(self, path: str) -> list[str] | None:
        # The path comes from the server: it must not lead out of the repository.
        try:
            file = (self.root / path).resolve()
        except (OSError, ValueError, RuntimeError):
            return None
        return read_lines(file) if file.is_relative_to(self.root) else None

    def _blob(self, commit: str, path: str) -> list[str] | None:
        raw = self._git("cat-file", "blob", f"{commit}:{path}") if _is_hash(commit) else None
        return None if raw is None else _lines(raw)

    def _renamed(self, commit: str, path: str) -> str:
        """The file's present name, as far as git can follow it."""
        if commit not in self._renames:
            listed = (
                self._git("diff", "-z", "-M", "--name-status", "--diff-filter=R", commit, "--")
                if _is_hash(commit)
                else None
            )
            fields = [os.fsdecode(field) for field in (listed or b"").split(b"\0")]
            self._renames[commit] = dict(zip(fields[1::3], fields[2::3], strict=False))
        return self._renames[commit].get(path, path)

    def find(self, citation: Mapping[str, Any]) -> Finding:
        path, line, commit = citation["path"], citation["line"], citation.get("commit", "")
        cited = citation["text"].split("\n")
        before = self._read_at(commit, path)
        if not citation["text"].strip() and before:
            cited = before[line - 1 : citation["end_line"]]
        if (lines := self._read(path)) is None:
            path = self._renamed(commit, path)
            lines = self._read(path)
        if not "".join(cited).strip():
            return Finding(Fate.DELETED if lines is None else Fate.UNKNOWN, path, line)
        start = line + next(at for at, text in enumerate(cited) if text.strip())
        if before and start not in _places(cited, before):
            before = None  # It was cited before it was committed.
        if lines is not None and (place := _surviving_place(cited, start, before, lines)):
            is_there = (path, place) == (citation["path"], start)
            return Finding(Fate.UNCHANGED if is_there else Fate.MOVED, path, max(line + place - start, 1))
        nearest = _most_alike(cited, lines or [], path, line)
        # A line edited where it stood has changed, even if its old text also exists in some other file.
        if not nearest.text and (moved := self._elsewhere(cited, citation, is_gone=lines is None)):
            return moved
        if self._is_ahead(commit):
            return Finding(Fate.UNKNOWN, path, line)
        return Finding(Fate.DELETED, path, line) if lines is None else nearest

    def _is_ahead(self, commit: str) -> bool:
        """The citation was made on a commit that comes after this checkout."""
        return (
            _is_hash(commit)
            and commit != self.head
            and self._git("merge-base", "--is-ancestor", "HEAD", commit) is not None
        )

    def _elsewhere(self, cited: list[str], citation: Mapping[str, Any], *, is_gone: bool) -> Finding | None:
        if not is_gone and not _is_distinctive(cited):
            return None
        for path in self._files_with(_needle(cited), like=citation["path"]):
            places = _places(cited, self._read(path) or [])
            # A copy that was there all along is not where the code went.
            if places and len(places) > len(
                _places(cited, self._read_at(citation.get("commit", ""), path) or [])
            ):
                return Finding(Fate.MOVED, path, places[0])
        return None

    def _files_with(self, needle: str, *, like: str) -> Iterable[str]:
        if locate(self.root).is_git:
            listed = self._git("grep", "-lzIF", "--untracked", "-e", needle) or b""
            paths = [os.fsdecode(name) for name in listed.split(b"\0") if name]
        else:
            paths = [
                file.relative_to(self.root).as_posix() for file in self.root.rglob(f"*{Path(like).suffix}")
            ]
        # Documentation may quote a line that the code has lost.
        paths = [path for path in paths if path != like and _is_prose(path) <= _is_prose(like)]
        return sorted(paths, key=lambda path: -SequenceMatcher(None, path, like).ratio())[:_MOST_CANDIDATES]

    def has_lost(self, citation: Mapping[str, Any], commit: str, files: Mapping[str, str]) -> bool:
        """Whether one of these files held the cited lines at that commit more often than it does now.

        `files` gives each one's name then, and its name now.
        """
        path, made_at = citation["path"], citation.get("commit", "")
        cited = citation["text"].split("\n")
        if not citation["text"].strip():
            cited = (self._read_at(made_at, path) or [])[citation["line"] - 1 : citation["end_line"]]
        if not "".join(cited).strip():
            return path in files and self._read(files[path]) is None
        own = {path, self._renamed(made_at, path)}
        # The code may have moved to another file since it was cited.
        is_followed, needle = _is_distinctive(cited), _needle(cited)
        for old, new in files.items():
            if own & {old, new} or (is_followed and _is_prose(old) <= _is_prose(path)):
                before = self._read_at(commit, old) or []
                if needle in "\n".join(before) and _copies(cited, before) > _copies(
                    cited, self._read(new) or []
                ):
                    return True
        return False

    def is_committed(self, citation: Mapping[str, Any]) -> bool:
        """Whether the change is in a commit, and not only in someone's unfinished edit."""
        committed = self._read_at(self.head, citation["path"])
        if committed == self._read(citation["path"]):
            return True
        cited = citation["text"].splitlines()
        is_later = citation.get("commit") != self.head
        return is_later and bool(citation["text"].strip()) and not _places(cited, committed or [])


def _is_hash(commit: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{7,64}", commit))


def _is_distinctive(cited: list[str]) -> bool:
    return len("".join("".join(cited).split())) >= _DISTINCTIVE_CHARS


def _needle(cited: list[str]) -> str:
    """A word that any file with these lines holds."""
    return max(re.findall(r"\w+", "\n".join(cited).replace(MASK, " ")) or [cited[0].strip()], key=len)


def _copies(cited: list[str], lines: list[str]) -> int:
    return len(_places(cited, lines) or _rewrapped(cited, lines))


def _is_prose(path: str) -> bool:
    return path.lower().endswith((".md", ".rst", ".txt", ".adoc"))


def _surviving_place(cited: list[str], start: int, before: list[str] | None, lines: list[str]) -> int | None:
    places = _places(cited, lines) or _rewrapped(cited, lines)
    if places and before and len(places) < len(_places(cited, before)):
        # One of several equal passages is gone, and only their surroundings tell which.
        blocks = SequenceMatcher(
            None, [*map(_shape, before)], [*map(_shape, lines)], autojunk=False
        ).get_matching_blocks()
        places = [
            new + start - old
            for old, new, size in blocks
            if old < start <= old + size and new + start - old in places
        ]
    return min(places, key=lambda place: abs(place - start), default=None)


def _rewrapped(cited: list[str], lines: list[str]) -> list[int]:
    """Where whole lines hold the same tokens, broken differently or with a trailing comma."""

    def squeezed(text: str) -> str:
        return re.sub(r",(?=[)\]}])", "", _shape(text).replace(" ", ""))

    wanted = squeezed(" ".join(cited))
    for at, line in enumerate(lines):
        opening = squeezed(line).rstrip(",")
        if opening and (wanted.startswith(opening) or opening == wanted):
            ends = range(at + 1, min(at + len(cited) + 30, len(lines)) + 1)
            if any(squeezed(" ".join(lines[at:end])) == wanted for end in ends):
                return [at + 1]
    return []


def _most_alike(cited: list[str], lines: list[str], path: str, line: int) -> Finding:
    wanted = " ".join(map(str.strip, cited))[:500]
    matcher = SequenceMatcher(None, "", wanted, autojunk=False)
    best = Finding(Fate.CHANGED, path, max(min(line, len(lines)), 1))
    likeness = 0.7
    for at in sorted(range(len(lines)), key=lambda at: abs(at + 1 - line))[:2_000]:
        window = lines[at : at + len(cited)]
        text = " ".join(map(str.strip, window))[:500]
        # An equal passage is another copy, or the caller would have found it.
        matcher.set_seq1("" if text == wanted else text)
        if (
            matcher.real_quick_ratio() > likeness
            and matcher.quick_ratio() > likeness
            and matcher.ratio() > likeness
        ):
            likeness, best = matcher.ratio(), Finding(Fate.CHANGED, path, at + 1, mask("\n".join(window)))
    return best
