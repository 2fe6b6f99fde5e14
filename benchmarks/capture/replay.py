"""Captures a team's sessions in order, through the real client into a real server, and notes what each changed."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.capture.judging import Note
from benchmarks.harness import EXECUTABLE, Server
from connectors.capture import dialogue
from connectors.capture.conversation import prepared
from connectors.formats.transcripts import Transcript
from hippocampus.client.http import Client

_PRINTED = {"told again": "Told again: ", "dropped by the checks": "  dropped  ", "waiting": "It waits for"}


@dataclass
class Step:
    transcript: Path
    labelled: list[Note]
    # New notes, and stored ones as they were refined. One that superseded others has them as `retires`.
    captured: list[Note] = field(default_factory=list)
    # By the id of a labelled note: the stored notes nearest to it after the session, or before it if it is replaced.
    nearest: dict[str, list[Note]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def dialogue(self) -> str:
        shown = dialogue.dialogue_of(map(prepared, Transcript(self.transcript)))
        return "\n".join(map(dialogue.rendered, dialogue.parts(shown)))


def labels_of(team: Path) -> dict[str, Note]:
    notes = map(json.loads, (team / "notes.jsonl").read_text().splitlines())
    listed = {note["id"]: note | {"session": note["from"][0].partition(".")[0]} for note in notes}
    for note in listed.values():
        replaces = note["replaces"] or []
        note["replaces"] = [listed[old] for old in ([replaces] if isinstance(replaces, str) else replaces)]
    return listed


class Replay:
    """One person's laptop, and a lead who has not begun to review: each note is placed among that person's own."""

    def __init__(self, server: Server, folder: Path, project: str, llm: str) -> None:
        self._server, self._project = server, project
        self._client = Client(server.url, server.token("developer"))
        self._clone, self._answers = folder / project, folder / "home/state/answers"
        subprocess.run(["git", "init", "-q", "-b", "main", str(self._clone)], check=True)
        self._env = os.environ | {
            "HIPPOCAMPUS_HOME": str(folder / "home"),
            "HIPPOCAMPUS_URL": server.url,
            "HIPPOCAMPUS_TOKEN": server.token("developer"),
            "HIPPOCAMPUS_LLM": llm,
            "HIPPOCAMPUS_LLM_DAILY_CALLS": "100000",
        }

    def store(self, labels: list[Note]) -> None:
        """As if they had been captured long ago."""
        for note in labels:
            item = {"key": note["id"], "kind": "fact", "drafted": True, "modified": "2020-01-01T00:00:00Z"}
            item |= {"description": note["description"], "body": note["body"]}
            self._client.post("captures/", {"project": self._project, "items": [item]})
        self._server.wait_for_vectors()

    def run(self, transcripts: list[Path], labels: dict[str, Note]) -> Iterator[Step]:
        for transcript in transcripts:
            step = Step(transcript, [note for note in labels.values() if note["session"] == transcript.stem])
            replaced = [old for note in step.labelled for old in note["replaces"]]
            step.nearest = {old["id"]: self._nearest(old) for old in replaced}
            self._capture(step)
            self._server.wait_for_vectors()
            step.nearest |= {note["id"]: self._nearest(note) for note in step.labelled}
            yield step

    def _capture(self, step: Step) -> None:
        before, asked = self._stored(), set(self._answers.glob("*.json"))
        command = [EXECUTABLE, "capture", str(step.transcript)]
        done = subprocess.run(command, cwd=self._clone, env=self._env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{step.transcript}: {done.stderr}")
        step.counts.update({name: done.stdout.count(words) for name, words in _PRINTED.items()})
        for answer in set(self._answers.glob("*.json")) - asked:
            step.counts.update(calls=1, characters=json.loads(answer.read_text())["sent"])
        after = self._stored()
        for pk, note in after.items():
            if pk not in before:
                retired = [old for at, old in before.items() if after[at]["superseded_by"] == pk]
                step.captured.append(note | {"retires": retired})
            elif note["body"] != before[pk]["body"]:
                step.captured.append(note | {"refines": before[pk]})

    def _stored(self) -> dict[int, Note]:
        notes = self._client.pages("captures/", project=self._project, limit=500)
        return {note["id"]: note for note in sorted(notes, key=lambda note: note["id"])}

    def _nearest(self, note: Note) -> list[Note]:
        item = {"key": "labelled", "description": note["description"], "body": note["body"]}
        return self._client.post("captures/nearest/", {"project": self._project, "items": [item]})["results"][
            0
        ]
