"""How an agent or a scheduler calls this installation: neither has the PATH of the user's shell."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path


def arguments(*subcommand: str) -> list[str]:
    name = "hippocampus.exe" if os.name == "nt" else "hippocampus"
    user_scheme = sysconfig.get_preferred_scheme("user")
    for folder in (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", user_scheme)):
        if (script := Path(folder, name)).is_file():
            return [str(script), *subcommand]
    return [sys.executable, "-P", "-m", "hippocampus", *subcommand]


def command_line(*subcommand: str) -> str:
    return for_shell(arguments(*subcommand))


def for_shell(words: list[str]) -> str:
    if os.name == "nt":
        program, *rest = words
        # Forward slashes work in cmd and in the Git Bash that Claude Code uses.
        return " ".join([f'"{Path(program).as_posix()}"', *rest])
    return shlex.join(words)


def is_our_hook(command: object) -> bool:
    """True wherever the program was installed then."""
    return isinstance(command, str) and bool(re.search(r"hippocampus(\.exe)?['\"]? hook [a-z-]+$", command))
