"""Tells whether a branch's work has reached the default branch: by a merge, a rebase or a squash."""

import re

from hippocampus.client.git import git, lines, tips
from hippocampus.client.repository import Repository

_COMMITS_SEARCHED = "--max-count=500"
_BARE_DIFF = ("-U0", "--no-renames", "--no-ext-diff", "--no-textconv")


def is_merged(repository: Repository, branch: str, last_seen_tip: str = "") -> bool:
    """`last_seen_tip` stands in for a branch that has since been deleted."""
    targets = tips(repository, repository.default_branch)
    left_at, had_commits = _in_the_reflog(repository, branch)
    heads = tips(repository, branch) or [tip for tip in (left_at or last_seen_tip,) if tip]
    if not heads:
        return any(_is_named_by_a_merge(repository, branch, target) for target in targets)
    return any(_has_reached(repository, heads[0], target, had_commits) for target in targets)


def _has_reached(repository: Repository, tip: str, target: str, had_commits: bool) -> bool:
    base = (git(repository, "merge-base", tip, target) or "").strip()
    if not base:
        return False
    if base == tip:
        # A branch with no commit of its own is an ancestor too, and has merged nothing.
        trunk = lines(repository, "rev-list", "--first-parent", "--parents", f"{tip}..{target}")
        return had_commits or (bool(trunk) and trunk[-1].split()[1:2] != [tip])
    rebased = lines(repository, "cherry", target, tip)
    return (bool(rebased) and all(line.startswith("-") for line in rebased)) or _was_squashed(
        repository, base, tip, target
    )


def _was_squashed(repository: Repository, base: str, tip: str, target: str) -> bool:
    changed = list(
        filter(
            None, (git(repository, "diff", "--name-only", "--no-renames", "-z", base, tip) or "").split("\0")
        )
    )
    if not changed:
        return False
    paths = ["--", *(f":(literal){path}" for path in changed)] if len(changed) <= 200 else []
    if git(repository, "diff", "--quiet", tip, target, *paths) is not None:
        return True
    # The files have changed since: look for the one commit that made the branch's whole change.
    whole = _patch_ids(repository, "diff", *_BARE_DIFF, base, tip)
    return bool(
        whole
        & _patch_ids(
            repository,
            "log",
            "-p",
            *_BARE_DIFF,
            _COMMITS_SEARCHED,
            "--format=commit %H",
            f"{base}..{target}",
            *paths,
        )
    )


def _patch_ids(repository: Repository, *arguments: str) -> set[str]:
    listed = git(repository, "patch-id", "--stable", given=git(repository, *arguments) or "") or ""
    return {line.split()[0] for line in listed.splitlines()}


def _in_the_reflog(repository: Repository, branch: str) -> tuple[str, bool]:
    """Where the branch stood when it was last checked out, and whether a commit was made on it."""
    own = lines(repository, "reflog", "show", "--format=%gs", f"refs/heads/{branch}", "--")
    tip, committed, is_on_it = "", False, False
    for entry in reversed(lines(repository, "reflog", "show", "--format=%H %gs", "HEAD", "--")):
        sha, _, action = entry.partition(" ")
        if action.startswith("checkout: moving from "):
            is_on_it = action.endswith(f" to {branch}")
        if is_on_it:
            tip, committed = sha, committed or action.startswith("commit")
    # A branch's own log starts anew when its name is used again.
    return tip, any(action.startswith("commit") for action in own) if own else committed


def _is_named_by_a_merge(repository: Repository, branch: str, target: str) -> bool:
    name = re.escape(branch)
    merge = re.compile(
        rf"Merge (?:(?:remote-tracking )?branch '(?:origin/)?{name}'|pull request #\d+ from [^/ ]+/{name}$)|"
        rf"Merged in {name} "
    )
    return any(
        map(merge.match, lines(repository, "log", "--merges", _COMMITS_SEARCHED, "--format=%s", target, "--"))
    )
