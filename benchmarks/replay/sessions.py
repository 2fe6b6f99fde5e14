"""A team's recorded sessions, with the notes that each left and the notes that each prompt needed."""

import json
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import click

from benchmarks.retrieval.sets import Row


@dataclass
class Prompt:
    text: str
    # For scoring and fitting only. The product is never given it.
    needs: set[str]


@dataclass
class Session:
    name: str
    user: str
    branch: str
    # Whether it is in the later half of its team's sessions.
    is_late: bool
    prompts: list[Prompt]
    # Saved when it ends.
    notes: list[Row] = field(default_factory=list)

    @property
    def needs(self) -> set[str]:
        return {note for prompt in self.prompts for note in prompt.needs}


def _rows(path: Path) -> list[Row]:
    try:
        return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
    except (OSError, ValueError) as error:
        raise click.ClickException(f"{path} cannot be read: {error}") from None


def teams(data: Path) -> dict[str, list[Session]]:
    found = {path.parent.name: _team(path.parent) for path in sorted(data.glob("sessions/*/needs.jsonl"))}
    if not found:
        raise click.ClickException(f"There is no team in {data / 'sessions'}.")
    return found


def _team(folder: Path) -> list[Session]:
    needs = {row["at"]: set(row["notes"]) for row in _rows(folder / "needs.jsonl")}
    asked: dict[str, list[Row]] = {}
    for row in _rows(folder / "prompts.jsonl"):
        asked.setdefault(row["at"].partition(".")[0], []).append(row)
    sessions = {}
    for place, name in enumerate(sorted(asked)):
        records = {row.get("uuid"): row for row in _rows(folder / "transcripts" / f"{name}.jsonl")}
        first = records[asked[name][0]["uuid"]]
        prompts = [Prompt(_text(records[row["uuid"]]), needs.get(row["at"], set())) for row in asked[name]]
        # The home folder is all that tells people apart.
        user = (*PurePosixPath(first.get("cwd", "")).parts, "dev", "dev", "dev")[2]
        sessions[name] = Session(
            name, user, first.get("gitBranch") or "main", 2 * place >= len(asked), prompts
        )
    for note in _rows(folder / "notes.jsonl"):
        sessions[max(at.partition(".")[0] for at in note["from"])].notes.append(note)
    return list(sessions.values())


def _text(record: Row) -> str:
    content = record["message"]["content"] if "message" in record else record["attachment"]["prompt"]
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block["type"] == "text")


def fields_of(note: Row, *, bare: bool = False) -> dict[str, Any]:
    """What is saved of a note."""
    kind = {"type": "feedback"} if note["kind"] in ("rule", "preference") and not bare else {}
    return {"description": note["description"], "body": note["body"], **kind}


def replaced_by(note: Row) -> list[str]:
    return [note["replaces"]] if isinstance(note["replaces"], str) else note["replaces"] or []
