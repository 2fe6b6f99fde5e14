"""Copilot's events, one `{type, data}` a line. VS Code writes the same, but without what tools printed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from connectors.agents import transcript
from connectors.agents.copilot.settings import vs_code_folders
from connectors.agents.settings import folder_from
from connectors.agents.transcript import Found, changed_since, first_records, named_by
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

# What a hook added to the output follows this.
_END_OF_COMMAND = re.compile(r"^<[^<>\n]* with exit code (-?\d+)>$", re.MULTILINE)
# Its names for tools -> those that `tool_turn` knows.
_TOOLS = {"run_in_terminal": "shell"} | dict.fromkeys(
    ("create", "create_file", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"), "edit"
)


class Reader(transcript.Reader):
    agent = "copilot"

    def __init__(self) -> None:
        self._calls: dict[str, Record] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("session.start", "user.message") and "data" in record

    def turns(self, record: Record) -> Iterator[Turn]:
        data, at = as_record(record.get("data")), moment(record.get("timestamp"))
        if record.get("agentId"):  # A subagent's.
            return
        match record.get("type"):
            case "session.start" | "session.resume" | "session.context_changed":
                self.session = self.session or text_of(data.get("sessionId"))
                if context := as_record(data.get("context", data)):
                    self.folder = text_of(context.get("cwd")) or self.folder
                    self.branch = text_of(context.get("branch"))
            case "user.message" if self._is_from_a_person(data):
                yield from said("user", data.get("content"), at)
            case "assistant.message":
                yield from said("assistant", data.get("content"), at)
            case "tool.execution_start":
                self._calls[str(data.get("toolCallId"))] = data
            case "tool.execution_complete":
                if call := self._calls.pop(str(data.get("toolCallId")), None):
                    yield from _call(call, data, at)

    def _is_from_a_person(self, message: Record) -> bool:
        if message.get("source") not in (None, "user") or message.get("isAutopilotContinuation"):
            return False
        # VS Code records a subagent's task as a prompt, while the call that gave it is still open.
        given = (as_record(call.get("arguments")).values() for call in self._calls.values())
        return not any(message.get("content") in values for values in given)

    @staticmethod
    def file_of(session: str) -> Path | None:
        return named_by(session, _of_the_cli(), "{}/events.jsonl")

    @staticmethod
    def sessions(roots: set[str], since: float) -> Iterator[Found]:
        for path in changed_since(_of_the_cli().glob("*/events.jsonl"), since):
            start = as_record(next(first_records(path), {}).get("data"))
            if folder := text_of(as_record(start.get("context")).get("cwd")):
                yield Found("copilot", path.parent.name, path, folder)
        for user in vs_code_folders():
            for path in changed_since(
                user.glob("workspaceStorage/*/*copilot-chat/transcripts/*.jsonl"), since
            ):
                if folder := _folder_of_workspace(path.parents[2]):
                    yield Found("copilot", path.stem, path, folder)


def _of_the_cli() -> Path:
    return folder_from("COPILOT_HOME", ".copilot") / "session-state"


def _folder_of_workspace(storage: Path) -> str:
    with suppress(OSError, ValueError):
        workspace = as_record(parse_json((storage / "workspace.json").read_bytes()))
        address = urlsplit(text_of(workspace.get("folder")))
        # It writes a drive as `c%3A`, which `url2pathname` would not take for one.
        return url2pathname(address.path.replace("%3A", ":")) if address.scheme == "file" else ""
    return ""


def _call(call: Record, outcome: Record, at: datetime | None) -> Iterator[Turn]:
    error = as_record(outcome.get("error"))
    if error.get("code") in ("denied", "rejected"):  # It never ran.
        return
    name, arguments = text_of(call.get("toolName")), call.get("arguments")
    output = text_of(as_record(outcome.get("result")).get("content")) or text_of(error.get("message"))
    failed = outcome.get("success") is False
    if end := _END_OF_COMMAND.search(output):
        output, failed = output[: end.start()].rstrip(), end[1] != "0"
    if name == "multi_replace_string_in_file":
        for edit in records_in(as_record(arguments).get("replacements")):
            yield from tool_turn("edit", edit, "", at, failed=failed)
    else:
        yield from tool_turn(_TOOLS.get(name, name), arguments, output, at, failed=failed)
