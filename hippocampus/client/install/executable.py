"""How an agent or a scheduler calls this installation: neither has the PATH of the user's shell."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path, PureWindowsPath


def arguments(*subcommand: str) -> list[str]:
    name = "hippocampus.exe" if os.name == "nt" else "hippocampus"
    user_scheme = sysconfig.get_preferred_scheme("user")
    for folder in (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", user_scheme)):
        if (script := Path(folder, name)).is_file():
            return [str(script), *subcommand]
    return [sys.executable, "-P", "-m", "hippocampus", *subcommand]


def command_line(*subcommand: str) -> str:
    return for_shell(arguments(*subcommand))


def hook_command(agent: str, *, never_fails: bool = False) -> str:
    return command_line("hook", agent) + ("; exit 0" if never_fails else "")


def for_any_shell(command: str) -> str:
    """A hook's command without what `hook_command` put around it."""
    return command.removesuffix("; exit 0")


def for_shell(words: list[str]) -> str:
    return for_windows(words) if os.name == "nt" else shlex.join(words)


def for_windows(words: list[str]) -> str:
    """An agent may run it in PowerShell, cmd or Git Bash, and all three take forward slashes.

    To PowerShell, a line that starts with a quote is only text. So the quote opens after the drive.
    """
    program, *rest = words
    path = PureWindowsPath(program).as_posix()
    drive, folders = re.split(r"(?<=/)(?!/)|^(?!.*/)", path, maxsplit=1)
    return " ".join([path if re.fullmatch(r"[\w/:.-]+", path) else f'{drive}"{folders}"', *rest])


def is_our_hook(command: object) -> bool:
    """True wherever the program was installed then."""
    return isinstance(command, str) and bool(
        re.search(r"hippocampus(\.exe)?['\"]? hook [a-z-]+(; exit 0)?$", command)
    )
