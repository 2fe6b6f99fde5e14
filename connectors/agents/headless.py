"""Asks a program on this machine for JSON: a coding agent on the person's own login, or any command.

An agent is run in an empty folder, with no tools where it allows that, no hooks and no saved session.
"""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from connectors import jsonc
from connectors.agents import parts
from connectors.agents.turns import Record, parse_json, records_in
from connectors.llm import LLMError, object_in, with_schema
from memories.frontmatter import decode
from memories.redaction import mask

TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Program:
    """`command:PROGRAM`: the prompt on standard input, and JSON on standard output."""

    argument: str  # What follows the colon.
    environment: Mapping[str, str] = field(repr=False)

    @property
    def command(self) -> list[str]:
        whole = os.path.expanduser(self.argument)  # noqa: PTH111 (a Path would drop a leading ./)
        if Path(whole).is_file():
            return [whole]  # A path may hold spaces.
        try:
            program, *arguments = shlex.split(self.argument, posix=os.name == "posix")
        except ValueError as error:
            raise LLMError(f"command:{self.argument} is not a command line: {error}.") from error
        return [os.path.expanduser(program), *arguments]  # noqa: PTH111

    def executable(self) -> str:
        name = self.command[0]
        if found := shutil.which(name, path=self.environment.get("PATH")):
            return str(Path(found).absolute())
        raise LLMError(f"There is no program `{name}` to run.")

    def ask(self, system: str, prompt: str, schema: dict[str, Any], max_tokens: int = 0) -> dict[str, Any]:
        """A JSON object that should, but need not, fit `schema`: check it. The prompt is masked first."""
        with tempfile.TemporaryDirectory(prefix="hippocampus-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "empty")
            folder.mkdir()
            return self._ask(folder, system, mask(prompt), schema)

    def _ask(self, folder: Path, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        return object_in(self._run(folder, [], f"{with_schema(system, schema)}\n\n{prompt}"))

    def _run(self, folder: Path, arguments: list[str], given: str, **variables: str) -> str:
        name = Path(self.command[0]).name
        try:
            process = subprocess.Popen(
                [self.executable(), *self.command[1:], *arguments],
                cwd=folder,
                env={**self.environment, "PWD": str(folder), **variables},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise LLMError(f"Cannot run `{name}`: {error.strerror}.") from error
        with process:
            try:
                output, complaints = process.communicate(given, TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise LLMError(f"`{name}` gave no answer in {TIMEOUT_SECONDS} seconds.") from None
            finally:
                _end(process)
        if (cause := self._failure(output)) or process.returncode:
            cause = cause or (complaints.strip() or output.strip()).rpartition("\n")[2]
            raise LLMError(
                f"`{name}` failed: {mask(cause[:2000])[:300] or f'exit code {process.returncode}'}"
            )
        return output

    def _failure(self, output: str) -> str:
        """What the output says went wrong, whatever the exit code."""
        return ""


def _end(process: subprocess.Popen[str]) -> None:
    """With its children: an agent's launcher leaves the real program running."""
    if process.returncode is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()


def events_in(output: str, kind: str) -> list[Record]:
    """Of output that is one JSON object a line."""
    events = records_in([parse_json(line) for line in output.split("\n")])
    return [event for event in events if event.get("type") == kind]


def lend(own: Path, scratch: Path, *names: str) -> None:
    """Copies those of an agent's files that exist to a scratch home, which only this user can enter."""
    for name in names:
        try:
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            if (own / name).is_file():
                shutil.copyfile(own / name, scratch / name)
        except OSError as error:
            raise LLMError(f"Cannot copy {own / name}: {error.strerror}.") from error


def settings_in(path: Path, *names: str) -> Record:
    try:
        settings = jsonc.loads(decode(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise LLMError(f"Cannot read {path}: {error}") from error
    return {name: settings[name] for name in names if name in settings}


def programs() -> dict[str, type[Program]]:
    """The agents that can be asked."""
    return {agent: module.Program for agent, module in parts("headless").items()}
