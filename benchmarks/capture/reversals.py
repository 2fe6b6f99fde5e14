"""Reversals alone: each session that has one is captured into a store of the labelled notes before it.

So the old note is always there to be superseded, which in a replay depends on earlier captures.
"""

from collections import Counter
from pathlib import Path

from benchmarks.capture import judging
from benchmarks.capture.judging import Note
from benchmarks.capture.replay import Replay
from connectors.llm import Model


def reversed_by(transcript: Path, labels: dict[str, Note]) -> list[Note]:
    session = transcript.stem
    olds = (old for note in labels.values() if note["session"] == session for old in note["replaces"])
    return [old for old in olds if old["session"] < session]


def score(
    judge: Model, labels: dict[str, Note], replay: Replay, transcript: Path
) -> tuple[Counter[str], list[str]]:
    """The session's counts, and a line for each verdict."""
    earlier = [note for note in labels.values() if note["session"] < transcript.stem]
    gone = {old["id"] for note in earlier for old in note["replaces"]}
    replay.store([note for note in earlier if note["id"] not in gone])
    (step,) = replay.run([transcript], {})
    counts, lines = Counter(sessions=1), []
    retiring = [note for note in step.captured if note.get("retires")]
    fates = {note["refines"]["body"]: "refined" for note in step.captured if "refines" in note}
    fates |= {old["body"]: "superseded" for note in retiring for old in note["retires"]}
    for old in reversed_by(transcript, labels):
        fate = fates.get(old["body"], "left standing")
        counts.update(["reversals", fate])
        lines.append(f"{fate}: {old['description']}")
    verdicts = judging.worth(judge, step.dialogue, retiring) if retiring else []
    for note, verdict in zip(retiring, verdicts, strict=True):
        for old in note["retires"]:
            counts.update(supersessions=1, wrong=not verdict["retires_rightly"])
            mark = "retires" if verdict["retires_rightly"] else "WRONGLY"
            lines.append(f"{mark}: {old['description']} → {note['description']} ({verdict['reason']})")
    return counts, [f"{transcript.stem} {line}" for line in lines]
