"""What an agent tells its hook, and how it takes an answer. Hooks import this, so it keeps to `os`.

The names and shapes here are Claude Code's, which most agents follow. An agent's own `Event` says where it differs.
"""

from __future__ import annotations

import os

from connectors.agents import AGENTS, part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SESSION_CHARS = 200
_SUBAGENT_CHARS = 64
_OUTPUT_CHARS = 100_000
_TAIL_BYTES = 4_000_000
_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def event_class(agent: str) -> type[Event]:
    return part(agent, "events").Event if agent in AGENTS else Event


class Event:
    """`Event(agent, fields)` gives an instance of that agent's own class."""

    agent = ""
    # Its names for the events -> ours. Empty if they are the same.
    names: dict[str, str] = {}
    # Tools, in lower case.
    our_tool_prefixes: tuple[str, ...] = ("mcp__hippocampus__", "hippocampus_")
    shell_tools: tuple[str, ...] = ("bash", "shell", "powershell")
    edit_tools: tuple[str, ...] = ("edit", "multiedit", "write", "notebookedit", "delete")
    patch_tools: tuple[str, ...] = ("apply_patch", "patch")

    # Otherwise the first prompt brings the briefing.
    takes_context_at_start = True
    # Otherwise a trigger's note comes once the tool has run, unless the call is held.
    takes_context_before_action = True
    # Otherwise the model is asked to pass a warning on.
    shows_warnings = True
    # Otherwise the next prompt or tool call brings the briefing again.
    starts_session_after_compaction = True
    # Otherwise a chat is captured once it has been quiet after `Stop`.
    announces_end = True

    # The instruction files that it loads by itself: in each folder, the first of each group that exists.
    instruction_files: tuple[tuple[str, ...], ...] = ()
    # Folder -> the ending of the rules in it.
    rule_folders: dict[str, str] = {}
    # How deep it follows `@file` in them.
    import_hops = 0
    # Whether it also loads those of a folder when it edits a file there.
    loads_instructions_later = True

    def __new__(cls, agent: str, fields: dict[str, Any]) -> Event:
        return object.__new__(event_class(event_class(agent).sender(fields)).form(fields))

    def __init__(self, agent: str, fields: dict[str, Any]) -> None:
        self.agent = self.agent or agent
        self.fields = fields
        name = text_in(fields, "hook_event_name")
        self.name = self.names.get(name, "") if self.names else name
        self.session = text_in(fields, "conversation_id", "session_id")[:_SESSION_CHARS]
        self.subagent = text_in(fields, "agent_id", "subagent_id")[:_SUBAGENT_CHARS]
        # Empty when the agent wrote it to itself, as when a background task reports back.
        self.prompt = text_in(fields, "prompt")
        self.transcript = text_in(fields, "transcript_path")
        self.tool = text_in(fields, "tool_name").lower()
        arguments = fields.get("tool_input")
        self.arguments = arguments if isinstance(arguments, dict) else {"command": arguments}

    @classmethod
    def sender(cls, fields: dict[str, Any]) -> str:
        """The agent that sent this. Some run the hooks that they find in another's settings."""
        return cls.agent

    @classmethod
    def form(cls, fields: dict[str, Any]) -> type[Event]:
        """The class for this event, where an agent is more than one program."""
        return cls

    @classmethod
    def loads_rule(cls, path: str, text: str) -> bool:
        """Whether it loads this instruction file unasked."""
        return True

    @staticmethod
    def follows_imports_in(path: str) -> bool:
        return True

    @property
    def occasion(self) -> str:
        """For an agent that may run more than one hook of ours: the same in each copy of an event."""
        return ""

    def last_compaction(self) -> int:
        """For an agent that announces none: a number that grows with each. It is asked at a prompt."""
        return 0

    def task(self) -> str | None:
        """At `SubagentStart`: what it is to do, or "" if that is hidden, or None if it will come as a prompt."""
        return None

    @property
    def folder(self) -> str:
        return text_in(self.fields, "cwd") or os.getcwd()

    @property
    def calls_our_mcp_server(self) -> bool:
        return self.tool.startswith(self.our_tool_prefixes)

    @property
    def saves_memory(self) -> bool:
        return self.calls_our_mcp_server and self.tool.endswith("save_memory")

    @property
    def saves_without_project(self) -> bool:
        return self.saves_memory and not self.arguments.get("project")

    @property
    def shows_action(self) -> bool:
        """Whether the triggers for files and commands are matched at this event."""
        return self.name == "PreToolUse" or not self.takes_context_before_action

    @property
    def command(self) -> str:
        return text_in(self.arguments, "command", "cmd") if self.tool in self.shell_tools else ""

    @property
    def edited_files(self) -> list[str]:
        if self.tool in self.edit_tools:
            path = text_in(self.arguments, "file_path", "filePath", "notebook_path", "path")
            return [path] if path else []
        is_patch = self.tool in self.patch_tools or "apply_patch" in self.command
        patch = text_in(self.arguments, "command", "patchText", "input") if is_patch else ""
        return [
            line.partition(": ")[2].strip() for line in patch.splitlines() if line.startswith(_PATCH_HEADINGS)
        ]

    @property
    def error(self) -> str:
        """Both ends of what a failed call printed."""
        text, half = self.failure(), _OUTPUT_CHARS // 2
        return text if len(text) <= _OUTPUT_CHARS else f"{text[:half]}\n{text[-half:]}"

    def failure(self) -> str:
        """What the call printed, if it failed or may have."""
        if self.name != "PostToolUseFailure" or self.fields.get("is_interrupt"):
            return ""
        return text_in(self.fields, "error", "error_message")

    def is_known_success(self) -> bool:
        """For an agent whose event leaves that open. It is asked only once a trigger fits, so it may be slow."""
        return False

    # The parts of an answer. One answer has a warning or none, and at most one of the last three.

    def plain_output(self) -> dict[str, Any]:
        """What every answer to this event must hold."""
        return {}

    def warning_output(self, warning: str) -> dict[str, Any]:
        return {"systemMessage": warning}

    def refusal_output(self, reason: str) -> dict[str, Any]:
        return self.specific_output(permissionDecision="deny", permissionDecisionReason=reason)

    def arguments_output(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.specific_output(updatedInput=arguments)

    def context_output(self, context: str) -> dict[str, Any]:
        return self.specific_output(additionalContext=context)

    def specific_output(self, **fields: Any) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": self.fields.get("hook_event_name"), **fields}}


def text_in(fields: dict[str, Any], *names: str) -> str:
    """The first of these fields that holds text."""
    return next((fields[name] for name in names if fields.get(name) and isinstance(fields[name], str)), "")


def tail_of(transcript: str) -> bytes:
    """As much of a file's end as a hook has time for, or nothing if it cannot be read."""
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return file.read()
    except (OSError, ValueError):
        return b""


def header_of(rule: str) -> dict[str, str]:
    """The fields at the top of a rule's file, in lower case."""
    before, _, rest = rule.partition("---")
    lines = [] if before.strip() else rest.partition("---")[0].lower().splitlines()
    return {line.partition(":")[0].strip(): line.partition(":")[2].strip() for line in lines}
