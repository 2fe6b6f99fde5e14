"""Nothing leaves a folder that is not enrolled, or a machine that is paused."""

import pytest

from hippocampus.client.config import Config


@pytest.fixture(autouse=True)
def nothing_enrolled(laptop, scripted):
    laptop.connect(scripted.url, "dummy")


def test_nothing_leaves_a_folder_that_is_not_enrolled(laptop, shop, scripted, command):
    command("enrol", shop)
    scripted.received.clear()
    diary = laptop.repository("shop-diary", "git@example.com:acme/shop-diary.git")

    replies = [
        laptop.hook(event, diary, prompt="My own affairs") for event in ("SessionStart", "UserPromptSubmit")
    ]

    assert (replies, scripted.received) == ([{}, {}], [])
    assert "A note" in laptop.context("SessionStart", shop)


def test_the_agent_cannot_use_our_tools_from_there_either(laptop, shop, command):
    call = {"tool_name": "mcp__hippocampus__search_memory", "tool_input": {}}
    assert laptop.hook("PreToolUse", shop, **call)["hookSpecificOutput"]["permissionDecision"] == "deny"

    command("enrol", shop)

    assert laptop.hook("PreToolUse", shop, **call) == {}


def test_a_save_without_a_project_gets_the_repositorys_and_no_extra_permission(laptop, shop, command):
    command("enrol", shop)
    save = {"tool_name": "mcp__hippocampus__save_memory"}

    reply = laptop.hook("PreToolUse", shop, tool_input={"body": "x"}, **save)["hookSpecificOutput"]

    assert reply == {"hookEventName": "PreToolUse", "updatedInput": {"body": "x", "project": "shop"}}
    assert laptop.hook("PreToolUse", shop, tool_input={"project": "team"}, **save) == {}


def test_enrolling_an_owner_covers_future_clones_and_no_one_else(laptop, shop, command):
    command("enrol", "--owner", cwd=shop)

    assert Config.load().is_enrolled(laptop.repository("new", "https://example.com/Acme/new"))
    assert not Config.load().is_enrolled(laptop.repository("near", "https://example.com/acme-labs/near"))


def test_a_folder_can_be_kept_out_under_an_enrolled_owner(laptop, shop, command):
    command("enrol", "--remote", "https://example.com/acme")
    command("enrol", "--remove", shop)
    assert not Config.load().is_enrolled(shop / "src")

    assert "project till" in command("enrol", shop, "--project", "till")
    assert Config.load().is_enrolled(shop / "src")


def test_the_two_variables_together_enrol_one_run(laptop, shop, scripted):
    url = {"HIPPOCAMPUS_URL": scripted.url}

    assert laptop.context("SessionStart", shop, env=url) == ""
    assert "A note" in laptop.context("SessionStart", shop, env=url | {"HIPPOCAMPUS_TOKEN": "ci"})


def test_the_saved_token_never_goes_to_another_server(on_laptop, monkeypatch):
    monkeypatch.setenv("HIPPOCAMPUS_URL", "https://other.invalid")

    assert Config.load().token == ""


def test_pause_stops_hooks_and_the_daily_run_until_resume(laptop, shop, scripted, command):
    command("enrol", shop)
    scripted.received.clear()
    command("pause", "30m")
    command("enrol", shop)

    assert laptop.hook("UserPromptSubmit", shop, prompt="Off the record") == {}
    assert "Paused" in command("daily")
    assert scripted.received == []

    command("resume")
    assert "A note" in laptop.context("UserPromptSubmit", shop, prompt="On the record")


def test_a_pause_ends_by_itself(laptop, shop, scripted):
    laptop.connect(scripted.url, "dummy", shop, paused_until=1)

    assert "A note" in laptop.context("SessionStart", shop)


def test_options_are_saved_and_bad_values_are_named(command):
    assert command("config", "private", "yes") == "on\n"
    assert Config.load().private
    assert "not a valid boolean" in command("config", "private", "maybe", exit_code=2)
    assert "30m, 2h or 7d" in command("pause", "soon", exit_code=2)
