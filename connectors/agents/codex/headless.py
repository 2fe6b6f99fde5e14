import json
import tomllib
from pathlib import Path
from typing import Any

from connectors.agents import headless
from connectors.agents.turns import as_record
from connectors.llm import object_in, with_schema


class Program(headless.Program):
    # It has no switch for "no tools": what remains can only read, in an empty folder.
    _OFF = (
        *("hooks", "shell_tool", "multi_agent", "apps", "plugins"),
        *("view_image", "image_generation", "goals", "sleep_tool", "code_mode_host"),
    )

    @property
    def command(self) -> list[str]:
        return ["codex"]

    def _ask(self, folder: Path, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        schema_file = folder.with_name("schema.json")
        schema_file.write_text(json.dumps(schema))
        # As settings, since `--disable` refuses a feature that this version does not know.
        settings = [f"features.{feature}=false" for feature in self._OFF]
        # As one table, since the path of a setting cannot hold a name with a dot.
        servers = (
            f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in self._mcp_servers()
        )
        settings += [f"mcp_servers={{{','.join(servers)}}}"]
        settings += ['web_search="disabled"', 'model_reasoning_effort="low"', "notify=[]"]
        provider, _, model = self.argument.rpartition(" ")  # See `transcript.Reader`.
        settings += [f"model_provider={json.dumps(provider, ensure_ascii=False)}"] if provider else []
        arguments = ["exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
        arguments += ["-m", model] if model else []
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
