"""Asks a program on this machine for JSON: a coding agent on the person's own login, or any command.

An agent is run in an empty folder, with no tools where it allows that, no hooks and no saved session.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from connectors.formats.transcripts.turns import as_record, parse_json, records_in, text_of
from connectors.llm import LLMError, object_in, with_schema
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


class ClaudeCode(Program):
    @property
    def command(self) -> list[str]:
        return ["claude"]

    def _ask(self, folder: Path, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        # `--bare` would also turn off the subscription's login.
        arguments = ["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"]
        arguments += ["--model", self.argument or "sonnet", "--system-prompt", system]
        arguments += ["--json-schema", json.dumps(schema), "--output-format", "json"]
        result = self._result(self._run(folder, arguments, prompt))
        answer = result.get("structured_output")
        return answer if isinstance(answer, dict) else object_in(text_of(result.get("result")))

    def _failure(self, output: str) -> str:
        result = self._result(output)
        return str(result.get("result") or result.get("subtype")) if result.get("is_error") else ""

    @staticmethod
    def _result(output: str) -> dict[str, Any]:
        printed = parse_json(output)  # With the `verbose` setting, a list of all messages.
        return (records_in(printed) or [as_record(printed)])[-1]


class Codex(Program):
    # It has no switch for "no tools": what remains can only read, in an empty folder.
    _OFF = (
        *("hooks", "shell_tool", "multi_agent", "apps", "plugins"),
        *("view_image", "image_generation", "goals", "sleep_tool"),
    )

    @property
    def command(self) -> list[str]:
        return ["codex"]

    def _ask(self, folder: Path, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        schema_file = folder.with_name("schema.json")
        schema_file.write_text(json.dumps(schema))
        # As settings, since `--disable` refuses a feature that this version does not know.
        settings = [f"features.{feature}=false" for feature in self._OFF]
        settings += [f"mcp_servers.{name}.enabled=false" for name in self._mcp_servers()]
        settings += ['web_search="disabled"', 'model_reasoning_effort="low"', "notify=[]"]
        arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
        arguments += ["-m", self.argument] if self.argument else []
        arguments += [word for setting in settings for word in ("-c", setting)]
        arguments += ["--output-schema", str(schema_file), "-"]
        return object_in(self._run(folder, arguments, f"{with_schema(system, schema)}\n\n{prompt}"))

    def _mcp_servers(self) -> list[str]:
        home = self.environment.get("CODEX_HOME") or Path.home() / ".codex"
        try:
            settings = tomllib.loads(Path(home, "config.toml").read_text(encoding="utf-8-sig"))
        except (OSError, ValueError):
            return []
        return list(as_record(settings.get("mcp_servers")))


class OpenCode(Program):
    @property
    def command(self) -> list[str]:
        return ["opencode"]

    def _ask(self, folder: Path, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        agent = {"mode": "primary", "prompt": with_schema(system, schema), "permission": {"*": "deny"}}
        settings = {
            "agent": {"notes": agent},
            "mcp": {"hippocampus": {"enabled": False}},
            "share": "disabled",
        }
        arguments = ["run", "--pure", "--agent", "notes", "--title", "notes", "--format", "json"]
        arguments += ["-m", self.argument] if self.argument else []
        output = self._run(
            folder, arguments, prompt, OPENCODE_DB=":memory:", OPENCODE_CONFIG_CONTENT=json.dumps(settings)
        )
        return object_in(text_of([as_record(event.get("part")) for event in self._events(output, "text")]))

    def _failure(self, output: str) -> str:
        errors = [as_record(event.get("error")) for event in self._events(output, "error")]
        return " ".join(str(as_record(error.get("data")).get("message") or error) for error in errors)

    @staticmethod
    def _events(output: str, kind: str) -> list[dict[str, Any]]:
        events = records_in([parse_json(line) for line in output.split("\n")])
        return [event for event in events if event.get("type") == kind]


AGENTS: dict[str, type[Program]] = {"claude-code": ClaudeCode, "codex": Codex, "opencode": OpenCode}
