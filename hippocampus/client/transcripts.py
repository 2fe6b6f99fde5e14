"""Where the agents keep their transcripts on this machine."""

import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from connectors.agents import AGENTS, part
from connectors.agents.transcript import Found
from connectors.agents.turns import Turn
from hippocampus.client import files
from hippocampus.client.config import Config
from hippocampus.client.git import lines
from hippocampus.client.repository import Repository, locate

__all__ = ["Found", "earlier_sessions", "prompt_id", "transcript_path"]


def transcript_path(agent: str, given: str | None, session: str = "") -> Path | None:
    path = Path(given).expanduser() if given else None
    if not path and agent in AGENTS:
        path = part(agent, "transcript").Reader.file_of(session)
    return path if path and path.is_file() else None


def prompt_id(turn: Turn) -> str:
    """The same for a prompt and for its copy in a fork."""
    return hashlib.sha256(f"{turn.at} {turn.text}".encode(errors="replace")).hexdigest()[:16]


def earlier_sessions(repository: Repository, days: int) -> Iterator[Found]:
    """Those that began in this repository, its subfolders or its worktrees, and went on in the last days."""
    listed = lines(repository, "worktree", "list", "--porcelain") if repository.is_git else []
    roots = {repository.root, *(line[9:] for line in listed if line.startswith("worktree "))}
    config, since = Config.load(), time.time() - days * 86400
    for found in (one for agent in AGENTS for one in part(agent, "transcript").Reader.sessions(roots, since)):
        if Path(found.folder).is_dir():
            found = found._replace(folder=config.session_folder(found.folder))
            other = locate(found.folder)
            # Not a repository of its own that lies inside this one.
            is_ours = other.main_root == repository.main_root or not other.is_git
            if is_ours and any(files.is_inside(os.path.realpath(found.folder), root) for root in roots):
                yield found
        elif any(files.is_inside(found.folder, root) for root in roots):
            yield found._replace(folder=repository.root)
