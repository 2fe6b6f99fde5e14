from __future__ import annotations

import os

from connectors.agents import events
from connectors.agents.events import header_of, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event(events.Event):
    agent = "cursor"
    names = {
        "sessionStart": "SessionStart",
        "beforeSubmitPrompt": "UserPromptSubmit",
        "preToolUse": "PreToolUse",
        "postToolUse": "PostToolUse",
        "postToolUseFailure": "PostToolUseFailure",
        "preCompact": "PreCompact",
        "sessionEnd": "SessionEnd",
    }
    takes_context_before_action = False
    takes_context_at_prompt = False
    starts_session_after_compaction = False
    instruction_files = (("AGENTS.md",), (".cursorrules",))
    rule_folders = {".cursor/rules": ".mdc"}

    @classmethod
    def loads_rule(cls, path: str, text: str) -> bool:
        """It attaches a rule always, or by its globs. Any other waits until someone asks for it."""
        header = header_of(text)
        is_attached = header.get("alwaysapply") == "true" or header.get("globs", "").strip("[]\"' ")
        return not path.endswith(".mdc") or bool(is_attached)

    @property
    def folder(self) -> str:
        roots = self.fields.get("workspace_roots")
        first_root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        return text_in(self.fields, "cwd") or first_root or os.getcwd()

    def plain_output(self) -> dict[str, Any]:
        return {"continue": True} if self.name == "UserPromptSubmit" else {}

    def warning_output(self, warning: str) -> dict[str, Any]:
        return {"user_message": warning}

    def refusal_output(self, reason: str) -> dict[str, Any]:
        return self.context_output(reason)

    def context_output(self, context: str) -> dict[str, Any]:
        return {"additional_context": context}
