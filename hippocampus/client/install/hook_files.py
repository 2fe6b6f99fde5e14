"""Our entries in an agent's hook file, or our plugin."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from connectors import jsonc
from connectors.agents.cursor import settings as cursor
from connectors.agents.opencode.settings import PLUGIN_SOURCE
from connectors.agents.settings import HookFile, Plugin
from hippocampus.client.install import executable
from hippocampus.client.install.edits import Edit

_PLUGIN_MARK = "// Written by `hippocampus init`."


def hooks_edit(agent: str, file: HookFile | Plugin) -> Edit:
    return _plugin(agent, file) if isinstance(file, Plugin) else _entries(agent, file)


def grouped_hooks(path: Path, agent: str, matchers: dict[str, str]) -> Edit:
    return _entries(agent, HookFile(path, matchers))


def cursor_hooks(path: Path, events: tuple[str, ...]) -> Edit:
    return _entries("cursor", cursor.hook_file(path, dict.fromkeys(events, "")))


def opencode_plugin(path: Path) -> Edit:
    return _plugin("opencode", Plugin(path, PLUGIN_SOURCE))


def _entries(agent: str, file: HookFile) -> Edit:
    command = executable.hook_command(agent, never_fails=file.blocks_on_failure)
    hook = {"command": command} | file.fields
    entries = {
        event: ({"matcher": matcher} if matcher else {}) | ({"hooks": [hook]} if file.is_grouped else hook)
        for event, matcher in file.matchers.items()
    }

    def add(text: str) -> str:
        for key, value in file.header.items():
            text = text if key in jsonc.loads(text) else jsonc.put(text, [key], value)
        return _add(text, entries, command)

    return Edit(file.path, "hooks", add, _remove)


def _plugin(agent: str, file: Plugin) -> Edit:
    source = file.source.read_text(encoding="utf-8")
    plugin = source.replace('["hippocampus"]', json.dumps(executable.arguments("hook", agent)))

    def add(text: str) -> str:
        if text and not text.startswith(_PLUGIN_MARK):
            raise ValueError("it is not our plugin")
        return plugin

    return Edit(file.path, "plugin", add, lambda text: "" if text.startswith(_PLUGIN_MARK) else text)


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
    present = {keys[1]: keys for keys, _ in _our_hooks(text)}
    for event, entry in entries.items():
        listed = jsonc.get(text, ["hooks", event], list)
        if event not in present:
            text = jsonc.put(text, ["hooks", event, len(listed)], entry)
        # Cursor's entries had none in 1.0. One that the person has set stays.
        elif entry.keys() >= {"command", "matcher"} and "matcher" not in listed[present[event][2]]:
            text = jsonc.put(text, [*present[event][:3], "matcher"], entry["matcher"])
    return text


def _remove(text: str) -> str:
    return without_hooks(text, executable.is_our_hook)


def without_hooks(text: str, is_meant: Callable[[object], object]) -> str:
    for keys, _ in reversed(list(hooks_in(text, is_meant))):
        entry = jsonc.get(text, keys[:2], list)[keys[2]]
        is_shared_group = len(entry.get("hooks", [])) > 1
        text = jsonc.remove(text, keys if is_shared_group else keys[:3])
    return text


def _our_hooks(text: str) -> Iterator[tuple[list[str | int], str]]:
    return hooks_in(text, executable.is_our_hook)


def hooks_in(text: str, is_meant: Callable[[object], object]) -> Iterator[tuple[list[str | int], str]]:
    """The place and the command of each hook whose command is meant."""
    for event, entries in jsonc.get(text, ["hooks"], dict).items():
        for index, entry in _objects(entries):
            if is_meant(entry.get("command")):
                yield ["hooks", event, index], entry["command"]
            for inner, hook in _objects(entry.get("hooks")):
                if is_meant(hook.get("command")):
                    yield ["hooks", event, index, "hooks", inner], hook["command"]


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    listed = items if isinstance(items, list) else []
    return [(index, item) for index, item in enumerate(listed) if isinstance(item, dict)]
