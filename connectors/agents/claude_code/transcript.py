"""Claude Code's lines. Cursor and plain `{role, content}` messages use the same blocks."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from connectors.agents import transcript
from connectors.agents.claude_code.settings import settings
from connectors.agents.transcript import Found, changed_since, first_records, named_by
from connectors.agents.turns import Record, Turn, as_record, moment, records_in, said, text_of, tool_turn

_FROM_A_PERSON = ("typed", "sdk", "queued", "suggestion_accepted")
_NOT_THE_DIALOGUE = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_REFUSED = "The user doesn't want to proceed with this tool use."
_FEEDBACK = re.compile(r"the user said:\n(.+?)(?:\n\nNote: The user|\Z)", re.DOTALL)
# These print nothing of their own, so a refusal in their result is the permission prompt's.
_SILENT_TOOLS = ("Edit", "MultiEdit", "Write", "ExitPlanMode")


class Reader(transcript.Reader):
    """It also reads the files that no other reader recognises."""

    def __init__(self) -> None:
        self._calls: dict[str, Record] = {}
        self._marks_prompts = False

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and "message" in record

    def turns(self, record: Record) -> Iterator[Turn]:
        if "sessionId" in record:
            self.agent, self.session = "claude-code", self.session or str(record["sessionId"] or "")
        self.branch, self.folder = text_of(record.get("gitBranch")), text_of(record.get("cwd"))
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
                yield from self._result(result, record, at)
            if not results and self._is_from_a_person(record):
                yield from said("user", content, at)

    @staticmethod
    def given_up(records: Iterable[Record]) -> set[int]:
        return _rewound(records)

    @staticmethod
    def file_of(session: str) -> Path | None:
        return named_by(session, settings().folder, "projects/*/{}.jsonl")

    @staticmethod
    def sessions(roots: set[str], since: float) -> Iterator[Found]:
        filed_under = {re.sub(r"[^A-Za-z0-9]", "-", root): root for root in roots}
        for path in changed_since(settings().folder.glob("projects/*/*.jsonl"), since):
            folder = next(filter(None, (text_of(record.get("cwd")) for record in first_records(path))), "")
            # Copied from another machine, or from before the clone was moved.
            if not (folder and Path(folder).is_dir()):
                folder = filed_under.get(path.parent.name, folder)
            if folder:
                yield Found("claude-code", path.stem, path, folder)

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

    def _result(self, result: Record, record: Record, at: datetime | None) -> Iterator[Turn]:
        call = self._calls.pop(str(result.get("tool_use_id")), {})
        output, failed = text_of(result.get("content")), bool(result.get("is_error"))
        if call.get("name") == "AskUserQuestion":
            for question, answer in as_record(as_record(record.get("toolUseResult")).get("answers")).items():
                yield from said("assistant", question, at)
                yield from said("user", answer, at)
        elif failed and output.startswith(_REFUSED) and _was_refused(call, record):
            if feedback := _FEEDBACK.search(output):
                yield from said("user", feedback[1], at)
        else:
            yield from tool_turn(call.get("name"), call.get("input"), output, at, failed=failed)


def _was_refused(call: Record, record: Record) -> bool:
    """A command can print the words of a refusal, so the record itself must show that it never ran."""
    if call.get("name") != "Bash":
        return call.get("name") in _SILENT_TOOLS
    if decision := as_record(record.get("permissionDecision")).get("decision"):
        return decision != "accept"
    return str(record.get("toolUseResult")).startswith((f"Error: {_REFUSED}", "User rejected"))


def _rewound(records: Iterable[Record]) -> set[int]:
    """The places of the records that the person took back by rewinding to an earlier prompt.

    The file keeps them. Parallel tool calls fork the chain of `parentUuid` too, so only prompts are compared:
    when two follow the same one, the first is given up with all that came after it.
    """
    prompt_above: dict[str, str] = {}
    live: dict[str, int] = {}  # A prompt -> the place of the prompt that follows it.
    given_up: set[int] = set()
    for place, record in enumerate(records):
        if "parentUuid" not in record or record.get("isSidechain"):
            continue
        own, parent = str(record.get("uuid")), str(record["parentUuid"] or record.get("logicalParentUuid"))
        above = prompt_above.get(parent, parent)
        if not _is_prompt(record):
            prompt_above[own] = own if above == "None" else above
            continue
        prompt_above[own] = own
        if above in live:
            given_up.update(range(live[above], place))
            live = {prompt: at for prompt, at in live.items() if at < live[above]}
        live[above] = place
    return given_up


def _is_prompt(record: Record) -> bool:
    blocks = records_in(as_record(record.get("message")).get("content"))
    is_result = any(block.get("type") == "tool_result" for block in blocks)
    return record.get("type") == "user" and not is_result and not any(map(record.get, _NOT_THE_DIALOGUE))
