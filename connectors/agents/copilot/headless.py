import json
from pathlib import Path
from typing import Any

from connectors.agents import headless
from connectors.llm import object_in, with_schema


class Program(headless.Program):
    """No switch keeps it from saving a session, so it gets a home of its own, which holds only the login."""

    @property
    def command(self) -> list[str]:
        return ["copilot"]

    def _ask(self, folder: Path, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        own = Path(self.environment.get("COPILOT_HOME") or Path.home() / ".copilot")
        home = folder.with_name("home")
        headless.lend(own, home, "config.json", "providers.json")
        settings = headless.settings_in(own / "settings.json", "model", "proxyUrl")
        (home / "settings.json").write_text(json.dumps(settings | {"disableAllHooks": True}))
        # An empty list of tools would mean all of them.
        arguments = [
            "--silent",
            "--available-tools=none",
            "--disable-builtin-mcps",
            "--no-custom-instructions",
        ]
        arguments += ["--no-ask-user", "--no-auto-update", "--no-remote-export"]
        arguments += ["--model", self.argument] if self.argument else []
        given = f"{with_schema(system, schema)}\n\n{prompt}"
        return object_in(self._run(folder, arguments, given, COPILOT_HOME=str(home)))
