from pathlib import Path

from connectors.agents.settings import TIMEOUT_SECONDS, HookFile, JsonServers, Settings

_MATCHERS = {
    **dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "subagentStart", "beforeMCPExecution"), ""),
    "preToolUse": "^(Shell|Write|Delete|MCP:save_memory)$",
    **dict.fromkeys(("postToolUse", "postToolUseFailure"), "^Shell$"),
    **dict.fromkeys(("preCompact", "stop", "sessionEnd"), ""),
}


def settings() -> Settings:
    folder = Path.home() / ".cursor"
    hooks = hook_file(folder / "hooks.json", _MATCHERS)
    return Settings("Cursor", folder, hooks, JsonServers(folder / "mcp.json", "mcpServers", "${env:%s}"))


def hook_file(path: Path, matchers: dict[str, str]) -> HookFile:
    return HookFile(path, matchers, {"timeout": TIMEOUT_SECONDS}, is_grouped=False, header={"version": 1})
