"""How to install each agent, point it at the mock, and make it use a tool."""

import json
import os
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from benchmarks.agents.mock_model import ToolCall

PACKAGES = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.3",
    "opencode-ai": "1.19.5",
    "@github/copilot": "1.0.102",
    "@google/gemini-cli": "0.72.0",
}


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
    instruction_file = "AGENTS.md"  # One that it loads by itself.
    names_subagent_in_tool_calls = True
    shows_task_to_hooks = True

    @abstractmethod
    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        """Write the agent's settings, and return the environment that it needs."""

    @abstractmethod
    def command(self, prompt: str) -> list[str]: ...

    def fork(self, prompt: str) -> list[str] | None:
        """Goes on with a copy of the last session."""
        return None

    def resume(self, prompt: str) -> list[str] | None:
        """Goes on with the last session."""
        return None

    def subagent(self, task: str) -> ToolCall | None:
        """Starts one with a context of its own. None if no hook of ours can brief it."""
        return None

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
    instruction_file = "CLAUDE.md"

    def subagent(self, task: str) -> ToolCall:
        return ToolCall("Agent", {"description": "Look", "prompt": task, "subagent_type": "general-purpose"})

    def fork(self, prompt: str) -> list[str]:
        return [*self.command(prompt), "--continue", "--fork-session"]

    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        (home / ".claude").mkdir()
        return {
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",  # Or it tries a refused login for three minutes.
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
    tools_it_keeps: tuple[str, ...] = ("request_user_input",)
    model = "mock"

    def subagent(self, task: str) -> ToolCall:
        return ToolCall("spawn_agent", {"message": task}, namespace="multi_agent_v1")

    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            f'model = "{self.model}"\nmodel_provider = "usual"\ncheck_for_update_on_startup = false\n'
            'sandbox_mode = "workspace-write"\n'
            "[analytics]\nenabled = false\n[feedback]\nenabled = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{model_url}/v1"\n'
            'wire_api = "responses"\nenv_key = "MOCK_KEY"\n'
            # It answers nothing, so notes are written only if they go through the session's own provider.
            f'[model_providers.usual]\nname = "usual"\nbase_url = "{model_url}/absent"\n'
            '[mcp_servers."docs.example"]\ncommand = "true"\nenabled = false\n'
        )
        return {"MOCK_KEY": "dummy"}

    def command(self, prompt: str) -> list[str]:
        # In this scratch home, the flag stands in for the person who would trust the hooks in /hooks.
        return ["codex", "exec", "--dangerously-bypass-hook-trust", "-c", 'model_provider="mock"', prompt]

    def shell(self, command: str) -> ToolCall:
        return ToolCall("exec_command", {"cmd": command})

    def write(self, path: Path) -> ToolCall:
        return self.shell(
            f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\nEND"
        )

    def mcp(self, tool: str, **arguments: str) -> ToolCall:
        return ToolCall(tool, arguments, namespace="mcp__hippocampus")


class CodexInCodeMode(Codex):
    """As with nearly all of its own models: tools are called from JavaScript, inside the one tool `exec`."""

    title = "Codex in code mode"
    model = "gpt-6.2-sol"
    shows_task_to_hooks = False
    # `exec` is offered but runs nothing, and a subagent would have these same tools.
    tools_it_keeps = (
        *("exec", "wait", "request_user_input_async", "send_message_to_user_async", "list_agent_models"),
        *("spawn_agent", "list_agents", "wait_agent", "interrupt_agent", "followup_task", "send_message"),
    )

    def subagent(self, task: str) -> ToolCall:
        arguments = {"task_name": "look", "message": task, "fork_turns": "none"}
        return ToolCall("spawn_agent", arguments, namespace="collaboration")

    def shell(self, command: str) -> ToolCall:
        return self._script("exec_command", {"cmd": command})

    def write(self, path: Path) -> ToolCall:
        return self._script("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch")

    def mcp(self, tool: str, **arguments: str) -> ToolCall:
        return self._script(f"mcp__hippocampus__{tool}", arguments)

    @staticmethod
    def _script(tool: str, given: object) -> ToolCall:
        return ToolCall("exec", f"text(await tools.{tool}({json.dumps(given)}));")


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


class Copilot(Cli):
    title, name = "Copilot CLI", "copilot"
    sessions = ".copilot/session-state/*/events.jsonl"
    instruction_file = ".github/copilot-instructions.md"

    def resume(self, prompt: str) -> list[str]:
        return [*self.command(prompt), "--continue"]

    def subagent(self, task: str) -> ToolCall:
        return ToolCall(
            "task", {"agent_type": "general-purpose", "name": "look", "description": "Look", "prompt": task}
        )

    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        (home / ".copilot").mkdir()
        # Offline, it also sends no telemetry and looks for no update.
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model_url}/v1",
            "COPILOT_MODEL": "m",
        }

    def command(self, prompt: str) -> list[str]:
        return ["copilot", "-p", prompt, "--allow-all-tools"]

    def shell(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command, "description": "Run it"})

    def write(self, path: Path) -> ToolCall:
        return ToolCall("create", {"path": str(path), "file_text": "new\n"})

    def mcp(self, tool: str, **arguments: str) -> ToolCall:
        return ToolCall(f"hippocampus-{tool}", arguments)


class Gemini(Cli):
    title, name = "Gemini CLI", "gemini"
    sessions = ".gemini/tmp/*/chats/session-*.jsonl"
    tools_it_keeps = ("list_directory",)
    instruction_file = "GEMINI.md"
    names_subagent_in_tool_calls = False

    def resume(self, prompt: str) -> list[str]:
        return [*self.command(prompt), "--resume", "latest"]

    def subagent(self, task: str) -> ToolCall:
        return ToolCall("invoke_agent", {"agent_name": "generalist", "prompt": task})

    def configure(self, home: Path, model_url: str) -> dict[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(json.dumps(settings, indent=2))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(home): "TRUST_FOLDER"}))
        # The key is in a file, as a login is. So a call for notes fails unless it is given that file.
        (home / ".gemini/.env").write_text("GEMINI_API_KEY=dummy\n")
        return {"GOOGLE_GEMINI_BASE_URL": model_url}

    def command(self, prompt: str) -> list[str]:
        return ["gemini", "-p", prompt, "--yolo"]

    def shell(self, command: str) -> ToolCall:
        return ToolCall("run_shell_command", {"command": command})

    def write(self, path: Path) -> ToolCall:
        return ToolCall("write_file", {"file_path": str(path), "content": "new\n"})

    def mcp(self, tool: str, **arguments: str) -> ToolCall:
        return ToolCall(f"mcp_hippocampus_{tool}", arguments)


# By the names that `--only` takes.
ALL: dict[str, Cli] = {
    "claude-code": ClaudeCode(),
    "codex": Codex(),
    "codex-code-mode": CodexInCodeMode(),
    "opencode": OpenCode(),
    "copilot": Copilot(),
    "gemini": Gemini(),
}
