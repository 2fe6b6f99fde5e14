import json
from pathlib import Path
from typing import Any

from connectors.agents import headless
from connectors.agents.turns import as_record, text_of
from connectors.llm import object_in, with_schema

_LOGIN_FILES = (
    "oauth_creds.json",
    "google_accounts.json",
    "gemini-credentials.json",
    "installation_id",
    ".env",
)
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    # With none it would send an empty list of functions, which the API may refuse. This one sees an empty folder.
    "tools": {"core": ["list_directory"]},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


class Program(headless.Program):
    """No switch keeps it from saving a session, so it gets a home of its own, which holds only the login."""

    @property
    def command(self) -> list[str]:
        return ["gemini"]

    def _ask(self, folder: Path, system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        own, home = Path(self.environment.get("GEMINI_CLI_HOME") or Path.home()), folder.with_name("home")
        headless.lend(own, home, ".env", *(f".gemini/{name}" for name in _LOGIN_FILES))
        settings = headless.settings_in(own / ".gemini/settings.json", "security", "model", "privacy")
        (home / ".gemini/settings.json").write_text(json.dumps(settings | _SETTINGS))
        (home / "system.md").write_text(with_schema(system, schema), encoding="utf-8")
        output = self._run(
            folder,
            ["--output-format", "stream-json", *(["--model", self.argument] if self.argument else [])],
            prompt,
            GEMINI_CLI_HOME=str(home),
            GEMINI_SYSTEM_MD=str(home / "system.md"),
            GEMINI_CLI_TRUST_WORKSPACE="true",
            GEMINI_SANDBOX="false",
            NO_BROWSER="true",  # Logged out, it is to fail, and not to open a login page.
        )
        pieces = [
            event for event in headless.events_in(output, "message") if event.get("role") == "assistant"
        ]
        return object_in("".join(text_of(piece.get("content")) for piece in pieces))

    def _failure(self, output: str) -> str:
        errors = (as_record(result.get("error")) for result in headless.events_in(output, "result"))
        return " ".join(" ".join(text_of(error.get("message")) for error in errors).split())
