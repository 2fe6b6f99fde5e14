import json
from pathlib import Path
from typing import Any

from connectors.agents import headless
from connectors.agents.turns import as_record, text_of
from connectors.llm import object_in, with_schema


class Program(headless.Program):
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
        return object_in(
            text_of([as_record(event.get("part")) for event in headless.events_in(output, "text")])
        )

    def _failure(self, output: str) -> str:
        errors = [as_record(event.get("error")) for event in headless.events_in(output, "error")]
        return " ".join(str(as_record(error.get("data")).get("message") or error) for error in errors)
