"""A team upgrades its server first, and its laptops one by one."""

import json
import subprocess

import httpx
import pytest

from tests import transcripts
from tests.laptop import Laptop, eventually
from tests.upgrade.release import TODAY

PINNED = "Espresso orders queue on node-31."


class Developer(Laptop):
    """A laptop on which `code` is installed, with the repository `shop`."""

    def __init__(self, folder, code):
        super().__init__(folder)
        self.code, self.shop = code, self.repository()

    def run(self, *arguments, cwd=None, given="", env=None):
        return self.execute([self.code.executable, *map(str, arguments)], given)

    def execute(self, command, given):
        options = {"cwd": self.shop, "env": self.env, "input": given, "encoding": "utf-8", "timeout": 300}
        return subprocess.run(command, shell=isinstance(command, str), capture_output=True, **options)

    def says(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def is_told(self, text, event, **fields):
        # A hook gives up after two seconds, which a busy machine can take. Each try is a new session.
        sessions = map(str, range(1_000))
        return eventually(lambda: text in self.context(event, self.shop, session_id=next(sessions), **fields))

    def ends_session_with(self, words):
        """Go on with the one conversation, and wait until capture has noted how far it has read."""

        def progress():
            return [path.read_bytes() for path in self.home.glob(".hippocampus/state/capture/*.json")]

        def is_captured():
            self.hook("SessionEnd", self.shop, transcript_path=str(said))
            return eventually(lambda: progress() != before, 20)

        before, said = progress(), transcripts.append(self.home / "one.jsonl", transcripts.user(words))
        return eventually(is_captured, 120)


@pytest.fixture
def today(store):
    server = TODAY.server(store)
    yield server
    if hasattr(server, "process"):
        server.stop()


def stored_bodies(server, token):
    headers = {"Authorization": f"Bearer {token}"}
    reply = httpx.get(f"{server.url}/api/v1/memories/", headers=headers, timeout=60, trust_env=False)
    return [memory["body"] for memory in reply.json()["results"]]


def test_a_laptop_works_before_and_after_its_own_upgrade(released, filled, today, tmp_path):
    token, laptop = filled.tokens["writer"], Developer(tmp_path, released)
    today.start()
    use_the_released_client(laptop, today, token)

    laptop.says("config", "budget", "700")
    laptop.says("enrol", "--remote", "example.com/partner")
    settings = json.loads((laptop.home / ".hippocampus" / "config.json").read_text())
    today.stop()
    laptop.says("remember", "The warehouse closes at six.")
    assert len(list(laptop.home.glob(".hippocampus/state/spool/*.json"))) == 1

    laptop.code = TODAY
    # With the server still away, only the triggers that the release cached can answer.
    assert laptop.is_told(
        "spresso orders queue", "PreToolUse", tool_name="Bash", tool_input={"command": "brew espresso"}
    )
    today.start()
    check_the_upgraded_client(laptop, today, token)
    assert json.loads((laptop.home / ".hippocampus" / "config.json").read_text()).items() >= settings.items()


def use_the_released_client(laptop, server, token):
    laptop.says("login", server.url, "--token", token)
    laptop.says("init", "--agent", "claude-code", "--no-learn")
    assert laptop.is_told(PINNED, "SessionStart")
    assert laptop.is_told("Fastly serves", "UserPromptSubmit", prompt="Does Fastly serve our images?")
    assert "Remembered shop/ledger" in laptop.says(
        "remember", "Refunds go in the ledger.", "--name", "ledger"
    )
    assert "shop/ledger" in laptop.says("recall", "refunds ledger", "--search", "--why")
    assert "Fastly" in laptop.says("recall", "Does Fastly serve our images?", "--why")
    assert "ledger" in laptop.says("outcome", "ledger", "--helpful")
    assert "is superseded" in laptop.says("supersede", "ledger", "Refunds go in the journal.")
    laptop.says("handoff", "create", "--summary", "Refunds work")
    assert "Refunds work" in laptop.says("handoff", "resume")
    assert "two tabs" in laptop.says("scratchpad", "show")
    laptop.says("import", laptop.write("notes/tea.md", "Tea is served at four.").parent, "--project", "shop")
    assert "Tea is served at four." in laptop.says("export", "--format", "jsonl")

    assert laptop.ends_session_with("Remember that invoices are never deleted.")
    assert "never deleted" in laptop.says("saved")


def check_the_upgraded_client(laptop, server, token):
    assert "700" in laptop.says("config", "budget")
    assert "example.com/partner" in laptop.says("enrol", "--list")

    # The hook that the release wrote into the agent's settings.
    hooks = json.loads((laptop.home / ".claude" / "settings.json").read_text())["hooks"]
    command, sessions = hooks["SessionStart"][0]["hooks"][0]["command"], map(str, range(2_000, 3_000))
    event = {"hook_event_name": "SessionStart", "cwd": str(laptop.shop)}
    assert eventually(
        lambda: PINNED in laptop.execute(command, json.dumps(event | {"session_id": next(sessions)})).stdout
    )

    laptop.says("daily")
    assert eventually(lambda: "The warehouse closes at six." in stored_bodies(server, token))
    assert laptop.ends_session_with("Remember that receipts are kept for ten years.")
    assert eventually(lambda: any("ten years" in body for body in stored_bodies(server, token)))
    assert sum("never deleted" in body for body in stored_bodies(server, token)) == 1
