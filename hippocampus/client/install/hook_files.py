"""Our entries in the hook files of Claude Code, Codex and Cursor, and our plugin for OpenCode."""

import json
import re
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any

from hippocampus.client.install import executable, jsonc
from hippocampus.client.install.edits import Edit

# Codex asks for trust again when a definition changes or moves. So behaviour changes in the hook, never here.
_TIMEOUT_SECONDS = 3
_PLUGIN_MARK = "// Written by `hippocampus init`."


def grouped_hooks(path: Path, agent: str, matchers: dict[str, str]) -> Edit:
    """The format of Claude Code and Codex. `matchers` maps each event to the tools that it is for, if any."""
    hook = {"type": "command", "command": executable.command_line("hook", agent), "timeout": _TIMEOUT_SECONDS}
    entries = {
        event: ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}
        for event, matcher in matchers.items()
    }
    return Edit(path, "hooks", lambda text: _add(text, entries, str(hook["command"])), _remove)


def cursor_hooks(path: Path, events: tuple[str, ...]) -> Edit:
    command = executable.command_line("hook", "cursor")
    entries = {event: {"command": command, "timeout": _TIMEOUT_SECONDS} for event in events}

    def add(text: str) -> str:
        versioned = text if "version" in jsonc.loads(text) else jsonc.put(text, ["version"], 1)
        return _add(versioned, entries, command)

    return Edit(path, "hooks", add, _remove)


def opencode_plugin(path: Path) -> Edit:
    source = resources.files(__package__).joinpath("opencode_plugin.js").read_text(encoding="utf-8")
    plugin = source.replace('["hippocampus"]', json.dumps(executable.arguments("hook", "opencode")))

    def add(text: str) -> str:
        if text and not text.startswith(_PLUGIN_MARK):
            raise ValueError("it is not our plugin")
        return plugin

    return Edit(path, "plugin", add, lambda text: "" if text.startswith(_PLUGIN_MARK) else text)


def installed_commands(text: str) -> dict[str, str]:
    """Event -> the command of ours that the file runs for it."""
    if text.startswith(_PLUGIN_MARK):
        listed = re.search(r"^const COMMAND = (\[.*\]);", text, re.MULTILINE)
        return {"the plugin's hook": executable.for_shell(json.loads(listed[1]))} if listed else {}
    return {str(keys[1]): command for keys, command in _our_hooks(text)}


def _add(text: str, entries: dict[str, Any], command: str) -> str:
    for keys, installed in list(_our_hooks(text)):
        if installed != command:
            text = jsonc.put(text, [*keys, "command"], command)
    present = installed_commands(text)
    for event, entry in entries.items():
        if event not in present:
            text = jsonc.put(text, ["hooks", event, len(jsonc.get(text, ["hooks", event], list))], entry)
    return text


def _remove(text: str) -> str:
    for keys, _ in reversed(list(_our_hooks(text))):
        entry = jsonc.get(text, keys[:2], list)[keys[2]]
        is_shared_group = len(entry.get("hooks", [])) > 1
        text = jsonc.remove(text, keys if is_shared_group else keys[:3])
    return text


def _our_hooks(text: str) -> Iterator[tuple[list[str | int], str]]:
    for event, entries in jsonc.get(text, ["hooks"], dict).items():
        for index, entry in _objects(entries):
            if executable.is_our_hook(entry.get("command")):
                yield ["hooks", event, index], entry["command"]
            for inner, hook in _objects(entry.get("hooks")):
                if executable.is_our_hook(hook.get("command")):
                    yield ["hooks", event, index, "hooks", inner], hook["command"]


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    listed = items if isinstance(items, list) else []
    return [(index, item) for index, item in enumerate(listed) if isinstance(item, dict)]
