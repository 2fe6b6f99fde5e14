"""Gemini's chats: a header, then a line for each message, written again whenever one of its tool calls goes on.

Lines with `$set`, `$patch` or `$rewindTo` change earlier ones. Older versions wrote one JSON document.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from connectors.agents import transcript
from connectors.agents.gemini.events import has_failed, without_hook_context
from connectors.agents.gemini.settings import gemini_folder
from connectors.agents.transcript import Found, changed_since, first_records
from connectors.agents.turns import (
    Record,
    Turn,
    as_record,
    moment,
    parse_json,
    records_in,
    said,
    text_of,
    tool_turn,
)

# Gemini's own words, which it records as prompts.
_NOT_FROM_A_PERSON = re.compile(
    r"<session_context>|System: |Please continue\.$|.*?<state_snapshot>", re.DOTALL
)
_AROUND_OUTPUT = re.compile(
    r"\A(?:<untrusted_context>\n)?Output: |\n(?:Exit Code: \d+|Process Group PGID: \d+|</untrusted_context>)$",
    re.MULTILINE,
)
_TOOLS = {"run_shell_command": "shell", "write_file": "edit", "replace": "edit"}


class Reader(transcript.Reader):
    agent = "gemini"

    def __init__(self) -> None:
        self._read: set[str] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and "projectHash" in record

    def turns(self, record: Record) -> Iterator[Turn]:
        at = moment(record.get("timestamp"))
        if self.recognises(record):
            self.session, self.is_subagent = text_of(record["sessionId"]), record.get("kind") == "subagent"
        elif record.get("type") == "user":
            # `content` also holds the files that the person attached.
            text = text_of(record.get("displayContent") or record.get("content"))
            text = without_hook_context(text.partition("--- Content from referenced files ---")[0])
            if not _NOT_FROM_A_PERSON.match(text):
                yield from said("user", text, at)
        elif record.get("type") == "gemini":
            if (words := _without_thoughts(record.get("content"))) and self._is_new(record):
                yield from said("assistant", words, at)
            for call in records_in(record.get("toolCalls")):
                if call.get("status") == "success" and self._is_new(call):
                    yield from _call(call, moment(call.get("timestamp")) or at)

    def _is_new(self, item: Record) -> bool:
        key = text_of(item.get("id"))
        is_new = not key or key not in self._read
        self._read.add(key)
        return is_new

    @staticmethod
    def given_up(records: Iterable[Record]) -> set[int]:
        """Those that the person rewound, and the copies that it writes of the latest ones when it compresses."""
        given_up: set[int] = set()
        first_places: dict[str, int] = {}
        copies: list[int] = []
        for place, record in enumerate(records):
            if "$rewindTo" in record:
                # A message that is not here lies before them all.
                given_up.update(range(first_places.get(text_of(record["$rewindTo"]), 0), place))
            elif as_record(record.get("$patch")).get("removeIds"):
                given_up.update(copies)
            first_places.setdefault(text_of(record.get("id")), place)
            # A `$set` follows each new message, and none follows a copy.
            if "id" in record and "toolCalls" not in record:
                copies.append(place)
            else:
                copies.clear()
        return given_up

    @staticmethod
    def sessions(roots: set[str], since: float) -> Iterator[Found]:
        by_hash = {sha256(root.encode(errors="replace")).hexdigest(): root for root in roots}
        for path in changed_since(gemini_folder().glob("tmp/*/chats/session-*.json*"), since):
            # A document that was resumed is copied to lines.
            if path.with_name(f"{path.name}l").exists():
                continue
            # Older versions name the project's folder by a hash of its path.
            folder = _noted_folder(path.parents[1]) or by_hash.get(path.parents[1].name)
            if folder and (session := _session_in(path)):
                yield Found("gemini", session, path, folder)


def _noted_folder(project: Path) -> str:
    with suppress(OSError, ValueError):
        return (project / ".project_root").read_text(encoding="utf-8-sig").strip()
    return ""


def _session_in(path: Path) -> str:
    with suppress(OSError):
        header = parse_json(path.read_bytes()) if path.suffix == ".json" else next(first_records(path), {})
        return text_of(as_record(header).get("sessionId"))
    return ""


def _without_thoughts(content: object) -> str:
    spoken = [part for part in records_in(content) if not part.get("thought")]
    return text_of(content if isinstance(content, str) else spoken)


def _call(call: Record, at: datetime | None) -> Iterator[Turn]:
    responses = (
        as_record(part.get("functionResponse")).get("response") for part in records_in(call.get("result"))
    )
    output = without_hook_context("".join(text_of(as_record(one).get("output")) for one in responses))
    tool = _TOOLS.get(text_of(call.get("name")))
    failed = tool == "shell" and has_failed(output)
    yield from tool_turn(tool, call.get("args"), _AROUND_OUTPUT.sub("", output), at, failed=failed)
