"""Claude Code's lines. Cursor and plain `{role, content}` messages use the same blocks."""

import re
from collections.abc import Iterator
from datetime import datetime

from .turns import Record, Turn, as_record, moment, records_in, said, text_of, tool_turn

_FROM_A_PERSON = ("typed", "sdk", "queued", "suggestion_accepted")
_NOT_THE_DIALOGUE = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_REFUSED = "The user doesn't want to proceed with this tool use."
_FEEDBACK = re.compile(r"the user said:\n(.+?)(?:\n\nNote: The user|\Z)", re.DOTALL)
# Only where the permission prompt is certain to have written the refusal, and not the tool itself.
_PROMPTING_TOOLS = ("Bash", "Edit", "MultiEdit", "Write", "ExitPlanMode")


class ClaudeReader:
    def __init__(self) -> None:
        self._calls: dict[str, Record] = {}
        self._marks_prompts = False

    def turns(self, record: Record) -> Iterator[Turn]:
        if any(record.get(flag) for flag in _NOT_THE_DIALOGUE):
            return
        at = moment(record.get("timestamp"))
        message = as_record(record.get("message")) or record
        role = str(message.get("role") or record.get("role") or record.get("type")).lower()
        content = message.get("content", message.get("text"))
        if role == "attachment":
            attachment = as_record(record.get("attachment"))
            is_prompt = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
            if attachment.get("type") == "queued_command" and is_prompt:
                yield from said("user", attachment.get("prompt"), at)
        elif role == "assistant":
            yield from said("assistant", content, at)
            yield from self._note_calls(records_in(content), at)
        elif role in ("user", "human"):
            results = [block for block in records_in(content) if block.get("type") == "tool_result"]
            for result in results:
                yield from self._result(result, as_record(record.get("toolUseResult")), at)
            if not results and self._is_from_a_person(record):
                yield from said("user", content, at)

    def _is_from_a_person(self, record: Record) -> bool:
        # Older versions mark no prompt; once one is marked, an unmarked entry is the agent's own.
        if "promptSource" in record:
            self._marks_prompts = True
            return record["promptSource"] in _FROM_A_PERSON
        return not self._marks_prompts and as_record(record.get("origin")).get("kind", "human") == "human"

    def _note_calls(self, blocks: list[Record], at: datetime | None) -> Iterator[Turn]:
        for block in blocks:
            if block.get("type") != "tool_use":
                continue
            if "id" in block:
                self._calls[str(block["id"])] = block
            else:  # Cursor records calls without their results.
                yield from tool_turn(block.get("name"), block.get("input"), "", at, failed=False)

    def _result(self, result: Record, details: Record, at: datetime | None) -> Iterator[Turn]:
        call = self._calls.pop(str(result.get("tool_use_id")), {})
        output, failed = text_of(result.get("content")), bool(result.get("is_error"))
        if call.get("name") == "AskUserQuestion":
            for question, answer in as_record(details.get("answers")).items():
                yield from said("assistant", question, at)
                yield from said("user", answer, at)
        elif failed and output.startswith(_REFUSED):
            if call.get("name") in _PROMPTING_TOOLS and (feedback := _FEEDBACK.search(output)):
                yield from said("user", feedback[1], at)
        else:
            yield from tool_turn(call.get("name"), call.get("input"), output, at, failed=failed)
