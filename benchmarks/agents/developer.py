"""A person with one real agent, a scratch home and a clone, set up by `login` and `init` alone."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.agents import clis
from benchmarks.agents.mock_model import MockModel, ToolCall
from benchmarks.harness import Server
from tests.laptop import Laptop

Checks = Iterator[tuple[str, bool]]


class Developer:
    def __init__(
        self, user: str, cli: clis.Cli, folder: Path, programs: Path, server: Server, model: MockModel
    ) -> None:
        self.user, self.cli, self.model = user, cli, model
        self.laptop = Laptop(folder / user)
        self.shop = self.laptop.repository(f"clone-of-{user}")
        node = Path(shutil.which("node") or "").parent
        self.laptop.env["PATH"] += f":{node}"
        self.laptop.env["PATH"] = f"{programs}:{self.laptop.env['PATH']}"
        self.laptop.env |= cli.configure(self.laptop.home, model.url)
        for command in (("login", server.url, "--token", server.token(user)), ("init",)):
            done = self.laptop.run(*command, cwd=self.shop)
            if done.returncode:
                raise SystemExit(done.stdout + done.stderr)

    def say(
        self,
        prompt: str,
        *calls: ToolCall,
        command: list[str] | None = None,
        of_subagent: tuple[ToolCall, ...] = (),
    ) -> list[str]:
        """The requests that the model got: one for the prompt, and one after each tool call."""
        self.model.expect(*calls, of_subagent=of_subagent)
        done = subprocess.run(
            command or self.cli.command(prompt),
            cwd=self.shop,
            env=self.laptop.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        requests = self.model.main.requests
        # The end of a subagent in the background may start one more turn.
        if done.returncode or not 1 <= len(requests) - len(calls) <= 1 + bool(of_subagent):
            raise SystemExit(f"{self.cli.title} failed:\n{done.stdout}{done.stderr}")
        return requests
