"""Captures from a transcript on this machine, and sends the server only what was found, masked."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from connectors.capture.activity import Activity
from connectors.capture.assisted import Assistant
from connectors.capture.conversation import Conversation, prepared
from connectors.capture.findings import Finding
from connectors.formats.transcripts import Transcript, Turn
from connectors.llm import LLM, CapReached, LLMError
from hippocampus.client import files, lessons, spool
from hippocampus.client.config import Config, state_path
from hippocampus.client.repository import Repository, locate

FORMAT = 1
ITEMS_A_REQUEST = 100
_KEEP_STATE_SECONDS = 90 * 86400


@dataclass
class Reading:
    """What one reading of a transcript found."""

    findings: list[Finding]
    retracted: list[str]
    activity: Activity
    problems: list[LLMError] = field(default_factory=list)


def read(
    transcript: Transcript, conversation: Conversation, root: str = "", *, with_llm: bool = True
) -> Reading:
    already = {finding.key for finding in conversation.findings}
    activity, assistant, problems = Activity(root), None, []
    try:
        assistant = _assistant() if with_llm else None
    except LLMError as error:
        problems.append(error)

    def turns() -> Iterator[Turn]:
        for turn in map(prepared, transcript):
            activity.note(turn)
            if assistant:
                assistant.note(turn)
            yield turn

    conversation.read(turns())
    try:
        if assistant:
            assistant.add_to(conversation)
    except LLMError as error:
        problems.append(error)
    found = [finding for finding in conversation.findings if finding.key not in already]
    return Reading(found, conversation.retracted, activity, problems)


def _assistant() -> Assistant | None:
    # Saved options serve the agents that are started without a shell's environment.
    options = Config.load().saved.get("options", {})
    saved = {
        f"HIPPOCAMPUS_{name.upper()}": str(value) for name, value in options.items() if name.startswith("llm")
    }
    llm = LLM.configured(Path(state_path("llm-spending.db")), saved | dict(os.environ))
    return Assistant(llm) if llm else None


def requests_for(reading: Reading, repository: Repository | None, **fields: Any) -> Iterator[dict[str, Any]]:
    """Bodies for `captures/`. Without a repository, nothing is tied to a branch."""
    items = [finding.as_item() | {"branch": _branch(finding, repository)} for finding in reading.findings]
    for start in range(0, len(items), ITEMS_A_REQUEST):
        yield fields | {"items": items[start : start + ITEMS_A_REQUEST]}
    if (reports := reading.activity.reports()) or reading.retracted:
        yield fields | {"retracted": reading.retracted[-500:], "reports": reports}


def _branch(finding: Finding, repository: Repository | None) -> str:
    if not repository or not repository.is_git:
        return ""
    branch = finding.branch if finding.branch not in ("", "HEAD") else repository.branch
    return "" if branch == repository.default_branch else branch


def capture_session(agent: str, session: str, transcript_path: str | None, cwd: str) -> int:
    """Reads what is new in a session's transcript, and returns how many memories it sent or spooled."""
    path = Path(transcript_path).expanduser() if transcript_path else _opencode_database(agent)
    if not path or not path.is_file():
        return 0
    name = hashlib.sha256(f"{agent}\n{session}\n{path}".encode(errors="replace")).hexdigest()[:32]
    state_file = Path(state_path("capture", f"{name}.json"))
    with _one_at_a_time(state_file):
        state = files.read_json(state_file)
        state = state if state.get("format") == FORMAT else {}
        transcript = Transcript(path, state.get("offset", 0), session)
        conversation = Conversation.restored(state.get("conversation", {}))
        repository = locate(cwd)
        reading = read(transcript, conversation, repository.root)
        _send(reading, repository, agent, session, cwd)
        # Only now: a reading that could be neither sent nor spooled is made again.
        files.write_json(
            state_file, {"format": FORMAT, "offset": transcript.offset, "conversation": conversation.state()}
        )
    for old in state_file.parent.iterdir():
        if files.age(old) > _KEEP_STATE_SECONDS:
            files.remove(old)
    if repository.feature_branch:
        lessons.note_tip(repository, repository.feature_branch)
    for problem in reading.problems:
        if not isinstance(problem, CapReached):
            raise click.ClickException(f"Captured without the LLM: {problem}")
    return len(reading.findings)


def _send(reading: Reading, repository: Repository, agent: str, session: str, cwd: str) -> None:
    config = Config.load()
    about = {"project": config.project_for(cwd), "session": session, "agent": agent}
    for payload in requests_for(reading, repository, private=config.private, **about):
        spool.send_or_spool("captures/", payload)
    if reading.activity.events:
        spool.send_or_spool("trails/", about | {"events": list(reading.activity.events)})


def _opencode_database(agent: str) -> Path | None:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "opencode" / "opencode.db" if agent == "opencode" else None


@contextmanager
def _one_at_a_time(state_file: Path) -> Iterator[None]:
    """Compaction and the session's end can come close together. SQLite locks on every platform."""
    lock = str(state_file.with_suffix(".lock"))
    files.touch(lock)
    with closing(sqlite3.connect(lock, timeout=600)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        yield
