"""Starting the server at login, as a systemd user service or a launchd agent."""

import os
import plistlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

from hippocampus.client import files
from hippocampus.client.install import executable

# The client's, which a server has no use for.
_LEFT_OUT = ("HIPPOCAMPUS_URL", "HIPPOCAMPUS_TOKEN", "HIPPOCAMPUS_HOME")
_UNIT, _LABEL = "hippocampus.service", "team.hippocampus.server"


@dataclass(frozen=True)
class Service:
    path: Path
    definition: bytes
    start: list[list[str]]
    stop: list[list[str]]

    def install(self) -> list[str]:
        """Returns what went wrong in starting it now."""
        # Private, since its variables may hold a provider's key.
        files.write_bytes(self.path, self.definition, 0o600)
        return _run(self.start)

    def remove(self) -> None:
        _run(self.stop)
        self.path.unlink(missing_ok=True)


def _run(commands: list[list[str]]) -> list[str]:
    problems = []
    for command in commands:
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=60)
            failure = done.stderr.strip() or f"exit status {done.returncode}" if done.returncode else ""
        except (OSError, subprocess.TimeoutExpired) as error:
            failure = str(error)
        if failure and "bootout" not in command:
            problems.append(f"`{' '.join(command)}` failed: {failure}")
    return problems


def _systemd_word(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'


def _systemd(command: list[str], variables: dict[str, str]) -> Service:
    lines = [
        "[Unit]",
        "Description=Hippocampus",
        "[Service]",
        f"ExecStart={' '.join(_systemd_word(word.replace('$', '$$')) for word in command)}",
        *(f"Environment={_systemd_word(f'{name}={value}')}" for name, value in variables.items()),
        "KillMode=mixed",
        "Restart=on-failure",
        "RestartSec=5",
        "[Install]",
        "WantedBy=default.target",
    ]
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    control = ["systemctl", "--user"]
    return Service(
        folder / _UNIT,
        "\n".join([*lines, ""]).encode(),
        start=[[*control, "daemon-reload"], [*control, "enable", _UNIT], [*control, "restart", _UNIT]],
        stop=[[*control, "disable", "--now", _UNIT]],
    )


def _launchd(command: list[str], variables: dict[str, str]) -> Service:
    path, domain = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist", f"gui/{os.getuid()}"
    log = str(Path.home() / "Library" / "Logs" / "hippocampus.log")
    definition = {
        "Label": _LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": variables,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    stop = ["launchctl", "bootout", f"{domain}/{_LABEL}"]
    return Service(
        path, plistlib.dumps(definition), [stop, ["launchctl", "bootstrap", domain, str(path)]], [stop]
    )


def service(platform: str, bind: str, data_folder: Path) -> Service:
    """The server as it would start from this shell."""
    variables = {
        name: value
        for name, value in sorted(os.environ.items())
        if name.startswith(("HIPPOCAMPUS_", "HF_")) and name not in _LEFT_OUT
    }
    build = _launchd if platform == "darwin" else _systemd
    return build(
        executable.arguments("serve", "--bind", bind), variables | {"HIPPOCAMPUS_DATA": str(data_folder)}
    )
