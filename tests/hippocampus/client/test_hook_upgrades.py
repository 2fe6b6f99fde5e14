"""What `init` and `doctor` do about hooks that an earlier version installed."""

import json
import shlex

import pytest

from hippocampus.client import checks
from hippocampus.client.install import executable

QUIET = ("--no-learn", "--no-schedule", "--no-mcp")


@pytest.fixture
def doctor(command, monkeypatch):
    monkeypatch.setattr(checks, "_run_hook", lambda *_: "")  # Each event would start Python.
    return lambda: command("doctor", exit_code=1)


def test_codex_gains_an_event_and_the_entries_that_it_trusts_stay(laptop, shop, command, doctor):
    path = laptop.write(".codex/hooks.json", "")
    command("init", *QUIET, cwd=shop)
    current = json.loads(path.read_text())["hooks"]
    path.write_text(
        json.dumps({"hooks": {name: current[name] for name in current if name != "SubagentStart"}})
    )
    assert "an upgrade is due, to add SubagentStart" in doctor()

    assert "/hooks" in command("init", *QUIET)

    assert json.loads(path.read_text())["hooks"] == current
    assert "is due" not in doctor()


def test_cursors_entries_gain_matchers_unless_the_person_has_set_one(laptop, shop, command):
    ours = {"command": executable.command_line("hook", "cursor"), "timeout": 3}
    released = {
        "postToolUse": [{"command": "mine"}, ours],
        "postToolUseFailure": [ours | {"matcher": "Mine"}],
    }
    path = laptop.write(".cursor/hooks.json", json.dumps({"version": 1, "hooks": released}))

    command("init", *QUIET, cwd=shop)

    hooks = json.loads(path.read_text())["hooks"]
    assert hooks["postToolUse"] == [{"command": "mine"}, ours | {"matcher": "^Shell$"}]
    assert hooks["postToolUseFailure"] == released["postToolUseFailure"]
    assert hooks.keys() >= {"preToolUse", "stop"}


@pytest.mark.parametrize("folder", ["/home/ana/.hippocampus/hooks/", "C:\\Users\\ana\\.hippocampus\\hooks\\"])
def test_the_hooks_of_0_4_are_named_and_removed_when_asked(laptop, shop, command, doctor, folder):
    mine = {"command": "python ~/bin/recall.py"}
    recall, sync = (
        {"command": f'"python" "{folder}{script}'} for script in ('recall.py"', 'sync.py" --check')
    )
    hooks = {"UserPromptSubmit": [{"hooks": [recall, mine]}], "Stop": [{"hooks": [sync]}]}
    path = laptop.write(".claude/settings.json", json.dumps({"hooks": hooks}))

    assert "init --remove-old-hooks" in command("init", *QUIET, cwd=shop)
    command("init", *QUIET, "--remove-old-hooks", "--dry-run")
    assert "hooks of 0.4: recall.py, sync.py still run" in doctor()

    assert "removed the hooks of 0.4" in command("init", *QUIET, "--remove-old-hooks")
    assert "0.4" not in doctor()
    command("uninstall")
    assert json.loads(path.read_text()) == {"hooks": {"UserPromptSubmit": [{"hooks": [mine]}]}}


@pytest.mark.parametrize("folder", ["C:/Tools", "C:/Users/Ana Maria", "//server/a share"])
def test_a_command_for_windows_never_starts_with_a_quote(folder):
    line = executable.for_windows([f"{folder}/hippocampus.exe".replace("/", "\\"), "hook", "cursor"])

    assert shlex.split(line) == [f"{folder}/hippocampus.exe", "hook", "cursor"]
    assert (line[0], executable.is_our_hook(line)) == (folder[0], True)
