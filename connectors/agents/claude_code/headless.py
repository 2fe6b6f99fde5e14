import json
from pathlib import Path
from typing import Any

from connectors.agents import headless
from connectors.agents.turns import as_record, parse_json, records_in, text_of
from connectors.llm import object_in


class Program(headless.Program):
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
