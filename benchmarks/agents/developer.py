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
    def __init__(self, cli: clis.Cli, folder: Path, programs: Path, server: Server, model: MockModel) -> None:
        self.cli, self.model = cli, model
        self.user = user = type(cli).__name__.lower()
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

    def say(self, prompt: str, *calls: ToolCall, command: list[str] | None = None) -> list[str]:
        """The requests that the model got: one for the prompt, and one after each tool call."""
        self.model.expect(*calls)
        done = subprocess.run(
            command or self.cli.command(prompt),
            cwd=self.shop,
            env=self.laptop.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        if done.returncode or len(self.model.requests) != len(calls) + 1:
            raise SystemExit(f"{self.cli.title} failed:\n{done.stdout}{done.stderr}")
        return self.model.requests
