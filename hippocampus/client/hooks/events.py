"""Each agent's hook input and output, as one event and one reply.

Claude Code and Codex share a format, and our OpenCode plugin speaks it too. Cursor has its own names.
"""

from __future__ import annotations

import os

from hippocampus.client import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Agents save anything longer to a file and show only its start.
MAX_CONTEXT_BYTES = 9_500
_SESSION_CHARS = 200
_OUTPUT_CHARS = 100_000
_TRANSCRIPT_TAIL_BYTES = 4_000_000

_CURSOR_EVENTS = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "preCompact": "PreCompact",
    "sessionEnd": "SessionEnd",
}
_SHELL_TOOLS = ("bash", "shell", "powershell")
_EDIT_TOOLS = ("edit", "multiedit", "write", "notebookedit", "delete")
_PATCH_TOOLS = ("apply_patch", "patch")
_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Event:
    def __init__(self, agent: str, fields: dict[str, Any]) -> None:
        self.agent = agent
        self.fields = fields
        name = _text(fields, "hook_event_name")
        self.name = _CURSOR_EVENTS.get(name, "") if agent == "cursor" else name
        self.session = _text(fields, "conversation_id", "session_id")[:_SESSION_CHARS]
        self.prompt = _text(fields, "prompt")
        self.transcript = _text(fields, "transcript_path")
        self.tool = _text(fields, "tool_name").lower()
        arguments = fields.get("tool_input")
        self.arguments = arguments if isinstance(arguments, dict) else {"command": arguments}

    @property
    def folder(self) -> str:
        roots = self.fields.get("workspace_roots")
        first_root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        return _text(self.fields, "cwd") or first_root or os.getcwd()

    @property
    def calls_our_mcp_server(self) -> bool:
        return self.tool.startswith(("mcp__hippocampus__", "hippocampus_"))

    @property
    def saves_memory(self) -> bool:
        return self.calls_our_mcp_server and self.tool.endswith("save_memory")

    @property
    def saves_without_project(self) -> bool:
        return self.saves_memory and not self.arguments.get("project")

    @property
    def command(self) -> str:
        return _text(self.arguments, "command", "cmd") if self.tool in _SHELL_TOOLS else ""

    @property
    def edited_files(self) -> list[str]:
        if self.tool in _EDIT_TOOLS:
            path = _text(self.arguments, "file_path", "filePath", "notebook_path", "path")
            return [path] if path else []
        is_patch = self.tool in _PATCH_TOOLS or "apply_patch" in self.command
        patch = _text(self.arguments, "command", "patchText", "input") if is_patch else ""
        return [
            line.partition(": ")[2].strip() for line in patch.splitlines() if line.startswith(_PATCH_HEADINGS)
        ]

    @property
    def error(self) -> str:
        """What a failed call printed. For Codex it is any command's output: see `is_known_success`."""
        if self.name == "PostToolUseFailure":
            text = "" if self.fields.get("is_interrupt") else _text(self.fields, "error", "error_message")
        elif self.name == "PostToolUse" and self.agent == "codex" and self.command:
            text = _text(self.fields, "tool_response")
        else:
            return ""
        half = _OUTPUT_CHARS // 2
        return text if len(text) <= _OUTPUT_CHARS else f"{text[:half]}\n{text[-half:]}"

    def is_known_success(self) -> bool:
        """Codex leaves the exit code out of its event, and writes it to the end of its transcript."""
        call = _text(self.fields, "tool_use_id")
        if self.agent != "codex" or self.name != "PostToolUse" or not call:
            return False
        try:
            with open(self.transcript, "rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL_BYTES))
                lines = file.read().splitlines()
            line = next(line for line in reversed(lines) if b'"exit_code"' in line and call.encode() in line)
            item = quickjson.loads(line.decode())["payload"]["item"]
            return (item["id"], item["exit_code"]) == (call, 0)
        except (OSError, StopIteration, ValueError, LookupError, TypeError):
            return False


class Reply:
    """`context` is for the model, `warning` for the person, `refusal` stops a tool call, and `arguments` alter it."""

    def __init__(
        self, context: str = "", warning: str = "", refusal: str = "", arguments: dict[str, Any] | None = None
    ) -> None:
        self.arguments = arguments
        self.context, self.warning, self.refusal = _within_cap(context), warning, _within_cap(refusal)

    def render(self, event: Event) -> str:
        output = self._for_cursor(event) if event.agent == "cursor" else self._for_others(event)
        return quickjson.dumps(output) + "\n" if output else ""

    def _for_others(self, event: Event) -> dict[str, Any]:
        output: dict[str, Any] = {"systemMessage": self.warning} if self.warning else {}
        if self.refusal:
            denial = {"permissionDecision": "deny", "permissionDecisionReason": self.refusal}
            output["hookSpecificOutput"] = {"hookEventName": event.name, **denial}
        elif self.arguments:
            # Codex takes new input only with "allow", which there waives no approval. In Claude Code it would.
            decision = {"permissionDecision": "allow"} if event.agent == "codex" else {}
            output["hookSpecificOutput"] = {
                "hookEventName": event.name,
                "updatedInput": self.arguments,
                **decision,
            }
        elif self.context:
            output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": self.context}
        return output

    def _for_cursor(self, event: Event) -> dict[str, Any]:
        output: dict[str, Any] = {"continue": True} if event.name == "UserPromptSubmit" else {}
        if self.context or self.refusal:
            output["additional_context"] = self.context or self.refusal
        if self.warning:
            output["user_message"] = self.warning
        return output


def _text(fields: dict[str, Any], *names: str) -> str:
    return next((fields[name] for name in names if fields.get(name) and isinstance(fields[name], str)), "")


def _within_cap(block: str) -> str:
    """Cut a long block short, keeping its last line: that is its closing tag."""
    encoded = block.encode(errors="replace")
    if len(encoded) <= MAX_CONTEXT_BYTES:
        return block
    closing = "…\n" + block.rstrip().rpartition("\n")[2][-100:]
    return encoded[: MAX_CONTEXT_BYTES - len(closing.encode())].decode(errors="ignore") + closing
