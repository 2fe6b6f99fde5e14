"""Where an agent keeps its settings, and what of ours belongs there. `hippocampus.client.install` makes the edits."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from connectors.agents import parts

# Codex asks for trust again when a definition changes or moves. So behaviour changes in the hook, never here.
TIMEOUT_SECONDS = 3
OUR_TOOLS = "mcp__hippocampus__.*"
SESSION_EVENTS = dict.fromkeys(
    ("SessionStart", "UserPromptSubmit", "SubagentStart", "PreCompact", "SessionEnd"), ""
)


@dataclass(frozen=True)
class HookFile:
    """A JSON file with a list of entries for each event, under `hooks`."""

    path: Path
    # Each event -> the tools that it is for, as a regular expression, or "" for all.
    matchers: dict[str, str]
    # What stands beside our `command`.
    fields: dict[str, Any] = field(default_factory=lambda: {"type": "command", "timeout": TIMEOUT_SECONDS})
    # An entry is `{matcher, hooks: [{command}]}`, or else `{matcher, command}`.
    is_grouped: bool = True
    # What the top of the file must have.
    header: dict[str, Any] = field(default_factory=dict)
    # It stops the prompt or the tool call when a hook fails, as ours does once the program is deleted.
    blocks_on_failure: bool = False


@dataclass(frozen=True)
class Plugin:
    """A JavaScript file of our own. In `source`, `const COMMAND` is given the hook's command."""

    path: Path
    source: Path


@dataclass(frozen=True)
class JsonServers:
    """A JSON file that lists MCP servers by name under `section`."""

    path: Path
    section: str
    # How the agent reads an environment variable, with `%s` for its name.
    variable_syntax: str
    fields: dict[str, Any] = field(default_factory=dict)
    url_key: str = "url"


@dataclass(frozen=True)
class TomlServers:
    """A TOML file with a table for each server under `mcp_servers`."""

    path: Path


@dataclass(frozen=True)
class Settings:
    title: str
    # The agent counts as installed when this exists.
    folder: Path
    hooks: HookFile | Plugin
    mcp: JsonServers | TomlServers
    # The variables that move its folders. The daily run is given them, to find its login.
    variables: tuple[str, ...] = ()
    # What the person must do before it runs new hooks, and the text that its MCP file holds from then on.
    trust_advice: str = ""
    trust_mark: str = ""
    # For an agent that is more than one program, each with its own list.
    more_mcp: tuple[JsonServers, ...] = ()
    # Those of `variables` that it takes out of a hook's environment.
    hidden_from_hooks: tuple[str, ...] = ()


def all_settings() -> dict[str, Settings]:
    return {agent: module.settings() for agent, module in parts("settings").items()}


def folder_from(variable: str, default: str) -> Path:
    """The folder that the variable names, or else this one in the home folder."""
    return Path(os.environ.get(variable) or Path.home() / default)
