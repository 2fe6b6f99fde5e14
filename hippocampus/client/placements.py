"""What each session's drafts did to notes that were stored already, so that `saved` can show and undo it.

The server knows which session a note came from, but not which one changed it.
"""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from connectors.capture.placing import Item
from hippocampus.client import files
from hippocampus.client.config import state_path

FORMAT = 1
_KEEP_SECONDS = 90 * 86400


@dataclass(frozen=True)
class Placement:
    url: str
    project: str
    session: str
    time_ns: int
    relation: str
    memory: int
    description: str
    # For `refines`: the version that was read, and the body that took its place.
    version: int = 0
    body: str = ""

    @property
    def path(self) -> Path:
        return _folder() / f"{self.time_ns:020}-{self.memory}.json"


def _folder() -> Path:
    return Path(state_path("placements"))


def note(url: str, about: dict[str, Any], items: Sequence[Item], answer: dict[str, Any]) -> None:
    asked = [item["placement"] for item in items if "placement" in item]
    refined = {one["memory"]: (one["version"], one["body"]) for one in asked if one["relation"] == "refines"}
    for placed in answer.get("placed", []):
        memory = placed["memory"]
        placement = Placement(
            url,
            about["project"],
            about["session"],
            time.time_ns(),
            placed["relation"],
            memory["id"],
            memory["description"] or memory["name"],
            *refined.get(memory["id"], (0, "")),
        )
        files.write_json(placement.path, asdict(placement) | {"format": FORMAT})
    if _folder().is_dir():
        files.remove_older(_folder(), _KEEP_SECONDS)


def made_at(url: str) -> list[Placement]:
    """Newest first."""
    saved = [files.read_json(path) for path in sorted(_folder().glob("*.json"), reverse=True)]
    return [Placement(**one) for one in saved if one.pop("format", None) == FORMAT and one["url"] == url]
