"""Subagents, and the prompts that an agent writes to itself. The events are as the real programs send them."""

import json

import pytest

from connectors.agents.claude_code.subagents import tasks_of
from hippocampus.client.hooks.sessions import Session
from memories.models.deliveries import Delivery, Recall
from tests import transcripts

RULE = "Never deploy on Friday."
PORT = "The staging pgbouncer listens on port 6543."
TEA = "Tea is served at four in the kitchen."
TASK = "Find out which port the staging pgbouncer listens on."


def call(task, agent_type="general-purpose", answer="Done."):
    """The call, and its result."""
    return transcripts.tool("Agent", {"prompt": task, "subagent_type": agent_type}, answer)


@pytest.fixture
def notes(logged_in, reviewer):
    reviewer.save(RULE, pinned=True)
    reviewer.save(PORT)
    reviewer.save(TEA, project="team")
    reviewer.save("Finish the refund export.", status="pending")


def given(reply):
    return [text for text in (RULE, PORT, TEA, "refund export") if text in json.dumps(reply)]


@pytest.mark.usefixtures("notes")
class TestBriefing:
    def test_it_is_cut_to_the_task_whatever_the_parent_has_had(self, hook, laptop):
        parent = transcripts.append(laptop.home / "one.jsonl", call(TASK)[:1])
        assert given(hook("SessionStart")) == [RULE, PORT, TEA, "refund export"]
        child = {"agent_id": "a1", "agent_type": "general-purpose", "transcript_path": str(parent)}

        reply = hook("SubagentStart", **child)

        assert given(reply)[:2] == [RULE, PORT]
        assert not Delivery.objects.filter(session="one/a1", via__in=["pending", "briefing"]).exists()
        assert list(Recall.objects.order_by("pk").values_list("session", flat=True)) == ["one", "one/a1"]

    def test_a_task_that_no_note_fits_brings_the_pinned_rules_alone(self, hook):
        reply = hook(
            "UserPromptSubmit", "codex", agent_id="a1", prompt="Write a limerick about geese in Paris"
        )

        assert given(reply) == [RULE]

    def test_what_a_subagent_is_given_is_not_withheld_from_its_parent(self, hook):
        replies = [hook("UserPromptSubmit", "codex", agent_id=who, prompt=TASK) for who in ("a1", "", "a1")]

        assert [PORT in str(reply) for reply in replies] == [True, True, False]

    @pytest.mark.parametrize(("path", "expected"), [(None, []), ("/root/t", [RULE, PORT])])
    def test_codex_waits_for_the_task_unless_it_is_hidden(self, hook, laptop, path, expected):
        meta = {
            "type": "session_meta",
            "payload": {"source": {"subagent": {"thread_spawn": {"agent_path": path}}}},
        }
        rollout = laptop.write("rollout.jsonl", json.dumps(meta, separators=(",", ":")))

        assert (
            given(hook("SubagentStart", "codex", agent_id="a1", transcript_path=str(rollout)))[:2] == expected
        )

    def test_a_rule_in_claude_md_goes_to_the_subagents_that_do_not_load_it(self, hook, laptop):
        laptop.write("shop/CLAUDE.md", f"- {RULE}\n")

        replies = [
            hook("SubagentStart", agent_id=kind, agent_type=kind) for kind in ("Explore", "reviewer", "fork")
        ]

        assert [RULE in str(reply) for reply in replies] == [True, False, False]

    def test_after_its_compaction_it_is_briefed_again_and_its_parent_is_left_alone(self, hook, started):
        hook("UserPromptSubmit", "codex", agent_id="a1", prompt=TASK)
        hook("PreCompact", "codex", agent_id="a1")
        command = {"tool_name": "Bash", "tool_input": {"command": "ls"}}

        replies = [hook("PreToolUse", "codex", agent_id=who, **command) for who in ("", "a1", "a1")]

        assert [RULE in str(reply) for reply in replies] == [False, True, False]
        assert "capture" not in [task[0] for task in started]


def test_the_task_is_that_of_a_call_that_has_neither_begun_nor_ended(tmp_path):
    running = call("running")[:1]
    moves = (call("ended"), running, call("another type", "Plan")[:1], call("first")[:1], call("second")[:1])
    parent = transcripts.append(tmp_path / "one.jsonl", *moves)
    parent.write_text(parent.read_text() + '{"message": {"content": [{"type": "tool_use"')
    (tmp_path / "one/subagents").mkdir(parents=True)
    meta = {"toolUseId": running[0]["message"]["content"][0]["id"]}
    (tmp_path / "one/subagents/agent-a0.meta.json").write_text(json.dumps(meta))

    assert tasks_of(str(parent), "a1", "general-purpose") == ["first", "second"]


def test_the_answer_to_a_call_in_the_background_says_whose_task_it_is(tmp_path):
    launched = (call(f"task of {who}", answer=f"Launched.\nagentId: {who}") for who in ("a0", "a1", "a2"))
    parent = transcripts.append(tmp_path / "one.jsonl", call("waiting")[:1], *launched)

    assert tasks_of(str(parent), "a1", "general-purpose") == ["task of a1"]


def test_a_subagent_at_work_during_a_pause_withholds_its_parents_conversation(
    hook, laptop, shop, scripted, command
):
    laptop.connect(scripted.url, "dummy", shop)
    hook("SessionStart", "codex", transcript_path="parent.jsonl")
    command("pause")

    assert hook("UserPromptSubmit", "codex", agent_id="a1", prompt=TASK, transcript_path="child.jsonl") == {}
    fields = Session("codex", "one").fields
    assert (fields["withheld"], fields["transcript"]) == (True, "parent.jsonl")


def test_only_a_persons_prompt_costs_a_recall(hook, laptop, shop, scripted):
    laptop.connect(scripted.url, "dummy", shop)

    for source in ("system", "loop_wakeup", "schedule_wakeup", "poll_event", "user", "sdk"):
        hook("UserPromptSubmit", prompt=source, source=source)
    hook("UserPromptSubmit", prompt="<task-notification>\n<task-id>a1</task-id>\n</task-notification>")

    assert [asked["prompt"] for asked in scripted.sent_to("recall/")] == ["user", "sdk"]
