"""Hooks against the real server."""

import json
import os

import pytest

from memories import actions
from memories.models import Memory
from memories.models.deliveries import Delivery
from tests import transcripts
from tests.laptop import eventually

pytestmark = pytest.mark.usefixtures("logged_in")

DECISION = "We decided to keep sessions in redis-04 for 45 minutes, because carts got lost."


def watch(person, kind, pattern, body="Tried on 3 May: it locks the orders table.", **fields):
    return person.save(body, triggers=[{"kind": kind, "pattern": pattern}], **fields)


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def transcript(laptop, said, name="one"):
    return str(transcripts.append(laptop.home / f"{name}.jsonl", transcripts.user(said, sessionId=name)))


def test_a_session_gets_rules_pending_work_and_the_handoff(laptop, shop, reviewer, writer):
    writer.api.post("handoffs/", {"project": "shop", "summary": "Tax is half done."})
    reviewer.save("Never deploy on Friday.", pinned=True)
    reviewer.save("Move invoices to the new ledger.", status="pending")

    started = laptop.context("SessionStart", shop, source="startup")

    assert "Never deploy on Friday." in started
    assert "Move invoices" in started
    assert "Tax is half done." in started
    assert started.count("</hippocampus-memory>") == 1
    assert "Friday" not in laptop.context("SessionStart", shop, source="resume")
    assert laptop.context("SessionStart", shop, source="compact") == started


def test_a_prompt_gets_the_note_that_fits_and_otherwise_nothing(laptop, shop, reviewer):
    reviewer.save("The staging deploy hangs on node-07 unless the tunnel is open.")

    assert laptop.hook("UserPromptSubmit", shop, prompt="thanks") == {}
    reply = laptop.hook("UserPromptSubmit", shop, prompt="Why does the staging deploy hang on node-07?")

    assert reply["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert "unless the tunnel is open" in reply["hookSpecificOutput"]["additionalContext"]


def test_each_kind_of_trigger_tells_the_agent_once(laptop, shop, reviewer):
    watch(reviewer, "command", "manage.py migrate", "Migrating locks orders.")
    watch(reviewer, "file", "db/*.sql", "These are generated.")
    watch(reviewer, "error", "port * refused", "Start the tunnel.")
    laptop.hook("SessionStart", shop)
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(shop / "db/orders.sql")}}

    assert "locks orders" in laptop.context("PreToolUse", shop, **bash("python manage.py migrate"))
    assert "generated" in laptop.context("PreToolUse", shop, **edit)
    assert "tunnel" in laptop.context("PostToolUseFailure", shop, **bash("psql"), error="Port 5432 refused")
    assert laptop.hook("PreToolUse", shop, **edit) == {}
    assert "generated" in laptop.context("PreToolUse", shop, agent_id="subagent", **edit)
    assert Delivery.objects.filter(via="trigger").count() == 4


def test_without_a_match_no_server_is_needed_and_a_match_works_without_one(laptop, shop, reviewer, scripted):
    watch(reviewer, "command", "make deploy")
    settings = json.loads((laptop.home / ".hippocampus/config.json").read_text())
    scripted.answer = reviewer.api.post("machines/session/", {"current_project": "shop"}).json()
    laptop.connect(scripted.url, settings["token"], shop)
    laptop.hook("SessionStart", shop)
    scripted.answer, scripted.received = 503, []

    assert laptop.hook("PreToolUse", shop, **bash("make test")) == {}
    assert scripted.received == []
    assert "locks the orders table" in laptop.context("PreToolUse", shop, **bash("make deploy"))


def test_a_memory_withdrawn_since_the_session_began_is_not_shown(laptop, shop, reviewer):
    withdrawn = watch(reviewer, "command", "make deploy", "Deploy from the old host.")
    watch(reviewer, "command", "make deploy", "Open the tunnel first.")
    laptop.hook("SessionStart", shop)
    actions.archive_memory(reviewer.actor, withdrawn.pk)

    told = laptop.context("PreToolUse", shop, **bash("make deploy"))

    assert ("tunnel" in told, "old host" in told) == (True, False)


