"""`import --follow`: a repository's documents as its default branch has them."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from connectors.formats.documents import Unreadable
from connectors.importing.reading import Reading
from connectors.importing.report import CHANGED, FAILED, NEW, Report, printable
from hippocampus.client import files, tracked_files
from hippocampus.client.config import Config, state_path
from hippocampus.client.git import git, lines
from hippocampus.client.http import Client
from hippocampus.client.importing import TIMEOUT_SECONDS, send
from hippocampus.client.repository import Repository, locate

FORMAT = 1


@dataclass
class Feed:
    """The server's word on the source, and the commit that was read."""

    source: dict[str, Any]
    commit: str


def follow(
    client: Client,
    path: Path,
    *,
    project: str = "",
    dry_run: bool = False,
    report: Report,
    approve_for: list[str] | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Feed:
    """`approve_for` approves the source, and adds these service accounts to those that feed it."""
    path = Path(os.path.realpath(path))
    repository = locate(next(place for place in (path, *path.parents) if place.is_dir()))
    if not repository.is_git:
        raise click.ClickException(f"{path} is not in a git repository, so there is no branch to follow.")
    inside = path.relative_to(repository.root).as_posix()
    branch, commit = _default_tip(repository)
    project = project or Config.load().project_for(repository.root)
    asked = {
        "project": project,
        "address": tracked_files.address(repository, inside),
        "branch": branch,
        "commit": commit,
        "committed_at": (git(repository, "show", "-s", "--format=%cI", commit) or "").strip(),
    }
    with ExitStack() as stack:
        try:
            tree = tracked_files.committed(repository, commit, inside, stack)
            # A source that is followed already may lose its last document.
            was_there = bool(
                lines(repository, "--literal-pathspecs", "log", "-1", "--format=%H", commit, "--", inside)
            )
            reading = Reading(
                tree, home_project=project, project=project, may_be_empty=was_there, follows=True
            )
        except Unreadable as error:
            raise click.ClickException(printable(f"{error} on the branch '{branch}'.")) from None
        source = client.post("imports/followed/", {**asked, "dry_run": dry_run})
        if approve_for is not None:
            approval = {"approved": True, "feeders": sorted({*source["feeders"], *approve_for})}
            source |= client.patch(f"imports/followed/{source['id']}/", approval)
        if source["is_newest"]:
            options = {"label": f"{tree.name} at {commit[:7]}", "dry_run": dry_run, "followed": source["id"]}
            send(client, reading, report, options, on_progress)
    return Feed(source, commit)


def _default_tip(repository: Repository) -> tuple[str, str]:
    """The remote's, as last fetched: a commit that was never pushed was never reviewed."""
    branch = repository.default_branch
    remotes = sorted(lines(repository, "remote"), key=lambda name: name != "origin")
    for ref in (*(f"refs/remotes/{remote}/{branch}" for remote in remotes[:1]), f"refs/heads/{branch}"):
        if branch and (commit := git(repository, "rev-parse", "-q", "--verify", f"{ref}^{{commit}}")):
            return branch, commit.strip()
    raise click.ClickException("This clone has no commit of the default branch. Fetch that branch first.")


def _followed() -> dict[str, str]:
    """Each path that this machine follows, and the project that was named for it."""
    return files.read_json(state_path("followed.json")).get("paths", {})


def remember(path: Path, project: str) -> None:
    paths = _followed() | {os.path.realpath(path): project}
    files.write_json(state_path("followed.json"), {"format": FORMAT, "paths": paths})


def forget(path: Path) -> bool:
    paths = _followed()
    was_followed = paths.pop(os.path.realpath(path), None) is not None
    files.write_json(state_path("followed.json"), {"format": FORMAT, "paths": paths})
    return was_followed


def follow_all() -> int:
    """For the daily run: feed each source that this machine follows. Returns how many memories changed."""
    changed, failures = 0, []
    for path, project in _followed().items():
        report = Report(limit=1)
        try:
            follow(Client.from_config(timeout=TIMEOUT_SECONDS), Path(path), project=project, report=report)
        except click.ClickException as error:
            failures.append(f"{path}: {error.message} To stop: hippocampus import --unfollow {path}")
        failures += [f"{path}: {one.source}: {one.reason}" for one in report.outcomes if one.result == FAILED]
        changed += report.counts[NEW] + report.counts[CHANGED]
    if failures:
        raise click.ClickException("\n".join(failures))
    return changed
