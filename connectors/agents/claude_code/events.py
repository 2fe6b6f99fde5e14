from __future__ import annotations

from connectors.agents import events, part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event(events.Event):
    agent = "claude-code"
    instruction_files = (("CLAUDE.md",), (".claude/CLAUDE.md",), ("CLAUDE.local.md",))
    rule_folders = {".claude/rules": ".md"}
    import_hops = 4

    @classmethod
    def sender(cls, fields: dict[str, Any]) -> str:
        # The first test spares Claude Code's own events the import.
        is_copilot = "timestamp" in fields and part("copilot", "events").is_from_vs_code(fields)
        return "copilot" if is_copilot else cls.agent
