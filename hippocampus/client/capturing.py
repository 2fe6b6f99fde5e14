"""Captures from a transcript on this machine, and sends the server only what was found, masked."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from connectors.capture import dialogue
from connectors.capture.activity import Activity
from connectors.capture.conversation import Conversation
from connectors.formats.transcripts import Transcript, Turn
from hippocampus.client import backlog, files, lessons, spool, transcripts, writer
from hippocampus.client.config import Config, state_path
from hippocampus.client.git import tips
from hippocampus.client.locking import one_at_a_time
from hippocampus.client.portions import ITEMS_A_REQUEST, Portion, Reading, by_folder, read, requests_for
from hippocampus.client.repository import locate
from hippocampus.client.withholding import Withholding, opening_of

__all__ = [
    "ITEMS_A_REQUEST",
    "Reading",
    "SessionCapture",
    "capture_session",
    "read",
    "requests_for",
    "send_session",
]

FORMAT = 1
_KEEP_STATE_SECONDS = 400 * 86400


class SessionCapture:
    """What is new in one session's transcript. Nothing is sent or noted until `send`.

    With a `batch`, it is an earlier session: only its notes are wanted, and its branch may be long gone.
    """

    def __init__(self, config: Config, found: transcripts.Found, batch: str = "") -> None:
        self._config, self._found, self._batch = config, found, batch
        self._by_model = writer.writes_for(config, found.agent)
        self._state = files.read_json(self.state_file(found))
        if self._state.get("format") != FORMAT or (
            batch and self._by_model and not self._state.get("by_model")
        ):
            self._state = {}
        self._transcript = Transcript(
            found.path, self._state.get("offset", 0), found.session, self._state.get("marks", {})
        )
        self._conversation = Conversation.restored(self._state.get("conversation", {}))
        self._opening = self._state.get("opening") or opening_of(
            Transcript(found.path, session=found.session)
        )
        self._read_by = files.read_json(self._family_file).get("prompts", {})
        self._lead_ins = self._state.get("lead_ins", {})
        withholding = Withholding(config)
        self.is_withheld = bool(self._state.get("withheld")) or withholding.covers(
            found.agent, found.session, self._opening
        )
        held = {} if self.is_withheld else by_folder(self._new_turns(withholding), config, found.folder)
        self.portions = [] if self.is_withheld else [self._portion(*portion) for portion in held.items()]

    @staticmethod
    def state_file(found: transcripts.Found) -> Path:
        identity = f"{found.agent}\n{found.session}\n{found.path}".encode(errors="replace")
        return Path(state_path("capture", f"{hashlib.sha256(identity).hexdigest()[:32]}.json"))

    @property
    def _family_file(self) -> str:
        """Which session read each prompt, for a conversation and its forks."""
        return state_path("capture", f"forks-{self._opening}{'-model' * self._by_model}.json")

    def _new_turns(self, withholding: Withholding) -> Iterator[Turn]:
        session, is_copied = self._found.session, False
        exists = cache(lambda branch: bool(tips(locate(self._found.folder), branch)))
        for turn in self._transcript:
            self.is_withheld |= withholding.covers_turn(turn)
            if turn.role == "user" and turn.at:
                is_copied = self._read_by.setdefault(transcripts.prompt_id(turn), session) != session
            if self._batch and not exists(turn.branch):
                turn = replace(turn, branch=self._default_branch)
            if not is_copied:
                yield turn

    @property
    def _default_branch(self) -> str:
        return locate(self._found.folder).default_branch

    def _portion(self, folder: str, turns: list[Turn]) -> Portion:
        repository = locate(folder)
        reading = read(turns, self._conversation, repository.root, with_llm=self._by_model)
        if self._batch:
            reading.activity = Activity()
        about = {"project": self._config.project_for(folder), "session": self._found.session[:200]}
        about |= {"agent": self._found.agent, **({"batch": self._batch} if self._batch else {})}
        private = {"private": self._config.private}
        portion = Portion(
            reading, repository, about | private, self._by_model, self._transcript.model, folder
        )
        portion.lead_in = [Turn(*turn) for turn in self._lead_ins.get(about["project"], [])]
        lead_in = dialogue.lead_in([*portion.lead_in, *reading.dialogue])
        self._lead_ins[about["project"]] = [[turn.role, turn.text] for turn in lead_in]
        return portion

    def entries(self) -> list[backlog.Entry]:
        return [entry for portion in self.portions for entry in portion.entries(self._config.url)]

    def send(self) -> list[backlog.Entry]:
        """Sends what needs no model, and returns what now waits for one."""
        entries = self.entries()
        for entry in entries:
            entry.save()
        for portion in self.portions:
            for payload in portion.requests():
                spool.send_or_spool("captures/", payload)
            if events := list(portion.reading.activity.events):
                about = {name: portion.about[name] for name in ("project", "session", "agent")}
                spool.send_or_spool("trails/", about | {"events": events})
        # Only now: a reading that could be neither sent nor kept is made again.
        self.note_as_read()
        return entries

    def note_as_read(self) -> None:
        state: dict[str, object] = {
            "format": FORMAT,
            "offset": self._transcript.offset,
            "marks": self._transcript.marks,
            "conversation": self._conversation.state(),
        }
        state |= {"opening": self._opening, "withheld": self.is_withheld, "lead_ins": self._lead_ins}
        state |= {"by_model": self._by_model or self._state.get("by_model", False)}
        files.write_json(self.state_file(self._found), state)
        if self._opening and not self.is_withheld:
            files.write_json(self._family_file, {"format": FORMAT, "prompts": self._read_by})

    @property
    def found_without_a_model(self) -> int:
        return 0 if self._by_model else sum(len(portion.reading.findings) for portion in self.portions)


def send_session(found: transcripts.Found, batch: str = "") -> tuple[SessionCapture, list[backlog.Entry]]:
    # Compaction and the session's end can come close together.
    with one_at_a_time(str(SessionCapture.state_file(found).with_suffix(".lock"))):
        capture = SessionCapture(Config.load(), found, batch)
        return capture, capture.send()


def capture_session(agent: str, session: str, transcript_path: str | None, cwd: str) -> int:
    """Reads what is new in a session's transcript, and returns how many memories it sent or spooled."""
    if not (path := transcripts.transcript_path(agent, transcript_path, session)):
        return 0
    capture, entries = send_session(transcripts.Found(agent, session, path, cwd))
    files.remove_older(state_path("capture"), _KEEP_STATE_SECONDS)
    if branch := locate(cwd).feature_branch:
        lessons.note_tip(locate(cwd), branch)
    return capture.found_without_a_model + backlog.notes_sent(backlog.work_through(entries))
