"""Finding and removing every file that holds a memory: its own, and the hand-edited copies that were kept."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memories.mirror import files, paths, writer
from memories.models import Memory, Revision
from memories.names import text_digest


@dataclass(frozen=True)
class Traces:
    paths: frozenset[str]
    uids: frozenset[uuid.UUID]
    # A note that was added by hand has no uid, and is known by its text.
    digests: frozenset[str]


def traces_of(memories: Sequence[Memory]) -> Traces:
    snapshots = Revision.objects.filter(memory__in=memories).values_list("snapshot", flat=True)
    return Traces(
        frozenset(memory.mirror_path for memory in memories),
        frozenset(memory.uid for memory in memories),
        frozenset(text_digest(snapshot["body"]) for snapshot in snapshots),
    )


def _is_copy(path: Path, traces: Traces) -> bool:
    try:
        file = files.read(path)
    except FileNotFoundError:
        return False
    except ValueError:
        # An edit may have broken its front matter.
        return any(str(uid).encode() in path.read_bytes() for uid in traces.uids)
    return file.uid in traces.uids if file.uid else text_digest(file.body) in traces.digests


def remove(traces: Traces) -> None:
    if not traces.uids:
        return
    # A path is free for another memory as soon as the erasure commits.
    taken = Memory.objects.filter(mirror_path__in=traces.paths).values_list("mirror_path", flat=True)
    own = [paths.absolute(path) for path in traces.paths - set(taken)]
    copies = [path for path in paths.files_under(paths.SET_ASIDE, paths.TAKEN) if _is_copy(path, traces)]
    for path in own + copies:
        path.unlink(missing_ok=True)


def remove_in_turn(traces: Traces) -> None:
    """Not inside a transaction: whoever holds the mirror's lock may be waiting to write to the database."""
    with writer.locked():
        remove(traces)
        # What a write that was cut short left.
        paths.absolute("mirror.tmp").unlink(missing_ok=True)
        for path in traces.paths:
            with suppress(OSError):
                paths.absolute(path).parent.rmdir()
