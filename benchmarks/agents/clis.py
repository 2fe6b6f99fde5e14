"""How to install each agent, point it at the mock, and make it use a tool."""

import json
import os
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from benchmarks.agents.mock_model import ToolCall

PACKAGES = {"@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.3", "opencode-ai": "1.19.5"}


def install(folder: Path) -> None:
    if all((folder / "node_modules" / name).is_dir() for name in PACKAGES):
        return
    home = folder / "home"  # OpenCode's installer writes into the home folder.
    home.mkdir(parents=True, exist_ok=True)
    settings = {"HOME": str(home), "NPM_CONFIG_USERCONFIG": str(Path.home() / ".npmrc")}
    wanted = [f"{name}@{version}" for name, version in PACKAGES.items()]
    subprocess.run(
        ["npm", "install", "--prefix", str(folder), *wanted], env=os.environ | settings, check=True
    )


class Cli(ABC):
    title: str
    name: str
    sessions: str  # Its saved sessions, as a pattern under the home folder.
    tools_it_keeps: tuple[str, ...] = ()  # When it is asked for notes. None of them acts on anything.

    @abstractmethod
    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        """Write the agent's settings, and return the environment that it needs."""

    @abstractmethod
    def command(self, prompt: str) -> list[str]: ...

    @abstractmethod
    def fork(self, prompt: str) -> list[str] | None:
        """Goes on with a copy of the last session."""

    @abstractmethod
    def shell(self, command: str) -> ToolCall: ...

    @abstractmethod
    def write(self, path: Path) -> ToolCall: ...

    @abstractmethod
    def mcp(self, tool: str, **arguments: str) -> ToolCall: ...


class ClaudeCode(Cli):
    title, name = "Claude Code", "claude-code"
    sessions = ".claude/projects/*/*.jsonl"
    tools_it_keeps = ("StructuredOutput", "DeferredToolPlaceholder")

    def fork(self, prompt: str) -> list[str]:
        return [*self.command(prompt), "--continue", "--fork-session"]

    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        (home / ".claude").mkdir()
        return {
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def command(self, prompt: str) -> list[str]:
        return ["claude", "-p", prompt, "--allowedTools", "Bash,Write,mcp__hippocampus"]

    def shell(self, command: str) -> ToolCall:
        return ToolCall("Bash", {"command": command})

    def write(self, path: Path) -> ToolCall:
        return ToolCall("Write", {"file_path": str(path), "content": "new\n"})

    def mcp(self, tool: str, **arguments: str) -> ToolCall:
        return ToolCall(f"mcp__hippocampus__{tool}", arguments)


class Codex(Cli):
    title, name = "Codex", "codex"
    sessions = ".codex/sessions/**/*.jsonl"
    tools_it_keeps = ("message_user",)

    def fork(self, prompt: str) -> None:
        return None

    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            'sandbox_mode = "workspace-write"\n'
            "[analytics]\nenabled = false\n[feedback]\nenabled = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{model_url}/v1"\n'
            'wire_api = "responses"\nenv_key = "MOCK_KEY"\n'
        )
        return {"MOCK_KEY": "dummy"}

    def command(self, prompt: str) -> list[str]:
        # In this scratch home, the flag stands in for the person who would trust the hooks in /hooks.
        return ["codex", "exec", "--dangerously-bypass-hook-trust", prompt]

    def shell(self, command: str) -> ToolCall:
        return ToolCall("exec_command", {"cmd": command})

    def write(self, path: Path) -> ToolCall:
        return self.shell(
            f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\nEND"
        )

    def mcp(self, tool: str, **arguments: str) -> ToolCall:
        return ToolCall(tool, arguments, namespace="mcp__hippocampus")


class OpenCode(Cli):
    title, name = "OpenCode", "opencode"
    sessions = ".local/share/opencode/opencode.db"

    def fork(self, prompt: str) -> list[str]:
        return [*self.command(prompt), "--continue", "--fork"]

    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        options = {"baseURL": f"{model_url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        (home / ".config/opencode").mkdir(parents=True)
        settings = {"provider": {"mock": provider}, "share": "disabled"}
        (home / ".config/opencode/opencode.json").write_text(json.dumps(settings, indent=2))
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{feature}": "1" for feature in off} | {"npm_config_offline": "true"}

    def command(self, prompt: str) -> list[str]:
        return ["opencode", "run", "-m", "mock/m", prompt]

    def shell(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command, "description": "Run it"})

    def write(self, path: Path) -> ToolCall:
        return ToolCall("write", {"filePath": str(path), "content": "new\n"})

    def mcp(self, tool: str, **arguments: str) -> ToolCall:
        return ToolCall(f"hippocampus_{tool}", arguments)
