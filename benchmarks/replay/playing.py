"""Plays a team's sessions through the real hook, against a real server."""

import functools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Server
from benchmarks.replay.scoring import Played
from benchmarks.replay.sessions import Session, fields_of, replaced_by
from benchmarks.retrieval import sets
from benchmarks.retrieval.sets import Row
from tests.laptop import Laptop

PROJECT = "shop"
_TRIES = 10


class Stage:
    """With `bare`, one person does everything on one branch, and a note is only a description and a body.

    With `opens`, the agent opens each line that it turns out to need, as a perfect reader would.
    """

    def __init__(self, server: Server, folder: Path, *, bare: bool, opens: bool) -> None:
        self._server, self._bare, self._opens = server, bare, opens
        self._client = functools.cache(server.client)
        self._laptop = Laptop(folder)
        self._repository = self._laptop.repository()
        self._ids: dict[str, int] = {}
        self._current: dict[str, float] = {}
        self.unanswered = 0

    def crowd(self, documents: Path | None, others: Sequence[Row]) -> None:
        if documents:
            self._laptop.connect(self._server.url, self._server.token(), self._repository)
            done = self._laptop.run("import", documents, "--project", PROJECT)
            if done.returncode:
                raise SystemExit(f"The import failed:\n{done.stdout}{done.stderr}")
        sets.store(
            self._client(), [{**note, "project": PROJECT, "name": None, "date": None} for note in others]
        )

    def play(self, sessions: Sequence[Session]) -> Iterator[Played]:
        for session in sessions:
            if self._server.health()["vectors"] != "off":
                self._server.wait_for_vectors(3_600)
            user, branch = ("admin", "main") if self._bare else (session.user, session.branch)
            self._laptop.connect(self._server.url, self._server.token(user), self._repository)
            (self._repository / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")
            played = Played(session, dict(self._ids), list(self._current.items())[::-1])
            played.contexts.append(self._hook("SessionStart", session, source="startup"))
            for prompt in session.prompts:
                played.contexts.append(self._hook("UserPromptSubmit", session, prompt=prompt.text))
                listed = {one for turn in range(len(played.contexts)) for one in played.lines(turn)}
                if self._opens and (wanted := played.numbers(prompt.needs) & listed):
                    self._client(user).post("recall/open/", json={"ids": sorted(wanted)}).raise_for_status()
            for note in session.notes:
                self._save(user, note)
            yield played

    def _hook(self, event: str, session: Session, **fields: str) -> str:
        # The figures are not to depend on how busy the machine is.
        for _ in range(_TRIES):
            reply = self._laptop.hook(event, self._repository, session_id=session.name, **fields)
            if "systemMessage" not in reply:
                break
            self.unanswered += 1
            (self._laptop.home / ".hippocampus/state/warned/server").unlink()
            time.sleep(1)
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def _save(self, user: str, note: Row) -> None:
        reviewer, fields = self._client(), {"project": PROJECT, **fields_of(note, bare=self._bare)}
        saved = self._client(user).post("memories/", json=fields).raise_for_status().json()
        if saved["review"] != "approved":
            reviewer.post(f"memories/{saved['id']}/approve/").raise_for_status()
        self._ids[note["id"]] = saved["id"]
        self._current[note["id"]] = len(f"[{saved['id']}] {note['description']}\n".encode()) / 3.5
        for old in replaced_by(note):
            if self._current.pop(old, None):
                reviewer.post(
                    f"memories/{self._ids[old]}/supersede/", json={"by": saved["id"]}
                ).raise_for_status()
