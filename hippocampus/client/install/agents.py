"""The agents that we can connect, and where each keeps its settings."""

import os
from dataclasses import dataclass
from pathlib import Path

from hippocampus.client.config import Config
from hippocampus.client.install import hook_files, mcp_entries
from hippocampus.client.install.edits import Edit

_OUR_TOOLS = "mcp__hippocampus__.*"
_SESSION_EVENTS = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreCompact", "SessionEnd"), "")

CODEX_TRUST = (
    "Codex skips hooks until you trust them: start `codex`, type /hooks, and trust the Hippocampus entries. "
    "Once is enough, as upgrades don't change them."
)


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    folder: Path
    hooks: Edit
    mcp: Edit


def all_agents(config: Config) -> list[Agent]:
    return [_claude_code(config), _codex(config), _opencode(config), _cursor(config)]


def found_agents(config: Config) -> list[Agent]:
    return [agent for agent in all_agents(config) if agent.folder.is_dir()]


def claude_folder() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", ".claude")


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def _claude_code(config: Config) -> Agent:
    folder = claude_folder()
    matchers = {
        "PreToolUse": f"Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|{_OUR_TOOLS}",
        "PostToolUseFailure": "Bash|PowerShell",
    }
    hooks = hook_files.grouped_hooks(folder / "settings.json", "claude-code", _SESSION_EVENTS | matchers)
    servers = _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    mcp = mcp_entries.json_entry(servers, config, "mcpServers", "${%s}", type="http")
    return Agent("claude-code", "Claude Code", folder, hooks, mcp)


def _codex(config: Config) -> Agent:
    folder = _folder("CODEX_HOME", ".codex")
    matchers = {"PreToolUse": f"Bash|apply_patch|{_OUR_TOOLS}", "PostToolUse": "Bash"}
    hooks = hook_files.grouped_hooks(folder / "hooks.json", "codex", _SESSION_EVENTS | matchers)
    return Agent("codex", "Codex", folder, hooks, mcp_entries.codex_entry(folder / "config.toml", config))


def _opencode(config: Config) -> Agent:
    folder = _folder("XDG_CONFIG_HOME", ".config") / "opencode"
    plain, commented = folder / "opencode.json", folder / "opencode.jsonc"
    settings = commented if commented.exists() and not plain.exists() else plain
    mcp = mcp_entries.json_entry(settings, config, "mcp", "{env:%s}", type="remote", oauth=False)
    return Agent(
        "opencode", "OpenCode", folder, hook_files.opencode_plugin(folder / "plugins/hippocampus.js"), mcp
    )


def _cursor(config: Config) -> Agent:
    folder = Path.home() / ".cursor"
    # Not preToolUse: it takes no context, only a verdict on the call.
    events = (
        "sessionStart",
        "beforeSubmitPrompt",
        "postToolUse",
        "postToolUseFailure",
        "preCompact",
        "sessionEnd",
    )
    mcp = mcp_entries.json_entry(folder / "mcp.json", config, "mcpServers", "${env:%s}")
    return Agent("cursor", "Cursor", folder, hook_files.cursor_hooks(folder / "hooks.json", events), mcp)
