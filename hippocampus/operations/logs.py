"""One line for each record, as JSON or as text, with no secret in it."""

import datetime as dt
import json
import logging
import re

from memories.redaction import mask

# Paths whose rest is a credential, and any query string.
_SECRET_IN_URL = re.compile(
    r"(/(?:mcp|setup|accounts/join|accounts/set-password|webhooks/\w+)/)(?![\w/]+\.py\b)[^\s'\"]+|(/[\w/.-]{0,200}\?)[^\s'\"]+"
)


def scrub(text: str) -> str:
    return mask(_SECRET_IN_URL.sub(lambda found: f"{found[1] or found[2]}[hidden]", text))


class Formatter(logging.Formatter):
    """A record's `fields`, given as `extra={"fields": {...}}`, become keys of its line."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")
        message, fields = scrub(record.getMessage()), getattr(record, "fields", {})
        trace = scrub(self.formatException(record.exc_info)) if record.exc_info else ""
        if self._as_json:
            line = {
                "time": time,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            return json.dumps(line | fields | ({"exception": trace} if trace else {}), default=str)
        words = [time, record.levelname, message, *(f"{name}={value}" for name, value in fields.items())]
        return " ".join(words) + (f"\n{trace}" if trace else "")
