import os
import sys
from pathlib import Path

from connectors.agents.settings import (
    SESSION_EVENTS,
    TIMEOUT_SECONDS,
    HookFile,
    JsonServers,
    Settings,
    folder_from,
)

# For the CLI. VS Code runs a hook for every tool, whatever its matcher.
_SHELLS = "Bash|bash|powershell|read_bash|read_powershell"
_MATCHERS = {"PreToolUse": "Bash|Edit|Write|hippocampus-.*", "PostToolUse": _SHELLS}
# The CLI keeps its provider from hooks. Without these, a session held with a local model would be sent to GitHub.
_WHICH_MODEL = (
    *("COPILOT_OFFLINE", "COPILOT_MODEL", "COPILOT_GH_HOST", "GH_HOST"),
    *(f"COPILOT_PROVIDER_{name}" for name in ("BASE_URL", "TYPE", "WIRE_API", "API_KEY_COMMAND")),
)


def settings() -> Settings:
    folder = folder_from("COPILOT_HOME", ".copilot")
    hooks = HookFile(
        folder / "hooks/hippocampus.json",
        SESSION_EVENTS | {"Stop": ""} | _MATCHERS,
        {"type": "command", "timeout": TIMEOUT_SECONDS},
        is_grouped=False,
        header={"version": 1},
        blocks_on_failure=True,
    )
    editors = [user for user in vs_code_folders() if (user / "globalStorage/github.copilot-chat").is_dir()]
    return Settings(
        "Copilot",
        # Someone who has only VS Code has no folder of the CLI's until the hooks are put there.
        next((one for one in (folder, *editors) if one.is_dir()), folder),
        hooks,
        JsonServers(folder / "mcp-config.json", "mcpServers", "${%s}", {"type": "http", "tools": ["*"]}),
        more_mcp=tuple(
            JsonServers(user / "mcp.json", "servers", "${env:%s}", {"type": "http"}) for user in editors
        ),
        variables=("COPILOT_HOME", *_WHICH_MODEL),
        hidden_from_hooks=_WHICH_MODEL,
    )


def vs_code_folders() -> list[Path]:
    """Where VS Code keeps a user's data: on the desktop, and on a machine that it works on remotely."""
    if sys.platform == "darwin":
        programs = Path.home() / "Library/Application Support"
    else:
        programs = folder_from("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME", ".config")
    return [
        programs / "Code/User",
        programs / "Code - Insiders/User",
        Path.home() / ".vscode-server/data/User",
    ]
