"""What the readers of chat exports share. Everything from a person's chats is private to that person."""

import datetime as dt
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from connectors.formats import jsonstream
from connectors.formats.documents import Item, Omission, Unreadable, failure, text_of
from connectors.formats.sources import Source
from connectors.formats.transcripts import Turn


@dataclass
class Conversation:
    """Turns for capture to read: a conversation itself is never stored."""

    source: str
    origin: str
    turns: list[Turn]
    at: dt.datetime | None


ChatItem = Item | Conversation


def each(source: Source, read: Callable[[dict[str, Any], str], Iterator[ChatItem]]) -> Iterator[ChatItem]:
    """Call `read` with each object of an export, and the label under which a report names it."""
    for number, item in enumerate(jsonstream.items(source), 1):
        label = f"{source.path}: item {number}"
        if isinstance(item, Unreadable):
            yield failure(label, item)
        elif not isinstance(item, dict):
            yield Omission(label, "it is not a JSON object")
        else:
            title = " ".join(text_of(item.get("title") or item.get("name")).split())[:200]
            for found in read(item, f"{label} ({title})" if title else label):
                is_blank = isinstance(found, Conversation) and not found.turns
                yield (
                    Omission(found.source, "the conversation has no message with text") if is_blank else found
                )


def moment(value: Any) -> dt.datetime | None:
    """A time given in ISO 8601, or in seconds or milliseconds since 1970."""
    try:
        if isinstance(value, int | float | Decimal) or text_of(value).replace(".", "", 1).isdecimal():
            seconds = float(value)
            return dt.datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, dt.UTC)
        parsed = dt.datetime.fromisoformat(value)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=dt.UTC)
