from __future__ import annotations

from connectors.agents import events
from connectors.agents.events import header_of, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OWN_FILES = ((".github/copilot-instructions.md",), ("AGENTS.md",), ("CLAUDE.md",))
_EVERY_FILE = ("**", "**/*")


def is_from_vs_code(fields: dict[str, Any]) -> bool:
    """It keeps transcripts in its extension's folder, and dates its events, which Claude Code does not."""
    return "timestamp" in fields and "github.copilot-chat" in text_in(fields, "transcript_path").lower()


class Event(events.Event):
    """From the CLI. It gives its tools Claude Code's names, since our hook file uses that one's for the events."""

    agent = "copilot"
    our_tool_prefixes: tuple[str, ...] = ("hippocampus-",)
    starts_session_after_compaction = False
    instruction_files: tuple[tuple[str, ...], ...] = (*_OWN_FILES, ("GEMINI.md",))
    rule_folders = {".github/instructions": ".instructions.md", ".claude/rules": ".md"}
    import_hops = 1
    loads_instructions_later = False
    # The `applyTo` of the rules that it loads. It only names the others to the model.
    _loaded_for: tuple[str, ...] = ("", *_EVERY_FILE)

    def __init__(self, agent: str, fields: dict[str, Any]) -> None:
        super().__init__(agent, fields)
        if self.session == self.subagent:
            self.session = text_in(fields, "parent_agent_id") or self.session
        if fields.get("source") == "resume":  # It saves nothing of what it was told at the start.
            self.fields = fields | {"source": "clear"}
        if self.tool == "edit" and "path" not in self.arguments:
            self.tool = "apply_patch"

    @classmethod
    def form(cls, fields: dict[str, Any]) -> type[events.Event]:
        return VsCodeEvent if is_from_vs_code(fields) else cls

    @classmethod
    def loads_rule(cls, path: str, text: str) -> bool:
        header = header_of(text)
        if path.endswith(".instructions.md"):
            return header.get("applyto", "").strip("\"'") in cls._loaded_for
        return "paths" not in header

    @staticmethod
    def follows_imports_in(path: str) -> bool:
        return not path.endswith("GEMINI.md")

    def failure(self) -> str:
        """A command that fails counts as a call that succeeded, and ends `<shellId: 0 completed with exit code 2>`."""
        result = self.fields.get("tool_result")
        output = text_in(result, "text_result_for_llm") if isinstance(result, dict) else ""
        _, has_ended, code = output.rstrip().rpartition("\n")[2].rpartition(" with exit code ")
        return output if has_ended and code != "0>" else super().failure()

    def warning_output(self, warning: str) -> dict[str, Any]:
        # The CLI shows no `systemMessage`. It shows a progress line, and reads nothing else in one.
        return {"type": "progress", "message": warning}

    def context_output(self, context: str) -> dict[str, Any]:
        # The CLI reads the inner one before a tool call, and the outer one at any other time.
        return super().context_output(context) | {"type": "context", "additionalContext": context}


class VsCodeEvent(Event):
    announces_end = False
    our_tool_prefixes = ("mcp_hippocampus_",)
    shell_tools = ("run_in_terminal",)
    edit_tools = ("create_file", "replace_string_in_file", "insert_edit_into_file", "edit_notebook_file")
    instruction_files = _OWN_FILES
    import_hops = 0
    _loaded_for = _EVERY_FILE

    @property
    def occasion(self) -> str:
        return f"{self.name} {self.fields['timestamp']}"

    def task(self) -> str:
        return ""

    def warning_output(self, warning: str) -> dict[str, Any]:
        return {"systemMessage": warning}

    @property
    def edited_files(self) -> list[str]:
        edits = self.arguments.get("replacements")
        if self.tool != "multi_replace_string_in_file" or not isinstance(edits, list):
            return super().edited_files
        return [path for edit in edits if isinstance(edit, dict) and (path := text_in(edit, "filePath"))]

    def failure(self) -> str:
        output = text_in(self.fields, "tool_response") if self.command else ""
        return output if "Command exited with code " in output else ""
