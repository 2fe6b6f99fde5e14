from connectors.agents.settings import OUR_TOOLS, SESSION_EVENTS, HookFile, JsonServers, Settings, folder_from

_VARIABLE = "CLAUDE_CONFIG_DIR"


def settings() -> Settings:
    folder = folder_from(_VARIABLE, ".claude")
    matchers = {
        "PreToolUse": f"Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|{OUR_TOOLS}",
        "PostToolUseFailure": "Bash|PowerShell",
    }
    return Settings(
        "Claude Code",
        folder,
        HookFile(folder / "settings.json", SESSION_EVENTS | matchers),
        JsonServers(folder_from(_VARIABLE, "") / ".claude.json", "mcpServers", "${%s}", {"type": "http"}),
        variables=(_VARIABLE,),
    )
