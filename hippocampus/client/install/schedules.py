"""The daily run, in the scheduler that the platform has: cron, launchd or Task Scheduler."""

import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from hippocampus.client import files
from hippocampus.client.install import executable

HOUR, MINUTE = 6, 15
TIME = f"{HOUR:02}:{MINUTE:02}"
_DAILY = ("daily", "--quiet")


class ScheduleError(Exception):
    pass


class Schedule(ABC):
    name: str

    @abstractmethod
    def is_present(self) -> bool: ...

    @abstractmethod
    def is_current(self) -> bool: ...

    @abstractmethod
    def install(self) -> None: ...

    @abstractmethod
    def remove(self) -> None: ...


class Cron(Schedule):
    name = "cron"
    _MARK = "# hippocampus daily run"

    def is_present(self) -> bool:
        return bool(shutil.which("crontab")) and any(self._MARK in line for line in self._lines())

    def is_current(self) -> bool:
        return self._line() in self._lines()

    def install(self) -> None:
        self._replace_ours([self._line()])

    def remove(self) -> None:
        self._replace_ours([])

    def _line(self) -> str:
        settings = "".join(f"{name}={shlex.quote(value)} " for name, value in _environment().items())
        # To cron, a bare percent sign ends the command.
        command = (settings + executable.command_line(*_DAILY)).replace("%", r"\%")
        return f"{MINUTE} {HOUR} * * * {command} {self._MARK}"

    def _lines(self) -> list[str]:
        listed = _run("crontab", "-l", check=False)
        # Any other failure must not pass for an empty table, which we would then overwrite.
        if listed.returncode and listed.stderr.strip() and not _means_no_table(listed.stderr):
            raise ScheduleError(f"`crontab -l` failed: {listed.stderr.strip()}")
        return listed.stdout.removesuffix("\n").split("\n") if listed.stdout else []

    def _replace_ours(self, ours: list[str]) -> None:
        kept = [line for line in self._lines() if self._MARK not in line]
        _run("crontab", "-", given="".join(f"{line}\n" for line in kept + ours))


class Launchd(Schedule):
    name = "launchd"
    _LABEL = "team.hippocampus.daily"

    def is_present(self) -> bool:
        return self._path().exists()

    def is_current(self) -> bool:
        return self.is_present() and self._path().read_bytes() == self._definition()

    def install(self) -> None:
        self.remove()
        files.write_bytes(self._path(), self._definition(), 0o644)
        # Over SSH there is no desktop session to load it into; the next login then does.
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self._path()), check=False)

    def remove(self) -> None:
        _run("launchctl", "bootout", f"gui/{os.getuid()}/{self._LABEL}", check=False)
        self._path().unlink(missing_ok=True)

    def _path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"

    def _definition(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": self._LABEL,
                "ProgramArguments": executable.arguments(*_DAILY),
                "EnvironmentVariables": _environment(),
                "StartCalendarInterval": {"Hour": HOUR, "Minute": MINUTE},
            }
        )


class TaskScheduler(Schedule):
    name = "Task Scheduler"
    _TASK = ("/TN", "Hippocampus daily run")

    def is_present(self) -> bool:
        return _run("schtasks", "/Query", *self._TASK, check=False).returncode == 0

    def is_current(self) -> bool:
        return (
            executable.arguments()[0] in _run("schtasks", "/Query", *self._TASK, "/XML", check=False).stdout
        )

    def install(self) -> None:
        command = subprocess.list2cmdline(executable.arguments(*_DAILY))
        _run("schtasks", "/Create", "/F", *self._TASK, "/SC", "DAILY", "/ST", TIME, "/TR", command)

    def remove(self) -> None:
        _run("schtasks", "/Delete", "/F", *self._TASK)


def for_platform(platform: str = sys.platform) -> Schedule:
    return Launchd() if platform == "darwin" else TaskScheduler() if platform == "win32" else Cron()


def _environment() -> dict[str, str]:
    return {name: os.environ[name] for name in ("HIPPOCAMPUS_HOME",) if os.environ.get(name)}


def _means_no_table(message: str) -> bool:
    return any(words in message.lower() for words in ("no crontab", "no such file"))


def _run(*command: str, given: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command,
            input=given,
            capture_output=True,
            errors="surrogateescape",
            timeout=30,
            env=os.environ | {"LC_ALL": "C"},
        )
    except FileNotFoundError as error:
        raise ScheduleError(f"`{command[0]}` is not installed") from error
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ScheduleError(f"`{command[0]}` failed: {error}") from error
    if check and done.returncode:
        raise ScheduleError(f"`{command[0]}` failed: {done.stderr.strip()}")
    return done
