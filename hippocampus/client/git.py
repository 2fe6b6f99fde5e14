"""Runs git, for what cannot be read from `.git` directly."""

import os
import subprocess

import click

from hippocampus.client.repository import Repository

_TIMEOUT_SECONDS = 120
_PLAIN_OUTPUT = ("-c", "core.quotePath=false", "-c", "log.showSignature=false", "-c", "color.ui=false")


def git(repository: Repository, *arguments: str, given: str = "") -> str | None:
    """What git printed, or None if it said no."""
    printed = git_bytes(repository, *arguments, given=given)
    return None if printed is None else printed.decode(errors="replace")


def git_bytes(repository: Repository, *arguments: str, given: str = "") -> bytes | None:
    try:
        done = subprocess.run(
            ["git", *_PLAIN_OUTPUT, *arguments],
            cwd=repository.root,
            input=given.encode(errors="replace"),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"},
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise click.ClickException(f"Cannot run git in {repository.root}: {error}") from error
    return done.stdout if done.returncode == 0 else None


def lines(repository: Repository, *arguments: str) -> list[str]:
    return (git(repository, *arguments) or "").splitlines()


def tips(repository: Repository, branch: str) -> list[str]:
    """The commits at the tip of a branch, here and on each remote. A name is never read as an option or a pattern."""
    refs = lines(
        repository, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"
    )
    found = []
    for sha, _, name in (ref.partition(" ") for ref in refs):
        if name.split("/", 3 if name.startswith("refs/remotes/") else 2)[-1] == branch:
            found.append(sha)
    return list(dict.fromkeys(found))
