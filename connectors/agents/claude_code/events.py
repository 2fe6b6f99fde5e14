from __future__ import annotations

from connectors.agents import events, part
from connectors.agents.events import text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MACHINE_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
# A background task's report comes with no `source`.
_REPORT = "<task-notification>"


class Event(events.Event):
    agent = "claude-code"
    instruction_files: tuple[tuple[str, ...], ...] = (
        ("CLAUDE.md",),
        (".claude/CLAUDE.md",),
        ("CLAUDE.local.md",),
    )
    rule_folders = {".claude/rules": ".md"}
    import_hops = 4

    def __init__(self, agent: str, fields: dict[str, Any]) -> None:
        super().__init__(agent, fields)
        if fields.get("source") in _MACHINE_SOURCES or self.prompt.startswith(_REPORT):
            self.prompt = ""
        if self.name == "SubagentStart" and fields.get("agent_type") == "fork":
            self.name = ""  # It starts with a copy of its parent's context.

    @classmethod
    def form(cls, fields: dict[str, Any]) -> type[events.Event]:
        return _ReadingSubagentEvent if fields.get("agent_type") in ("Explore", "Plan") else cls

    def task(self) -> str:
        from connectors.agents.claude_code.subagents import tasks_of

        return "\n".join(tasks_of(self.transcript, self.subagent, text_in(self.fields, "agent_type")))

    @classmethod
    def sender(cls, fields: dict[str, Any]) -> str:
        # The first test spares Claude Code's own events the import.
        is_copilot = "timestamp" in fields and part("copilot", "events").is_from_vs_code(fields)
        return "copilot" if is_copilot else cls.agent


class _ReadingSubagentEvent(Event):
    """These two are not given `CLAUDE.md`, so a rule that stands there is news to them."""

    instruction_files = ()
    rule_folders = {}
