import json
import os

import pytest
from click.testing import CliRunner

from hippocampus.cli import cli
from hippocampus.client.hooks import detach, handlers, wire
from tests.hippocampus.client.scripted_server import ScriptedServer
from tests.laptop import Laptop


@pytest.fixture
def laptop(tmp_path):
    return Laptop(tmp_path)


@pytest.fixture
def shop(laptop):
    return laptop.repository()


@pytest.fixture
def on_laptop(laptop, monkeypatch):
    """Give this process the laptop's environment, and nothing of the real one."""
    for name in list(os.environ):
        # Without the last, a server in this process would download its model into the scratch home.
        if not name.startswith(("PYTEST", "DJANGO", "HIPPOCAMPUS_EMBEDDER")):
            monkeypatch.delenv(name)
    for name, value in laptop.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(laptop.home)


@pytest.fixture
def command(on_laptop, monkeypatch):
    """Run a command in this process, which is much quicker than `laptop.run`."""

    def run(*arguments, cwd=None, given=None, exit_code=0):
        if cwd:
            monkeypatch.chdir(cwd)
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=given, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


@pytest.fixture
def scripted():
    with ScriptedServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def logged_in(laptop, shop, live_server, writer):
    """The laptop is the writer's, with `shop` enrolled, against the real server."""
    laptop.connect(live_server.url, writer.api.secret, shop)
    # The first request imports every view, which on a busy machine takes longer than a hook waits.
    writer.api.post("machines/check/")


@pytest.fixture
def started(monkeypatch):
    """The background tasks that hooks in this process ask for. None is run."""
    tasks = []
    monkeypatch.setattr(detach, "start", lambda *task: tasks.append(task))
    return tasks


@pytest.fixture
def hook(on_laptop, shop, started, monkeypatch):
    """Answer an event in this process, which is much quicker than `laptop.hook`, and has no deadline."""
    monkeypatch.setattr(wire, "HOOK_SECONDS", 60)
    monkeypatch.setattr(handlers, "seconds_left", lambda: 60)

    def run(event, agent="claude-code", **fields):
        given = {"hook_event_name": event, "cwd": str(shop), "session_id": "one", **fields}
        return json.loads(handlers.answer(agent, json.dumps(given).encode()) or "{}")

    return run
