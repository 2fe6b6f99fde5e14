from __future__ import annotations

import os

from connectors.agents import events
from connectors.agents.events import header_of, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Its SDK ends the session after every turn, for one of these reasons.
_TURN_ENDINGS = ("completed", "aborted", "error")


class Event(events.Event):
    agent = "cursor"
    names = {
        "sessionStart": "SessionStart",
        "beforeSubmitPrompt": "UserPromptSubmit",
        "preToolUse": "PreToolUse",
        "postToolUse": "PostToolUse",
        "postToolUseFailure": "PostToolUseFailure",
        "beforeMCPExecution": "PreToolUse",
        "subagentStart": "SubagentStart",
        "preCompact": "PreCompact",
        "stop": "Stop",
        "sessionEnd": "SessionEnd",
    }
    # It shows `user_message` only when it stops something.
    shows_warnings = False
    starts_session_after_compaction = False
    announces_end = False
    instruction_files = (("AGENTS.md",), (".cursorrules",))
    rule_folders = {".cursor/rules": ".mdc"}

    def __init__(self, agent: str, fields: dict[str, Any]) -> None:
        super().__init__(agent, fields)
        if self.name == "SessionEnd" and fields.get("reason") in _TURN_ENDINGS:
            self.name = "Stop"
        if fields.get("hook_event_name") == "beforeMCPExecution":
            self.tool = f"server:{self.tool}"  # Another server's `write` is no edit.

    @classmethod
    def loads_rule(cls, path: str, text: str) -> bool:
        """It attaches a rule always, or by its globs. Any other waits until someone asks for it."""
        header = header_of(text)
        is_attached = header.get("alwaysapply") == "true" or header.get("globs", "").strip("[]\"' ")
        return not path.endswith(".mdc") or bool(is_attached)

    def task(self) -> str:
        return text_in(self.fields, "task")

    @property
    def folder(self) -> str:
        """The hook itself runs in `~/.cursor`. A workspace may have several roots."""
        given = self.fields.get("workspace_roots")
        roots = [_local(root) for root in given if isinstance(root, str)] if isinstance(given, list) else []
        edited = os.path.normcase("".join(self.edited_files[:1]))
        holding = (root for root in roots if edited.startswith(os.path.normcase(os.path.join(root, ""))))
        root = next(holding, roots[0] if roots else os.environ.get("CURSOR_PROJECT_DIR") or os.getcwd())
        working = _local(text_in(self.fields, "cwd"))
        return os.path.join(root, working) if working else root

    @property
    def edited_files(self) -> list[str]:
        return [_local(path) for path in super().edited_files]

    @property
    def calls_our_mcp_server(self) -> bool:
        """Only `beforeMCPExecution` names the server. The editor puts `user-` in front."""
        return text_in(self.fields, "mcp_server_name").removeprefix("user-") == "hippocampus"

    @property
    def saves_memory(self) -> bool:
        """Only `preToolUse` can change the arguments, so ours is told from a namesake by those."""
        return self.tool == "mcp:save_memory" and self.arguments.keys() >= {"name", "body"}

    @property
    def shows_action(self) -> bool:
        """Afterwards too: the entries of 1.0 have no `preToolUse`."""
        return self.fields.get("failure_type") != "permission_denied"

    def failure(self) -> str:
        """A command that fails may also come as a call that succeeded, with its exit code."""
        output = text_in(self.fields, "tool_output") if self.command else ""
        if not output or output.endswith('"exitCode":0}'):
            return super().failure() if self.shows_action else ""
        import json

        try:
            result = json.loads(output)
            return text_in(result, "output", "stderr", "stdout") if result["exitCode"] else ""
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""

    def plain_output(self) -> dict[str, Any]:
        return {"continue": True} if self.name == "UserPromptSubmit" else {}

    def warning_output(self, warning: str) -> dict[str, Any]:
        return {"user_message": warning}

    def refusal_output(self, reason: str) -> dict[str, Any]:
        # The model is shown `user_message` by the SDK, and `agent_message` by the editor.
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def arguments_output(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return {"updated_input": arguments}

    def context_output(self, context: str) -> dict[str, Any]:
        return {"additional_context": context}


def _local(path: str) -> str:
    """On Windows it gives a path as in an address: `/c:/Users`."""
    return path[1:] if path[:1] == "/" and path[1:2].isalpha() and path[2:4] in (":", ":/") else path
