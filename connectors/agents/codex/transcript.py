"""Codex rollouts. Messages come from events only: `response_item` repeats them with injected context."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from connectors.agents import transcript
from connectors.agents.codex.settings import settings
from connectors.agents.transcript import Found, changed_since, first_records, named_by
from connectors.agents.turns import Record, Turn, as_record, moment, parse_json, said, text_of, tool_turn

_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)


class Reader(transcript.Reader):
    agent = "codex"

    def __init__(self) -> None:
        self._calls: dict[str, Record] = {}
        self._reports_items = False
        self._provider = self._model = ""

    @staticmethod
    def recognises(record: Record) -> bool:
        return "payload" in record

    @staticmethod
    def file_of(session: str) -> Path | None:
        return named_by(session, settings().folder, "*sessions/**/rollout-*-{}.jsonl")

    @staticmethod
    def sessions(roots: set[str], since: float) -> Iterator[Found]:
        for path in changed_since(settings().folder.glob("*sessions/**/rollout-*.jsonl"), since):
            payloads = (as_record(record.get("payload")) or record for record in first_records(path))
            if about := next((payload for payload in payloads if text_of(payload.get("cwd"))), None):
                yield Found("codex", text_of(about.get("id")) or path.stem, path, text_of(about["cwd"]))

    def turns(self, record: Record) -> Iterator[Turn]:
        payload, at = as_record(record.get("payload")), moment(record.get("timestamp"))
        match record.get("type"), payload.get("type"):
            case "session_meta" | "turn_context", _:
                self.session = self.session or text_of(payload.get("id"))
                self.folder = text_of(payload.get("cwd")) or self.folder
                self.branch = text_of(as_record(payload.get("git")).get("branch")) or self.branch
                self.is_subagent |= "subagent" in as_record(payload.get("source"))
                self._note_model(payload)
            case "event_msg", "item_completed":
                self._reports_items = True
                yield from _item(as_record(payload.get("item")), at)
            case "event_msg", "user_message":
                yield from said("user", payload.get("message"), at)
            case "event_msg", "agent_message":
                yield from said("assistant", payload.get("message"), at)
            case "event_msg", "exec_command_end":
                self._calls.pop(str(payload.get("call_id")), None)
                yield from _command(payload, at)
            case "response_item", "function_call" | "custom_tool_call" if not self._reports_items:
                self._calls[str(payload.get("call_id"))] = payload
            case "response_item", "function_call_output" | "custom_tool_call_output":
                if call := self._calls.pop(str(payload.get("call_id")), None):
                    yield from _older_call(call, payload.get("output"), at)

    def _note_model(self, payload: Record) -> None:
        """`model` is "PROVIDER MODEL", so that what was said to a local model is not shown to the default one."""
        self._provider = text_of(payload.get("model_provider")) or self._provider
        self._model = text_of(payload.get("model")) or self._model
        self.model = "" if self._provider in ("", "openai") else f"{self._provider} {self._model}"


def _item(item: Record, at: datetime | None) -> Iterator[Turn]:
    match item.get("type"):
        case "UserMessage":
            yield from said("user", item.get("content"), at)
        case "AgentMessage":
            yield from said("assistant", item.get("content"), at)
        case "CommandExecution":
            yield from _command(item, at)
        case "FileChange" if files := tuple(as_record(item.get("changes"))):
            yield Turn("tool", "", at, files=files)


def _command(item: Record, at: datetime | None) -> Iterator[Turn]:
    output = item.get("aggregated_output") or "\n".join(
        text_of(item.get(key)) for key in ("stdout", "stderr")
    )
    yield from tool_turn("shell", item, output, at, failed=bool(item.get("exit_code")))


def _older_call(call: Record, output: Any, at: datetime | None) -> Iterator[Turn]:
    text = text_of(output)
    if wrapped := as_record(parse_json(text)):
        text, failed = (
            text_of(wrapped.get("output")),
            bool(as_record(wrapped.get("metadata")).get("exit_code")),
        )
    else:
        failed = bool((code := _EXIT_CODE.search(text)) and code[1] != "0")
    arguments = parse_json(call.get("arguments")) or call.get("input")
    yield from tool_turn(call.get("name"), arguments, text, at, failed=failed)