def test_a_trigger_added_during_a_session_arrives_after_a_later_prompt(laptop, shop, reviewer):
    laptop.hook("SessionStart", shop)
    watch(reviewer, "command", "make deploy")
    for cached in (laptop.home / ".hippocampus/state/triggers").iterdir():
        os.utime(cached, (0, 0))

    laptop.hook("UserPromptSubmit", shop, prompt="continue")

    assert eventually(lambda: laptop.context("PreToolUse", shop, **bash("make deploy")))


def test_hold_refuses_the_first_try_only(laptop, shop, reviewer, command):
    watch(reviewer, "command", "make deploy")
    command("config", "hold", "on")
    laptop.hook("SessionStart", shop)

    first = laptop.hook("PreToolUse", shop, **bash("make deploy"))["hookSpecificOutput"]

    assert first["permissionDecision"] == "deny"
    assert "locks the orders table" in first["permissionDecisionReason"]
    assert laptop.hook("PreToolUse", shop, **bash("make deploy")) == {}


def test_codex_patches_match_files_and_only_failed_commands_match_errors(laptop, shop, reviewer):
    watch(reviewer, "file", "db/*.sql", "These are generated.")
    watch(reviewer, "error", "connection refused", "Start the tunnel.")
    laptop.hook("SessionStart", shop, agent="codex")
    patch = {"command": "*** Begin Patch\n*** Update File: db/orders.sql\n@@\n+x\n*** End Patch"}
    results = ({"payload": {"item": {"id": f"call_{code}", "exit_code": code}}} for code in (0, 2))
    rollout = laptop.write("rollout.jsonl", "\n".join(map(json.dumps, results)))
    output = {"agent": "codex", "transcript_path": str(rollout), "tool_response": "Connection refused"}

    assert "generated" in laptop.context(
        "PreToolUse", shop, agent="codex", tool_name="apply_patch", tool_input=patch
    )
    assert laptop.hook("PostToolUse", shop, tool_use_id="call_0", **bash("cat log"), **output) == {}
    assert "tunnel" in laptop.context("PostToolUse", shop, tool_use_id="call_2", **bash("psql"), **output)


def test_the_end_of_a_session_captures_in_the_background(laptop, shop):
    assert laptop.hook("SessionEnd", shop, transcript_path=transcript(laptop, DECISION)) == {}

    assert eventually(Memory.objects.filter(body__contains="45 minutes", project__name="shop").exists)


def test_the_daily_run_captures_a_session_that_never_ended_unless_it_was_paused(laptop, shop, command):
    secret = "We decided to keep salaries in vault-09 for 12 years, because audits need them."
    for name, said in (("killed", DECISION), ("paused", secret)):
        laptop.hook("SessionStart", shop, session_id=name, transcript_path=transcript(laptop, said, name))
    command("pause")
    laptop.hook("UserPromptSubmit", shop, session_id="paused", prompt=secret)
    command("resume")

    command("daily")

    assert ["45 minutes" in memory.body for memory in Memory.objects.all()] == [True]


def test_a_branch_memory_is_promoted_at_the_first_session_after_its_merge(laptop, shop, command):
    laptop.git(shop, "checkout", "-b", "tax")
    laptop.write("shop/tax.py", "RATE = 23\n")
    laptop.git(shop, "add", ".")
    laptop.git(shop, "commit", "-m", "Add tax")
    command("remember", "Tax is rounded per line.", cwd=shop)
    assert Memory.objects.get().branch == "tax"
    laptop.git(shop, "checkout", "main")
    laptop.git(shop, "merge", "--no-ff", "tax")

    laptop.hook("SessionStart", shop)

    assert eventually(Memory.objects.filter(branch="").exists)
