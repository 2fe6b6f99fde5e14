"""Asking the server what a repository's project is called: only it sees that two remotes share a name."""

from __future__ import annotations

from hippocampus.client import files
from hippocampus.client.config import Config, project_names_path
from hippocampus.client.hooks import wire
from hippocampus.client.repository import Repository, locate
from memories.limits import REMOTES

_COMMAND_SECONDS = 10


def is_unsettled(config: Config, repository: Repository) -> bool:
    return (
        bool(repository.forge_remote)
        and config.lets_server_name(repository)
        and not config.chosen_project(repository)
        and repository.remote not in files.read_json(project_names_path())
    )


def settle(config: Config, repositories: list[Repository], seconds: float) -> None:
    """Learn the names that are not known yet, and tell the server which are in use. Raises `WireError`."""
    unsettled = {one.remote: one for one in repositories if is_unsettled(config, one)}
    in_use = [
        one
        for one in repositories
        if one.forge_remote and one.remote not in unsettled and config.project_for(one.root) == one.project
    ]
    # Those in use go first, so that a newcomer cannot take their name.
    asked = [*in_use, *unsettled.values()]
    for start in range(0, len(asked), REMOTES):
        batch = asked[start : start + REMOTES]
        remotes = [{"remote": one.forge_remote, "is_in_use": one.remote not in unsettled} for one in batch]
        try:
            given = wire.post(config, "remotes/", {"remotes": remotes}, seconds).get("projects", [])
        except wire.WireError as error:
            if error.status not in (400, 404):
                raise
            given = [""] * len(batch)  # An older server, or an odd remote: it keeps the last part.
        if names := {
            one.remote: name for one, name in zip(batch, given, strict=False) if one.remote in unsettled
        }:
            with files.if_writable():
                files.write_json(project_names_path(), files.read_json(project_names_path()) | names)


def settle_enrolled(config: Config, *folders: str) -> str:
    """The same for every enrolled folder and these. Returns a warning if a name stays unknown."""
    repositories = [locate(folder) for folder in (*config.folders, *folders) if config.may_send_from(folder)]
    try:
        settle(config, repositories, _COMMAND_SECONDS)
    except wire.WireError as error:
        if any(is_unsettled(config, one) for one in repositories):
            return f"The server was not asked for the project's name ({error}). The first session will ask."
    return ""
