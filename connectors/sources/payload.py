"""JSON from a service, read so that a wrong shape is refused by the name of its field."""

import json
import re
from typing import Any, Self

from django.utils.dateparse import parse_datetime

from memories.errors import Invalid
from memories.fields import UNSTORABLE

_IDENTIFIER = re.compile(r"[\w.-]{1,64}", re.ASCII)


class Payload:
    """Paths are dotted: `issue.user.login`."""

    def __init__(self, value: Any) -> None:
        self._value = value

    @classmethod
    def parse(cls, text: bytes | str) -> Self:
        try:
            return cls(json.loads(text))
        except (ValueError, RecursionError):
            raise Invalid("The body is not JSON, or is nested too deeply.") from None

    def get(self, path: str) -> Any:
        value = self._value
        for name in filter(None, path.split(".")):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def child(self, path: str) -> "Payload":
        return Payload(self.get(path))

    def children(self, path: str = "") -> list["Payload"]:
        items = self.get(path) or []
        if not isinstance(items, list):
            raise Invalid(f"'{path or 'The body'}' must be a list.")
        return [Payload(item) for item in items]

    def text(self, path: str) -> str:
        """Empty when it is missing or null."""
        value = self.get(path)
        if not isinstance(value, str | None):
            raise Invalid(f"'{path}' must be text.")
        return UNSTORABLE.sub("\ufffd", value or "")

    def line(self, path: str, limit: int = 200) -> str:
        return " ".join("".join(c if c.isprintable() else " " for c in self.text(path)[:limit]).split())

    def identifier(self, path: str) -> str:
        value = self.get(path)
        if type(value) not in (str, int) or not _IDENTIFIER.fullmatch(str(value)):
            raise Invalid(f"'{path}' must be an id.")
        return str(value)

    def time(self, path: str) -> float:
        """An ISO 8601 time, as epoch seconds."""
        try:
            moment = parse_datetime(self.text(path))
        except ValueError:
            moment = None
        if moment is None or moment.tzinfo is None:
            raise Invalid(f"'{path}' must be a time.")
        return moment.timestamp()
