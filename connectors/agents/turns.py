"""What every transcript is read into, and the pieces that the formats have in common."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

Role = Literal["user", "assistant", "tool"]
Record = dict[str, Any]

OUTPUT_CHARS = 6_000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_SHELL_TOOLS = {"bash", "shell", "powershell", "exec_command", "shell_command", "run_terminal_cmd"}
_EDIT_TOOLS = {
    "edit",
    "multiedit",
    "write",
    "notebookedit",
    "strreplace",
    "apply_patch",
    "applypatch",
    "patch",
}


@dataclass(frozen=True)
class Turn:
    """What a person or an agent said, or what a tool did: ran `command`, or edited `files`."""

    role: Role
    text: str
    at: datetime | None = None
    command: str = ""
    files: tuple[str, ...] = ()
    failed: bool = False
    # Where the transcript records them.
    branch: str = ""
    folder: str = ""

    @property
    def whole_text(self) -> str:
        return "\n".join((self.command, self.text, *self.files))


def as_record(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def records_in(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parse_json(text: Any) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return None


def moment(value: Any) -> datetime | None:
    """An ISO 8601 time, or milliseconds since the epoch."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000, UTC)
        parsed = datetime.fromisoformat(value)
    except (ValueError, TypeError, OverflowError, OSError):
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def text_of(content: Any) -> str:
    """The visible text of a message whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n\n".join(
        block["text"]
        for block in records_in(content)
        if isinstance(block.get("text"), str)
        and str(block.get("type", "text")).lower() in ("text", "input_text", "output_text")
        and not (block.get("synthetic") or block.get("ignored"))
    )


def without_colour(output: str) -> str:
    return _COLOUR.sub("", output)


def said(role: Role, content: Any, at: datetime | None) -> Iterator[Turn]:
    if text := without_colour(text_of(content)).strip():
        yield Turn(role, text, at)


def tool_turn(name: Any, arguments: Any, output: Any, at: datetime | None, *, failed: bool) -> Iterator[Turn]:
    """A command or an edit. What other tools return (pages, files, searches) is never read."""
    tool, given = str(name).lower(), as_record(arguments)
    if tool in _SHELL_TOOLS and (command := _command_line(given.get("command") or given.get("cmd"))):
        yield Turn("tool", _both_ends(without_colour(text_of(output))), at, command=command, failed=failed)
    elif tool in _EDIT_TOOLS and not failed:
        keys = ("file_path", "filePath", "notebook_path", "path")
        files = [given[key] for key in keys if isinstance(given.get(key), str)][:1]
        patch = arguments if isinstance(arguments, str) else given.get("patchText") or given.get("input")
        if files := files or _PATCHED_FILE.findall(str(patch)):
            yield Turn("tool", "", at, files=tuple(path.strip() for path in files))


def _command_line(command: Any) -> str:
    if isinstance(command, list):
        words = [str(word) for word in command]
        through_shell = len(words) == 3 and words[1].lower() in ("-c", "-lc", "-command")
        return words[2] if through_shell else " ".join(words)
    return command.strip() if isinstance(command, str) else ""


def _both_ends(output: str) -> str:
    """Errors stand at either end of an output. Lines stay whole: half a secret would escape masking."""
    if len(output) <= OUTPUT_CHARS:
        return output
    half = OUTPUT_CHARS // 2
    return output[:half].rpartition("\n")[0] + "\n" + output[-half:].partition("\n")[2]
