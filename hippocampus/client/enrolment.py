"""Choosing the folders and remotes that may talk to the server."""

import os
from collections.abc import Iterator
from pathlib import Path

from hippocampus.client.config import Config
from hippocampus.client.repository import Repository, locate

SCAN_DEPTH = 3
_NEVER_REPOSITORIES = frozenset({"node_modules", "venv", "site-packages", "__pycache__"})


def enrol(config: Config, repository: Repository, project: str | None = None) -> bool:
    """Enrol the folder, and its remote for the sake of other clones. True if that is news."""
    before = (dict(config.folders), list(config.remotes), list(config.excluded))
    if repository.root not in config.folders:
        _add_entry(config, repository.root)
    config.folders[repository.root] = project or config.folders.get(repository.root, "")
    if repository.root in config.excluded:
        config.excluded.remove(repository.root)
    if repository.remote:
        enrol_remote(config, repository.remote)
        if project:
            config.projects[repository.remote] = project
    return before != (config.folders, config.remotes, config.excluded)


def enrol_remote(config: Config, name: str) -> None:
    if name not in config.remotes:
        config.remotes.append(name)
        _add_entry(config, name)


def _add_entry(config: Config, entry: str) -> None:
    if entry not in config.named_by_server:
        config.named_by_server.append(entry)


def withdraw(config: Config, folder: Path) -> None:
    """Keep the folder out, even when a parent folder, an owner or the environment would enrol it."""
    path = str(folder.resolve())
    repository = locate(folder)
    for enrolled in [enrolled for enrolled in config.folders if Path(enrolled).is_relative_to(path)]:
        del config.folders[enrolled]
    if repository.root == path and repository.remote in config.remotes:
        config.remotes.remove(repository.remote)
        config.projects.pop(repository.remote, None)
    if path not in config.excluded:
        config.excluded.append(path)


def scan(folder: Path, depth: int = SCAN_DEPTH) -> Iterator[Repository]:
    """The repositories in a folder and up to `depth` levels below it."""
    if os.path.lexists(folder / ".git"):
        yield locate(folder)
        # A home folder kept in git still holds other repositories.
        if depth < SCAN_DEPTH:
            return
    try:
        children = sorted(folder.iterdir()) if depth else []
    except OSError:
        return
    for child in children:
        is_skipped = child.name.startswith(".") or child.name in _NEVER_REPOSITORIES or child.is_symlink()
        if not is_skipped and child.is_dir():
            yield from scan(child, depth - 1)


def is_too_wide(repository: Repository) -> bool:
    """The home folder or above: enrolling it by accident would enrol everything."""
    return Path.home().resolve().is_relative_to(repository.root)
