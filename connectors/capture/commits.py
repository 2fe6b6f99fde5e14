"""Lessons in a repository's history: reverts, and fixes whose message says what was wrong."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from connectors.formats.transcripts import Turn
from memories.redaction import mask

from . import errors
from .cues import history, trouble
from .words import clip, fold, is_specific, storable, subject

_TELLING = 2.0
_BODY_CHARS = 1_500
_FILES_IN_A_LOCAL_CHANGE = 3
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-(?:by|id|on|to)|refs?|closes|cc|link): .*$|^\(cherry picked from .*$")
_REVERTED = re.compile(
    r"(?m)^(?:This reverts commit ([0-9a-f]{7,64})\b.*|changes made to [0-9a-f]+\.|Reverts \S+#\d+)$"
)
_LABEL_AND_VERB = re.compile(r"^(?:\S+: )?\S+")
_NOT_CODE = re.compile(
    r"(?i)\.(?:md|rst|txt|adoc|png|svg|jpe?g|snap|po)$(?<!requirements\.txt)|^docs?/|"
    r"^(?:readme|changelog|license)"
)
_TEST_OR_LOCK = re.compile(
    r"(?i)(?:^|/)(?:tests?|__tests__|spec)/|(?:^|/)test_|[._](?:test|spec)\.|[.-]lock\b"
)


@dataclass(frozen=True)
class Commit:
    sha: str
    author: str
    authored: datetime
    landed: datetime
    title: str
    body: str
    files: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """Unlike the hash, it survives a rebase or a cherry-pick."""
        identity = f"{self.authored.timestamp():.0f} {self.title}\n{self.account}"
        return "commit:" + hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:32]

    @property
    def account(self) -> str:
        """What the author wrote below the title."""
        return _REVERTED.sub("", _TRAILER.sub("", self.body)).strip()

    @property
    def reverts(self) -> list[str]:
        return [sha for sha in _REVERTED.findall(self.body) if sha]

    @property
    def code(self) -> list[str]:
        return [path for path in self.files if not (_TEST_OR_LOCK.search(path) or _NOT_CODE.search(path))]

    @property
    def subject(self) -> frozenset[str]:
        """What the title is about, without its label and verb: "fix: add X" and "Remove X" agree."""
        about = subject(_LABEL_AND_VERB.sub("", self.title))
        return about if len(about) >= 2 else frozenset([fold(self.title)])

    @property
    def is_revert(self) -> bool:
        return bool(history.REVERT.match(fold(self.title)))


def weigh(commit: Commit) -> float:
    """How much it teaches; 0 for nothing."""
    title, account = fold(commit.title), fold(commit.account[:_BODY_CHARS])
    only_prose = commit.files and all(map(_NOT_CODE.search, commit.files))
    if only_prose or history.BOT.search(commit.author) or history.NOT_A_LESSON.search(title):
        return 0
    explains = len(subject(account)) >= 5
    if history.TRIVIAL.search(title) and not (explains and history.HARM.search(account)):
        return 0
    if not (
        commit.is_revert
        or history.FIX.search(" ".join(title.split()[:4]))
        or (explains and history.FIX_IN_BODY.search(account))
    ):
        return 0
    told = f"{title}. {account}"
    score = 2.0 * commit.is_revert + 1.5 * explains + 0.5 * is_specific(commit.title)
    score += bool(history.CONDITION.search(told)) + bool(history.HARM.search(told))
    score += 1.0 * bool(explains and trouble.CAUSE.search(account)) + min(len(subject(told)), 40) / 40
    # "Fix login bug" teaches nothing. A longer title does, and so does a short one that names the harm and when.
    words = len(subject(told))
    return score if words >= 4 or (words == 3 and score >= _TELLING) else 0


def lessons(commits: Iterable[Commit]) -> list[Commit]:
    """Best first. `commits` come newest first.

    A fix or a revert that was itself reverted teaches nothing, and of several on one subject the last word counts.
    """
    undone: set[str] = set()
    latest: dict[frozenset[str], Commit] = {}
    scored = []
    for commit in commits:
        if any(commit.sha.startswith(sha) for sha in undone):
            continue
        undone.update(commit.reverts)
        if latest.setdefault(commit.subject, commit) is commit and (score := weigh(commit)):
            scored.append((score, commit))
    return [commit for _, commit in sorted(scored, key=lambda pair: -pair[0])]


def as_turns(commit: Commit) -> list[Turn]:
    """As a model is shown it."""
    message = mask(storable(f"{commit.title}\n\n{commit.account}")).strip()[:_BODY_CHARS]
    edited = [Turn("tool", "", commit.authored, files=tuple(commit.code[:5]))] if commit.code else []
    return [Turn("user", message, commit.authored), *edited]


def as_item(commit: Commit, remote: str = "") -> dict[str, Any]:
    """As the `lessons/` route takes it."""
    title, account = clip(mask(commit.title), 200), mask(commit.account)[:_BODY_CHARS]
    code = commit.code
    files = f", in {', '.join(code[:5])}" if code else ""
    outcome = "Tried and reverted" if commit.is_revert else "Fixed"
    source = f"{outcome} in commit {commit.sha[:12]} ({commit.authored:%Y-%m-%d}){files}."
    triggers = list(errors.error_triggers(errors.error_line(account, named_only=True)))
    # Only a revert warns before an edit: it is the change that someone will try again.
    if commit.is_revert and len(code) <= _FILES_IN_A_LOCAL_CHANGE:
        triggers += [
            {"kind": "file", "pattern": f"/{path}"} for path in code if not re.search(r"[][*?{}\\]", path)
        ]
    return {
        "key": commit.key,
        "kind": "revert" if commit.is_revert else "fix",
        "description": title,
        "body": "\n\n".join(filter(None, (title, account, source))),
        "quote": title,
        "origin": f"{remote} commit {commit.sha}".strip(),
        "modified": commit.authored.isoformat(),
        "triggers": triggers,
    }
