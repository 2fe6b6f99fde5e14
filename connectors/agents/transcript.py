"""What a reader of one agent's transcripts does. `connectors.formats.transcripts` opens the file and picks one."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from connectors.agents.turns import Record, Turn, as_record, parse_json

LINE_BYTES = 16 * 1024 * 1024  # A longer line is an image or a dump, and is skipped.
_FIRST_LINES = 50


class Found(NamedTuple):
    agent: str
    session: str
    path: Path
    folder: str


class Reader:
    """Reads one file. It sets these as the records tell it."""

    agent = ""
    session = ""
    model = ""  # Only where the headless call needs it named.
    folder = ""
    branch = ""
    is_subagent = False
    # The agent writes the whole file anew, so a place in it means nothing later.
    is_rewritten = False

    @staticmethod
    def recognises(record: Record) -> bool:
        """Whether only this agent writes such a record. It is one of a file's first, or a whole JSON document."""
        return False

    def turns(self, record: Record) -> Iterator[Turn]:
        """The file's first line, or its whole document, always comes first, even when reading goes on later."""
        raise NotImplementedError

    @staticmethod
    def given_up(records: Iterable[Record]) -> set[int]:
        """The places of the records that later ones take back."""
        return set()

    @staticmethod
    def file_of(session: str) -> Path | None:
        """Where the session is kept. Hooks do not always say, and those of 1.0.0 noted none in a pause."""
        return None

    @staticmethod
    def sessions(roots: set[str], since: float) -> Iterator[Found]:
        """This machine's sessions that went on after that time: at least those held in these folders."""
        return iter(())


def named_by(session: str, folder: Path, pattern: str) -> Path | None:
    """The file that fits `pattern` once the session's id is put in."""
    return next(folder.glob(pattern.format(session)), None) if re.fullmatch(r"[\w-]+", session) else None


def changed_since(paths: Iterable[Path], since: float) -> Iterator[Path]:
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mtime >= since:
                yield path


def record_on(line: bytes) -> Record:
    return as_record(parse_json(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace")))


def first_records(path: Path) -> Iterator[Record]:
    with suppress(OSError), path.open("rb") as file:
        for line in islice(iter(lambda: file.readline(LINE_BYTES), b""), _FIRST_LINES):
            yield record_on(line)
