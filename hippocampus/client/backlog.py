"""Dialogues that wait for the model. Each stays on this machine until its notes have reached the server."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from connectors.agents.turns import moment
from connectors.capture.drafting import draft
from connectors.capture.reminding import Known
from connectors.formats.transcripts import Turn
from connectors.llm import CapReached, LLMError
from hippocampus.client import files, placements, writer
from hippocampus.client.config import Config, state_path
from hippocampus.client.http import Client, ClientError
from hippocampus.client.locking import one_at_a_time
from hippocampus.client.repository import Repository
from hippocampus.client.spool import masked

FORMAT = 1
CALLS_FOR_EACH = 2  # One drafts. If it drafts anything, one places.
# A model that is logged out fails every time. One dialogue that it cannot handle must not hold up the rest.
FAILURES_IN_A_ROW = 3


class StillWaiting(click.ClickException):
    """The model or the server failed. The entry keeps the cause, for `doctor`."""


@dataclass(frozen=True)
class Entry:
    url: str
    about: dict[str, Any]  # For `captures/`: the project, session, agent, and whether private or in a batch.
    # Where it was held, for as long as that stays enrolled. Empty if the person named the file themselves.
    folder: str
    model: str
    turns: list[Turn]
    failures: int = 0
    problem: str = ""
    # The stored notes that it was drafted with. A second try shows the same, and so reuses that answer.
    known: list[Known] | None = None
    # Of the folder's repository. A worktree or a clone may be deleted while this waits.
    main_root: str = ""
    remote: str = ""

    @property
    def path(self) -> Path:
        identity = repr((self.url, self.about["project"], self.about["session"], self.turns))
        return _folder() / f"{hashlib.sha256(identity.encode(errors='replace')).hexdigest()[:32]}.json"

    @property
    def began(self) -> datetime:
        return next((turn.at for turn in self.turns if turn.at), datetime.max.replace(tzinfo=UTC))

    def obstacle(self, config: Config) -> str:
        """Why no daily run will take it up. Empty if one will."""
        if self.url != config.url:
            return f"they are for the server at {self.url}"
        former = None
        if not Path(self.folder).is_dir():
            former = Repository(self.folder)
            former.main_root, former.remote = self.main_root or self.folder, self.remote
        if self.folder and not config.is_enrolled(self.folder, former):
            return f"{self.folder} is no longer enrolled"
        return ""

    def save(self) -> None:
        turns = [asdict(turn) | {"at": turn.at and turn.at.isoformat()} for turn in self.turns]
        files.write_json(self.path, vars(self) | {"turns": turns, "format": FORMAT})


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    # The server's. None if there was nothing to send, or it still waits.
    answer: dict[str, Any] | None = None
    dropped: tuple[str, ...] = ()  # Why drafts did not pass the checks.
    problem: Exception | None = None


def _folder() -> Path:
    return Path(state_path("backlog"))


def waiting() -> list[Entry]:
    """Oldest first, since a later session may reverse an earlier one. What has failed goes last."""
    entries = []
    for path in _folder().glob("*.json"):
        saved = files.read_json(path)
        if saved.pop("format", None) == FORMAT:
            turns = [
                Turn(**turn | {"at": moment(turn["at"]), "files": tuple(turn["files"])})
                for turn in saved["turns"]
            ]
            entries.append(replace(Entry(**saved), turns=turns))
    return sorted(entries, key=lambda entry: (entry.failures // FAILURES_IN_A_ROW, entry.began))


def discard(session: str) -> None:
    for entry in waiting():
        if entry.about["session"] == session:
            files.remove(entry.path)


def readdress(former: str, url: str) -> None:
    with one_at_a_time(state_path("backlog.lock")):
        for entry in waiting():
            if entry.url == former:
                replace(entry, url=url).save()
                files.remove(entry.path)


def work_through(
    entries: Iterable[Entry], *, cap: float = 0, on_each: Callable[[Outcome], None] = lambda _: None
) -> list[Outcome]:
    """Has their notes written, as far as the cap and the model allow. `cap` raises the daily one."""
    outcomes: list[Outcome] = []
    for entry in entries:
        with one_at_a_time(state_path("backlog.lock")):
            config = Config.load()  # Anew, as a pause can begin meanwhile.
            if entry.obstacle(config) or not entry.path.exists():
                continue
            if entry.folder and (config.paused or not config.connected):
                continue
            outcomes.append(_attempt(config, entry, cap))
        on_each(outcomes[-1])
        latest = [outcome.problem for outcome in outcomes[-FAILURES_IN_A_ROW:]]
        if isinstance(latest[-1], CapReached) or (len(latest) == FAILURES_IN_A_ROW and all(latest)):
            break
    return outcomes


def _attempt(config: Config, entry: Entry, cap: float) -> Outcome:
    try:
        model = writer.writer_for(config, entry.about["agent"], entry.model)
        if model is None:
            raise LLMError("The option `llm` names no model for it.")
        model = replace(model, calls=replace(model.calls, daily_usd=max(model.calls.daily_usd, cap)))
        client, project, answer = Client.from_config(config), entry.about["project"], None
        known = writer.known_before(client, project, entry.turns) if entry.known is None else entry.known
        findings, dropped = draft(model, entry.turns, known=known)
        entry = replace(entry, known=known)
        items = writer.placed(model, client, project, [finding.as_item() for finding in findings])
        # It may have been withdrawn while the model was thinking.
        if items and entry.path.exists():
            private = entry.about["private"] or (config.private and bool(entry.folder))
            answer = client.post("captures/", masked(entry.about | {"items": items, "private": private}))
            placements.note(client.url, entry.about, masked(items), answer)
    except (LLMError, ClientError) as error:
        if entry.path.exists():
            failures = entry.failures + (not isinstance(error, CapReached))
            replace(entry, failures=failures, problem=str(error)).save()
        return Outcome(entry, problem=error)
    files.remove(entry.path)
    return Outcome(entry, answer, tuple(dropped))


def notes_sent(outcomes: Iterable[Outcome]) -> int:
    """Raises if the model or the server failed. Reaching the cap is no failure."""
    sent = 0
    for outcome in outcomes:
        if outcome.problem and not isinstance(outcome.problem, CapReached):
            raise StillWaiting(f"A session waits for the daily run: {outcome.problem}")
        sent += len(outcome.answer["results"]) if outcome.answer else 0
    return sent


def work_off() -> int:
    return notes_sent(work_through(waiting())) if writer.choice(Config.load()) else 0
