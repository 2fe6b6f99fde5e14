"""Which project a folder belongs to: namesakes, clones, submodules, and what 1.0.0 enrolled."""

import json

import pytest

from connectors.agents.turns import Turn
from hippocampus.client.config import Config
from hippocampus.client.hooks import handlers, wire
from hippocampus.client.portions import by_folder
from memories.models.remotes import RemoteName


@pytest.fixture
def online(laptop, on_laptop, live_server, writer, monkeypatch):
    laptop.connect(live_server.url, writer.api.secret)
    monkeypatch.setattr(wire, "HOOK_SECONDS", 60)
    monkeypatch.setattr(handlers, "seconds_left", lambda: 60)


@pytest.fixture
def red(laptop):
    return laptop.repository("red", "git@example.com:red/backend.git")


@pytest.fixture
def blue(laptop):
    return laptop.repository("blue", "https://example.com/blue/backend")


def projects(*folders):
    return [Config.load().project_for(folder) for folder in folders]


def hook(event, folder, **fields):
    given = {"hook_event_name": event, "cwd": str(folder), "session_id": "one", **fields}
    return handlers.answer("claude-code", json.dumps(given).encode())


def named(api, *remotes):
    return api.post("remotes/", {"remotes": [{"remote": remote} for remote in remotes]}).json()["projects"]


def test_namesakes_stay_apart_unless_a_project_joins_them(online, command, red, blue):
    command("enrol", red)

    assert "(project blue-backend)" in command("enrol", blue)
    assert projects(red, blue) == ["backend", "blue-backend"]
    command("enrol", blue, "--project", "backend")
    assert projects(red, blue) == ["backend", "backend"]


def test_a_laptop_that_has_only_the_second_namesake_learns_its_name(online, command, reviewer, blue):
    named(reviewer.api, "example.com/red/backend")

    assert "as project blue-backend" in command("init", "--no-schedule", "--no-learn", cwd=blue)


def test_a_clone_under_an_enrolled_owner_is_named_by_its_first_session(online, command, reviewer, blue):
    named(reviewer.api, "example.com/red/backend")
    reviewer.save("Blue deploys on Fridays.", project="blue-backend", pinned=True)
    command("enrol", "--remote", "example.com/blue")

    assert "Fridays" in hook("SessionStart", blue)
    assert projects(blue) == ["blue-backend"]


def test_what_the_first_release_enrolled_keeps_its_project(online, laptop, command, red, blue):
    config = Config.load()
    laptop.connect(config.url, config.token, red, remotes=["example.com/red/backend", "example.com/green"])
    green = laptop.repository("green", "git@example.com:green/backend")

    command("enrol", blue)
    command("enrol", green)

    assert projects(red, green, blue) == ["backend", "backend", "blue-backend"]


def test_a_fork_goes_by_its_upstream(online, laptop, command, red):
    fork = laptop.repository("fork", "git@example.com:ana/backend")
    laptop.git(fork, "remote", "add", "upstream", "https://example.com/red/backend.git")

    command("enrol", fork)
    command("enrol", red)

    assert projects(fork, red) == ["backend", "backend"]


@pytest.mark.parametrize(("status", "warns"), [(404, False), (503, True)])
def test_an_older_or_absent_server_leaves_the_last_part(laptop, command, scripted, red, status, warns):
    laptop.connect(scripted.url, "dummy")
    scripted.answer = status

    assert ("The first session will ask" in command("enrol", red)) == warns
    assert projects(red) == ["backend"]


def test_a_second_clone_has_the_project_that_was_chosen(laptop, command, red):
    second = laptop.repository("second", "https://example.com/red/backend.git")

    command("enrol", red, "--project", "payments")

    assert projects(second) == ["payments"]


def test_the_server_knows_one_repository_by_all_its_addresses(writer):
    same = ("ssh.dev.azure.com/v3/acme/web/api", "dev.azure.com/Acme/web/_git/api", "work-alias/acme/web/api")

    assert named(writer.api, *same) == ["api"] * 3
    assert named(writer.api, "h/b/web/API", "h/c/web/api", "h/web/api") == ["web-API", "c-web-api", "api-2"]
    assert writer.api.post("remotes/", {"remotes": [{"remote": "host"}]}).status_code == 400


def test_a_token_that_only_reads_takes_no_name_and_learns_of_no_other(writer):
    named(writer.api, "h/red/backend", "h/blue/backend")

    assert named(writer.api_with("read"), "h/blue/backend", "h/probe/backend") == ["blue-backend", "backend"]
    assert RemoteName.objects.count() == 2


@pytest.fixture
def library(laptop, shop):
    source = laptop.repository("library", "")
    laptop.git(shop, "-c", "protocol.file.allow=always", "submodule", "add", source, "vendor/my lib")
    laptop.git(shop / "vendor/my lib", "remote", "set-url", "origin", "git@example.com:other/library.git")
    return shop / "vendor/my lib"


def test_a_session_in_a_submodule_is_its_parents(online, command, reviewer, shop, library):
    reviewer.save("Never deploy on Fridays.", project="shop", pinned=True)
    trigger = {"kind": "file", "pattern": "vendor/*/lock.json"}
    reviewer.save("That file is generated.", project="shop", triggers=[trigger])
    command("enrol", "--remote", "example.com/acme/shop")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "lock.json"}}

    assert "Fridays" in hook("SessionStart", library)
    assert "generated" in hook("PreToolUse", library, **edit)


def test_a_submodule_can_be_enrolled_or_kept_out_by_itself(laptop, command, shop, library):
    nested = laptop.repository("shop/nested", "git@example.com:other/nested")
    turns = [Turn("user", "Hello", folder=str(library))]
    command("enrol", shop)

    assert list(by_folder(turns, Config.load(), str(shop))) == [str(shop)]
    assert Config.load().session_folder(str(nested)) == str(nested)
    command("enrol", library)
    assert list(by_folder(turns, Config.load(), str(shop))) == [str(library)]
    command("enrol", library, "--remove")
    assert not Config.load().is_enrolled(library)
