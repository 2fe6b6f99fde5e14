"""What a conversation's turns come to, for each project: requests for the server, and dialogues for a model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from connectors.capture import dialogue
from connectors.capture.activity import Activity
from connectors.capture.conversation import Conversation, prepared
from connectors.capture.findings import Finding
from connectors.formats.transcripts import Turn
from connectors.llm import LLMError
from hippocampus.client import backlog
from hippocampus.client.config import Config
from hippocampus.client.repository import Repository

ITEMS_A_REQUEST = 100


@dataclass
class Reading:
    """What one reading of a transcript found without a model, and the dialogue for one to read."""

    findings: list[Finding]
    retracted: list[str]
    activity: Activity
    problems: list[LLMError] = field(default_factory=list)  # Always empty: a reading asks no model.
    dialogue: list[Turn] = field(default_factory=list)


def read(
    transcript: Iterable[Turn], conversation: Conversation, root: str = "", *, with_llm: bool = True
) -> Reading:
    already, activity = len(conversation.findings), Activity(root)

    def turns() -> Iterator[Turn]:
        for turn in map(prepared, transcript):
            activity.note(turn)
            conversation.read([turn])
            if with_llm:
                yield turn

    shown = dialogue.dialogue_of(turns(), root)
    return Reading(conversation.findings[already:], conversation.retracted, activity, dialogue=shown)


def requests_for(reading: Reading, repository: Repository | None, **fields: Any) -> Iterator[dict[str, Any]]:
    """Bodies for `captures/`. Without a repository, nothing is tied to a branch."""
    items = [one.as_item() | {"branch": _unmerged(one.branch, repository)} for one in reading.findings]
    for start in range(0, len(items), ITEMS_A_REQUEST):
        yield fields | {"items": items[start : start + ITEMS_A_REQUEST]}
    if (reports := reading.activity.reports()) or reading.retracted:
        yield fields | {"retracted": reading.retracted[-500:], "reports": reports}


def _unmerged(branch: str, repository: Repository | None) -> str:
    if not repository or not repository.is_git:
        return ""
    branch = branch if branch not in ("", "HEAD") else repository.branch
    return "" if branch == repository.default_branch else branch


@dataclass
class Portion:
    """The part of a conversation that belongs to one project."""

    reading: Reading
    repository: Repository | None
    about: dict[str, Any]  # For `captures/`.
    by_model: bool
    model: str = ""
    folder: str = ""
    lead_in: list[Turn] = field(default_factory=list)  # From the reading before this one.

    def entries(self, url: str) -> list[backlog.Entry]:
        """For the model to read."""
        if not self.by_model or dialogue.is_trivial(self.reading.dialogue, goes_on=bool(self.lead_in)):
            return []
        unmerged = cache(lambda branch: _unmerged(branch, self.repository))
        turns = [replace(turn, branch=unmerged(turn.branch), folder="") for turn in self.reading.dialogue]
        turns = [*self.lead_in, *turns]
        entry = backlog.Entry(url, self.about, self.folder, self.model, [])
        if self.repository:
            entry = replace(entry, main_root=self.repository.main_root, remote=self.repository.remote)
        return [replace(entry, turns=part) for part in dialogue.parts(turns)]

    def requests(self) -> Iterator[dict[str, Any]]:
        """A model's notes take the place of what is found without one."""
        reading = replace(self.reading, findings=[]) if self.by_model else self.reading
        return requests_for(reading, self.repository, **self.about)


def by_folder(turns: Iterable[Turn], config: Config, home: str) -> dict[str, list[Turn]]:
    """A folder for each project, with the exchanges whose prompt was typed there. `home` takes the others."""
    folders = {config.project_for(home): home}

    @cache
    def place(folder: str) -> str:
        is_known = folder and Path(folder).is_dir() and config.is_enrolled(folder)
        if not is_known:
            return home
        folder = config.session_folder(folder)
        return folders.setdefault(config.project_for(folder), folder)

    portions: dict[str, list[Turn]] = {}
    current = home
    for turn in turns:
        current = place(turn.folder) if turn.role == "user" else current
        # What a command printed is most of a transcript, and is of use only if something went wrong.
        is_spent = turn.role == "tool" and not turn.failed and "|" not in turn.command
        portions.setdefault(current, []).append(replace(turn, text="") if is_spent else turn)
    return portions
