"""The hooks of the single-user Hippocampus 0.4, which it left in Claude Code's settings."""

import re

from hippocampus.client.install import hook_files
from hippocampus.client.install.agents import claude_folder
from hippocampus.client.install.edits import Edit

WHY_REMOVE = "They send prompts and notes from every folder, even during a pause, and recall comes twice."
_COMMAND = re.compile(r"[\\/]\.hippocampus[\\/]+hooks[\\/]+((?:recall|sync|extract)\.py)\b")


def removal() -> Edit:
    """Making this edit takes them out. `uninstall` does not bring them back."""
    return Edit(
        claude_folder() / "settings.json",
        "hooks",
        lambda text: hook_files.without_hooks(text, _script_in),
        lambda text: text,
        is_final=True,
    )


def installed_scripts() -> list[str]:
    """Raises `EditError` if the settings cannot be read."""
    edit = removal()
    if edit.is_current():
        return []
    return sorted({_script_in(command) for _, command in hook_files.hooks_in(edit.read(), _script_in)})


def _script_in(command: object) -> str:
    found = _COMMAND.search(command) if isinstance(command, str) else None
    return found[1] if found else ""
