from __future__ import annotations

from connectors.agents import events
from connectors.agents.events import tail_of, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event(events.Event):
    agent = "codex"
    instruction_files = (("AGENTS.override.md", "AGENTS.md"),)
    loads_instructions_later = False

    def task(self) -> str | None:
        """A subagent that has an `agent_path` gets its task as an encrypted message, and no prompt."""
        try:
            with open(self.transcript, "rb") as file:
                return "" if b'"agent_path":"' in file.readline() else None
        except (OSError, ValueError):
            return ""

    def failure(self) -> str:
        """Any command's output: see `is_known_success`."""
        is_command = self.name == "PostToolUse" and self.command
        return text_in(self.fields, "tool_response") if is_command else super().failure()

    def is_known_success(self) -> bool:
        """Codex leaves the exit code out of its event, and writes it to the end of its transcript."""
        call = text_in(self.fields, "tool_use_id")
        if self.name != "PostToolUse" or not call:
            return False
        import json

        lines = tail_of(self.transcript).splitlines()
        try:
            line = next(line for line in reversed(lines) if b'"exit_code"' in line and call.encode() in line)
            item = json.loads(line)["payload"]["item"]
            return (item["id"], item["exit_code"]) == (call, 0)
        except (StopIteration, ValueError, LookupError, TypeError):
            return False

    def arguments_output(self, arguments: dict[str, Any]) -> dict[str, Any]:
        # Codex takes new input only with "allow", which there waives no approval. In Claude Code it would.
        return self.specific_output(updatedInput=arguments, permissionDecision="allow")
