from connectors.agents import events


class Event(events.Event):
    agent = "claude-code"
    instruction_files = (("CLAUDE.md",), (".claude/CLAUDE.md",), ("CLAUDE.local.md",))
    rule_folders = {".claude/rules": ".md"}
    import_hops = 4
