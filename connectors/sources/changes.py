"""What can happen in a channel or a repository, in no service's terms. A `key` is unique within one place."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from memories import limits
from memories.redaction import mask

FORMAT = 1
# Leaves room for the names that replace mentions, and for the link to a thread.
_TEXT_CHARS = limits.BODY_CHARS - 20_000


@dataclass(frozen=True)
class Post:
    """A message, an issue or a comment as it stands now, whether it is new or edited."""

    key: str
    kind: str
    author: str
    text: str
    url: str
    # Both in epoch seconds. Of two posts with one key, the higher version holds.
    written: float
    version: float
    # Where it was said, after the author's name: "on issue #12".
    context: str = ""
    reply_to: str = ""
    part_of: str = ""
    closed: bool = False
    # The part of its text that it asks to have remembered.
    to_remember: str = ""


@dataclass(frozen=True)
class Deletion:
    key: str


@dataclass(frozen=True)
class Remember:
    """Someone asks for a proposal from a post: of its whole text, or else of `text`."""

    key: str
    by: str
    text: str = ""
    # False while the connector has yet to find out whether they may ask.
    allowed: bool = True


@dataclass(frozen=True)
class Merge:
    branch: str


@dataclass(frozen=True)
class PlaceDeleted:
    pass


Change = Post | Deletion | Remember | Merge | PlaceDeleted
_KINDS: dict[str, type[Change]] = {
    "post": Post,
    "deletion": Deletion,
    "remember": Remember,
    "merge": Merge,
    "place deleted": PlaceDeleted,
}


def masked(change: Change) -> Change:
    """Cut only after masking: half of a secret is no longer recognised as one."""
    texts = {name: value for name, value in asdict(change).items() if isinstance(value, str)}
    safe: dict[str, Any] = {name: mask(text[: 2 * _TEXT_CHARS])[:_TEXT_CHARS] for name, text in texts.items()}
    return replace(change, **safe)


def dump(changes: Iterable[Change]) -> dict[str, Any]:
    names = {kind: name for name, kind in _KINDS.items()}
    return {
        "format": FORMAT,
        "changes": [[names[type(change)], asdict(masked(change))] for change in changes],
    }


def load(stored: dict[str, Any]) -> list[Change]:
    return [_KINDS[name](**values) for name, values in stored["changes"]]
