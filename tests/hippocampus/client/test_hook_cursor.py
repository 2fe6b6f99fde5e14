"""Cursor's events, as its SDK sends them. `benchmarks.agents` runs the SDK itself."""

import json

import pytest

from connectors.agents.events import Event
from hippocampus.client import background
from hippocampus.client.repository import locate
from hippocampus.client.transcripts import earlier_sessions
from tests import transcripts

DEPLOY = {"tool_name": "Shell", "tool_input": {"command": "make deploy", "cwd": ""}}
FIRST = "We decided to keep sessions in redis-04 for 45 minutes, because carts got lost."
SECOND = "Never run the vacuum job on pg-11 before 22:00, since it blocks exports."


@pytest.fixture
def cursor(hook, laptop, shop, scripted):
    """A chat that has started. Its server has a trigger for a command, and one for an error."""
    triggers = [{"kind": "command", "pattern": "make deploy"}], [{"kind": "error", "pattern": "port*refused"}]
    watched = [{"id": at, "triggers": one, "context": ""} for at, one in enumerate(triggers, 1)]
    scripted.answer = {"context": "A note", "triggers": watched, "results": [], "known": 0}
    laptop.connect(scripted.url, "dummy", shop)

    def send(event, **fields):
        return hook(event, "cursor", cwd="", workspace_roots=[str(shop)], transcript_path=None, **fields)

    assert send("sessionStart") == {"additional_context": "A note"}
    return send


def write_transcript(laptop, shop, *prompts):
    """Anew, with the last turn's end as its last line."""
    lines = [{"role": "user", "message": {"content": [{"type": "text", "text": text}]}} for text in prompts]
    lines.append({"type": "turn_ended", "status": "success"})
    slug = "-".join("".join(one if one.isascii() and one.isalnum() else " " for one in str(shop)).split())
    laptop.write(
        f".cursor/projects/{slug}/agent-transcripts/one/one.jsonl", "\n".join(map(json.dumps, lines))
    )


def test_a_prompt_and_a_subagents_task_bring_notes(cursor, scripted):
    assert cursor("beforeSubmitPrompt", prompt="Why?") == {"continue": True, "additional_context": "A note"}
    assert cursor("subagentStart", subagent_id="child", task="Look.") == {"additional_context": "A note"}

    asked = [(one["session"], one["prompt"]) for one in scripted.sent_to("recall/")]
    assert asked == [("one", "Why?"), ("one/child", "Look.")]


@pytest.mark.parametrize("first", ["preToolUse", "postToolUse"])
def test_a_trigger_comes_once_with_new_entries_and_with_old_ones(cursor, first):
    assert [cursor(event, **DEPLOY) for event in (first, "postToolUse")] == [
        {"additional_context": "A note"},
        {},
    ]


def test_hold_refuses_the_first_try(cursor, command):
    command("config", "hold", "on")

    held, repeated = (cursor("preToolUse", **DEPLOY) for _ in range(2))

    assert (held["permission"], "A note" in held["user_message"], repeated) == ("deny", True, {})


def test_only_a_command_that_failed_meets_an_error_trigger(cursor):
    psql = {"tool_name": "Shell", "tool_input": {"command": "psql"}}
    outputs = [json.dumps({"output": "Port 5432\nrefused", "exitCode": code}) for code in (0, 1)]

    denied = cursor(
        "postToolUseFailure", error_message="port refused", failure_type="permission_denied", **psql
    )
    replies = [cursor("postToolUse", tool_output=output, **psql) for output in ("{broken", "[]", *outputs)]

    assert [denied, *replies] == [{}, {}, {}, {}, {"additional_context": "A note"}]


def test_our_save_memory_is_given_the_project_and_a_namesake_is_not(cursor):
    ours, theirs = {"name": "n", "body": "b"}, {"text": "b"}

    replies = [cursor("preToolUse", tool_name="MCP:save_memory", tool_input=one) for one in (ours, theirs)]

    assert replies == [{"updated_input": ours | {"project": "shop"}}, {}]


def test_a_pause_refuses_calls_to_our_server_alone(cursor, command):
    command("pause")

    replies = [
        cursor("beforeMCPExecution", tool_name="search_memory", tool_input="{}", mcp_server_name=server)
        for server in ("hippocampus", "user-hippocampus", "other")
    ]

    assert [reply.get("permission") for reply in replies] == ["deny", "deny", None]


def test_a_dead_token_is_reported_through_the_model(cursor, scripted):
    scripted.answer = 401

    assert "refused this machine's token" in cursor("beforeSubmitPrompt", prompt="Why?")["additional_context"]


class TestCapture:
    @pytest.fixture
    def captured(self, started, scripted, command, monkeypatch):
        """Lets the waiting captures run, and gives what has reached the server."""
        command("config", "capture_after", "0")
        monkeypatch.setattr(background, "_LOOK_EVERY_SECONDS", 0)

        def run():
            while started:
                if (task := started.pop(0))[0].startswith("capture"):
                    background.main(*task)
            return [item["body"] for sent in scripted.sent_to("captures/") for item in sent.get("items", [])]

        return run

    def test_each_turn_is_read_once_though_the_file_is_written_anew(self, cursor, laptop, shop, captured):
        for prompts in ([FIRST], [FIRST, SECOND], [SECOND]):
            cursor("stop")
            write_transcript(laptop, shop, *prompts)
            bodies = captured()

        assert [("redis-04" in body, "pg-11" in body) for body in bodies] == [(True, False), (False, True)]

    def test_it_gives_way_to_the_next_prompt(self, cursor, laptop, shop, captured):
        write_transcript(laptop, shop, FIRST)
        cursor("stop")
        cursor("sessionEnd", reason="completed")
        cursor("beforeSubmitPrompt", prompt="Go on.")
        assert captured() == []

        cursor("sessionEnd", reason="window_close")
        assert len(captured()) == 1

    def test_nothing_is_read_once_a_pause_has_begun(self, cursor, laptop, shop, captured, command):
        write_transcript(laptop, shop, FIRST)
        cursor("stop")
        command("pause")

        assert captured() == []


def test_earlier_chats_are_found_beside_those_of_claude_code(on_laptop, laptop, shop):
    write_transcript(laptop, shop, FIRST)
    transcripts.append(
        laptop.write(".claude/projects/shop/two.jsonl", ""), transcripts.user(FIRST, cwd=str(shop))
    )

    found = [(one.agent, one.session) for one in earlier_sessions(locate(shop), 1)]

    assert found == [("claude-code", "two"), ("cursor", "one")]


@pytest.mark.parametrize(
    ("fields", "folder"),
    [
        ({"workspace_roots": ["/c:/Users/ana/shop"]}, "c:/Users/ana/shop"),
        ({"workspace_roots": ["/shop"], "cwd": "web"}, "/shop/web"),
        ({"workspace_roots": ["/shop", "/shop2"], "tool_input": {"file_path": "/shop2/a.py"}}, "/shop2"),
    ],
)
def test_the_folder_is_the_root_that_is_worked_in(fields, folder):
    assert Event("cursor", {"tool_name": "Write", **fields}).folder == folder
