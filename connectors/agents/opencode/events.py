"""Our plugin speaks Claude Code's format."""

from connectors.agents import events


class Event(events.Event):
    agent = "opencode"
    instruction_files = (("AGENTS.md", "CLAUDE.md"),)
