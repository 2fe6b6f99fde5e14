from pathlib import Path

from connectors.agents.settings import TIMEOUT_SECONDS, HookFile, JsonServers, Settings, folder_from

_ACTIONS = "run_shell_command|write_file|replace"
_MATCHERS = dict.fromkeys(("SessionStart", "BeforeAgent", "SessionEnd"), "") | {
    "BeforeTool": f"^({_ACTIONS}|invoke_agent|mcp_hippocampus_.*)$",
    "AfterTool": f"^({_ACTIONS})$",
}


def gemini_folder() -> Path:
    return folder_from("GEMINI_CLI_HOME", "") / ".gemini"


def settings() -> Settings:
    path = gemini_folder() / "settings.json"
    # It shows the name while a hook runs.
    fields = {"type": "command", "name": "hippocampus", "timeout": TIMEOUT_SECONDS * 1000}
    return Settings(
        "Gemini CLI",
        path.parent,
        HookFile(path, _MATCHERS, fields, blocks_on_failure=True),
        JsonServers(path, "mcpServers", "${%s}", {"type": "http"}),
        variables=(
            "GEMINI_CLI_HOME",
            "GOOGLE_GEMINI_BASE_URL",
            "GOOGLE_CLOUD_PROJECT",
            "GOOGLE_CLOUD_LOCATION",
        ),
    )
