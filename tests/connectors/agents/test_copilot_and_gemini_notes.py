"""What the two are given when they are asked for notes. `benchmarks.agents` asks the real programs."""

import json
from pathlib import Path

import pytest

from connectors.agents.headless import programs
from connectors.llm import LLMError


@pytest.fixture
def ask(tmp_path):
    def run(agent, script):
        (tmp_path / agent).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / agent).chmod(0o755)
        homes = {"COPILOT_HOME": str(tmp_path / ".copilot"), "GEMINI_CLI_HOME": str(tmp_path)}
        return programs()[agent]("", {"PATH": f"{tmp_path}:/usr/bin:/bin", **homes}).ask(
            "Notes.", "Hello.", {}
        )

    return run


@pytest.mark.parametrize(
    ("agent", "home", "login", "answer"),
    [
        ("copilot", "$COPILOT_HOME", "config.json", '{"notes": []}'),
        (
            "gemini",
            "$GEMINI_CLI_HOME/.gemini",
            "oauth_creds.json",
            json.dumps({"type": "message", "role": "assistant", "content": '{"notes": []}'}),
        ),
    ],
)
def test_it_gets_the_login_and_the_model_in_a_home_that_is_then_deleted(
    tmp_path, ask, agent, home, login, answer
):
    own, seen = tmp_path / f".{agent}", tmp_path / "seen"
    own.mkdir()
    (own / login).write_text("dummy")
    (own / "GEMINI.md").write_text("Answer in verse.")
    (own / "settings.json").write_text('\ufeff// Mine\n{"model": "m", "hooks": {}, "mcpServers": {},}')

    notes = ask(
        agent, f"cp -r \"{home}\" '{seen}'; echo \"{home}\" > '{tmp_path}/where'; printf %s '{answer}'"
    )

    settings = json.loads((seen / "settings.json").read_text())
    assert notes == {"notes": []}
    assert {path.name for path in seen.iterdir()} == {login, "settings.json"}
    assert (settings["model"], settings.keys() & {"hooks", "mcpServers"}) == ("m", set())
    assert not Path((tmp_path / "where").read_text().strip()).exists()


def test_geminis_failure_names_its_cause(ask):
    result = json.dumps({"type": "result", "status": "error", "error": {"message": "Quota exceeded"}})

    with pytest.raises(LLMError, match="`gemini` failed: Quota exceeded"):
        ask("gemini", f"echo '{result}'; echo '}}' >&2; exit 1")
