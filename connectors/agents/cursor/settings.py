from pathlib import Path

from connectors.agents.settings import TIMEOUT_SECONDS, HookFile, JsonServers, Settings

_EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "sessionEnd",
)


def settings() -> Settings:
    folder = Path.home() / ".cursor"
    hooks = hook_file(folder / "hooks.json", dict.fromkeys(_EVENTS, ""))
    return Settings("Cursor", folder, hooks, JsonServers(folder / "mcp.json", "mcpServers", "${env:%s}"))


def hook_file(path: Path, matchers: dict[str, str]) -> HookFile:
    return HookFile(path, matchers, {"timeout": TIMEOUT_SECONDS}, is_grouped=False, header={"version": 1})
