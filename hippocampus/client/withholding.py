"""Which conversations are never captured: those that went on during a pause or in a folder that is not enrolled.

A fork is a new session that starts with a copy of its parent's turns, so this goes by the turns too.
"""

import time
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from pathlib import Path

from connectors.formats.transcripts import Transcript, TranscriptError, Turn
from hippocampus.client import files
from hippocampus.client.config import Config, state_path
from hippocampus.client.hooks.sessions import Session, known_sessions
from hippocampus.client.transcripts import prompt_id, transcript_path

FORMAT = 1
# Where a transcript has no times, many conversations open with the same few words.
_DISTINCTIVE_CHARS = 30


def _pauses_path() -> str:
    return state_path("pauses.json")


def _pauses() -> list[list[float]]:
    return files.read_json(_pauses_path()).get("pauses", [])


def note_pause(until: float) -> None:
    """A pause lasts from now until then. One that is under way ends now."""
    now = time.time()
    earlier = [[start, min(end, now)] for start, end in _pauses()]
    files.write_json(_pauses_path(), {"format": FORMAT, "pauses": [*earlier, [now, until]]})


def pause_end(config: Config) -> str:
    return f"{datetime.fromtimestamp(config.saved['paused_until']):%Y-%m-%d %H:%M}"


def guards_a_transcript(session: Session) -> bool:
    """Whether this record is what keeps `capture --past` from a conversation that is still on the machine."""
    fields = session.fields
    is_kept_out = fields.get("withheld") or fields.get("withdrawn")
    return bool(is_kept_out and transcript_path(fields["agent"], fields.get("transcript"), fields["session"]))


def records() -> set[Path]:
    """The files that must outlast `uninstall`, as the agents' transcripts do."""
    sessions = [session.path for session in known_sessions() if guards_a_transcript(session)]
    return {path for path in map(Path, (_pauses_path(), *sessions)) if path.exists()}


class Withholding:
    def __init__(self, config: Config) -> None:
        self._config, self._pauses = config, _pauses()

    def covers(self, agent: str, session: str, opening: str) -> bool:
        """Whether a hook saw this conversation, or the one that it was forked from, where it had to stay out."""
        return bool(Session(agent, session).fields.get("withheld")) or opening in self._openings

    def covers_turn(self, turn: Turn) -> bool:
        if turn.at and any(start <= turn.at.timestamp() < end for start, end in self._pauses):
            return True
        is_here = turn.role == "user" and turn.folder and Path(turn.folder).is_dir()
        return bool(is_here) and not self._config.is_enrolled(turn.folder)

    @cached_property
    def _openings(self) -> set[str]:
        withheld = [session for session in known_sessions() if session.fields.get("withheld")]
        for session in (one for one in withheld if not one.fields.get("opening")):
            fields = session.fields
            if path := transcript_path(fields["agent"], fields.get("transcript"), fields["session"]):
                session.update(opening=opening_of(Transcript(path, session=fields["session"])))
        return {session.fields.get("opening", "") for session in withheld} - {""}


def opening_of(turns: Iterable[Turn]) -> str:
    """Names a conversation by its first prompt, which its forks share."""
    try:
        first = next((turn for turn in turns if turn.role == "user"), None)
    except TranscriptError:
        return ""
    return prompt_id(first) if first and (first.at or len(first.text) >= _DISTINCTIVE_CHARS) else ""
