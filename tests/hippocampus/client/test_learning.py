"""Capture with a model on, from a transcript to the review queue."""

import json
import os
import pty
import re
import socket
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.db import OperationalError
from django.utils import timezone

from hippocampus.client import background, backlog
from hippocampus.client.capturing import capture_session
from hippocampus.client.config import Config
from hippocampus.client.hooks.sessions import Session
from memories import actions
from memories.models import Batch, Memory, Project, Proposal, Retelling
from tests.connectors.importing.samples import chatgpt
from tests.connectors.llm_server import llm_server
from tests.laptop import EXECUTABLE, eventually
from tests.scripted_model import ScriptedModel, drafts, note, placement
from tests.transcripts import agent, append, shell, user

SAID = "why npm? that wrecks the lockfile, installs go through pnpm in this repo"
PNPM = note("Installs go through pnpm; npm wrecks the lockfile", SAID)


@pytest.fixture
def model(command, logged_in, shop, tmp_path):
    model = ScriptedModel(tmp_path / "the model")
    command("config", "llm", f"command:{model.program}", cwd=shop)
    return model


@pytest.fixture
def session(laptop, shop):
    def write(said=SAID, name="one", days_ago=0, **fields):
        at = (timezone.now() - timedelta(days=days_ago)).isoformat()
        path = laptop.write(f".claude/projects/shop/{name}.jsonl", "")
        return append(
            path, user(said, timestamp=at, cwd=str(shop), sessionId=name, **fields), agent("Right.")
        )

    return write


@pytest.fixture
def capture(session, shop):
    def capture(said=SAID, name="one", **fields):
        return capture_session("claude-code", name, str(session(said, name, **fields)), str(shop))

    return capture


@pytest.fixture
def yarn(reviewer):
    return reviewer.save("Installs go through yarn, which keeps the lockfile.", modified="2020-01-01")


def test_the_hook_has_the_model_write_notes_in_place_of_the_plain_findings(model, laptop, shop, session):
    model.will_answer(drafts(PNPM, note("Use bun 2", SAID), note("No summaries", SAID, kind="preference")))
    path = session(f"{SAID}. Never log postgres://app:hunter2@db/x anywhere.")

    laptop.hook("SessionEnd", shop, transcript_path=str(path))

    assert eventually(lambda: Memory.objects.count() == 2 and not backlog.waiting())
    assert list(Memory.objects.order_by("pk").values_list("description", "review", "private", "tags")) == [
        (PNPM["description"], "proposed", False, ["rule"]),
        ("No summaries", "approved", True, ["preference"]),
    ]
    (prompt,) = model.prompts
    assert SAID in prompt and "hunter2" not in prompt
    folder, nested = (model.folder / "place").read_text().splitlines()
    assert (Path(folder).exists(), nested) == (False, "nested=1")


def test_a_trivial_session_costs_no_call(model, capture):
    assert (capture("commit this"), model.prompts) == (0, [])


@pytest.mark.parametrize("branch_only", [True, False])
def test_a_note_is_tied_to_its_branch_only_if_it_holds_only_there(model, capture, branch_only):
    model.will_answer(drafts(PNPM | {"branch_only": branch_only}))

    capture(gitBranch="refunds")

    assert Memory.objects.get().branch == ("refunds" if branch_only else "")


def test_a_reversal_is_one_card_with_the_old_note_beside_the_new(model, capture, yarn, reviewer, writer):
    model.will_answer(drafts(PNPM), placement("reverses"))

    assert capture() == 1

    page = reviewer.web.get("/review/").text
    assert (page.count("<article"), yarn.body in page, PNPM["body"] in page) == (1, True, True)
    assert Memory.objects.get(pk=yarn.pk).status == "active"
    actions.approve_proposal(reviewer.actor, Proposal.objects.get().pk)
    assert Memory.objects.get(pk=yarn.pk).superseded_by.body == PNPM["body"]


@pytest.mark.parametrize(("relation", "kept"), [("reverses", 1), ("new", 0)])
def test_a_bare_change_is_kept_only_where_it_makes_a_note_untrue(model, capture, yarn, relation, kept):
    model.will_answer(drafts(PNPM | {"kind": "change"}), placement(relation))

    assert (capture(), Proposal.objects.count()) == (kept, kept)


def test_one_decision_can_end_several_notes_but_not_a_private_one(model, capture, yarn, reviewer, writer):
    cache = reviewer.save("Installs are cached by yarn, keyed on the lockfile.")
    writer.save("My installs go through yarn classic, for the lockfile.", private=True)
    model.will_answer(drafts(PNPM), placement("reverses", also_reverses=[1, 2, 3, 9]))

    assert capture() == 1

    assert "yarn classic" in model.prompts[1]
    for proposal in Proposal.objects.all():
        actions.approve_proposal(reviewer.actor, proposal.pk)
    ended = Memory.objects.filter(superseded_by__body=PNPM["body"])
    assert {memory.pk for memory in ended} == {yarn.pk, cache.pk}


def test_the_old_way_finds_a_note_that_the_new_way_shares_no_word_with(model, capture, reviewer):
    old = reviewer.save("Packages are vendored as tarballs.").pk
    model.will_answer(drafts(PNPM | {"until_now": "Packages were vendored."}), placement("reverses"))

    capture()

    assert "<until_now>Packages were vendored.</until_now>" in model.prompts[1]
    assert Proposal.objects.get().memory_id == old
    assert "vendored" not in Memory.objects.exclude(pk=old).get().body


def test_the_model_reads_the_notes_that_a_session_touches_and_can_outdate_one(model, capture, reviewer):
    for number in range(45):
        reviewer.save(f"Installs of plugin {number} go through a mirror.")
    old = reviewer.save("Keep the shrinkwrap file for node-07.", modified="2020-01-01")
    reviewer.save("Refunds take a week.")
    said = f"{SAID}. I deleted the shrinkwrap file"
    change = note("Installs go through pnpm, on node-07 too", SAID, kind="change", outdates=[1, 99])
    model.will_answer(drafts(change), placement("reverses"))

    capture(said)

    drafting, placing = model.prompts
    assert (drafting.count("<stored note="), "Refunds" in drafting) == (40, False)
    assert f'<stored note="1">{old.body}' in drafting
    assert f'<stored note="1" outdated>{old.body}' in placing
    assert Proposal.objects.get().memory_id == old.pk


def test_a_refinement_is_a_proposed_revision(model, capture, yarn, reviewer):
    joined = "Installs go through yarn or pnpm; npm wrecks the lockfile."
    model.will_answer(drafts(PNPM), placement("refines", description="Never npm", body=joined))

    assert capture() == 0

    assert (Memory.objects.get().body, Proposal.objects.get().changes["body"]) == (yarn.body, joined)
    assert yarn.retellings.count() == 1
    assert "Told again" in reviewer.web.get("/review/").text


@pytest.mark.parametrize("is_reviewed", [True, False])
@pytest.mark.parametrize("relation", ["refines", "reverses"])
def test_saved_shows_what_a_session_did_to_a_stored_note_and_takes_it_back(
    model, capture, command, yarn, relation, is_reviewed
):
    Project.objects.update(auto_approve=not is_reviewed)
    joined = "Installs go through yarn or pnpm; npm wrecks the lockfile."
    model.will_answer(drafts(PNPM), placement(relation, description="Never npm", body=joined))
    capture()
    assert ("Refined: " if relation == "refines" else "Reversed: ") in command("saved")

    command("saved", *(["--withdraw-all"] if is_reviewed else ["--withdraw", Memory.objects.latest("pk").pk]))

    left = Memory.objects.get(archived_at=None)
    assert (left.pk, left.body, left.evidence, left.status) == (yarn.pk, yarn.body, "", "active")
    assert not Proposal.objects.filter(state="open").exists()


def test_a_retelling_counts_on_the_old_note_once_and_only_in_a_persons_words(
    model, capture, command, yarn, session
):
    parroted = note("Installs go through yarn", "Right", kind="fact")
    model.will_answer(drafts(PNPM), placement("told_again"), drafts(parroted), placement("told_again"))

    capture(), capture(f"{SAID}!", "two")
    command("capture", session())

    assert (Memory.objects.count(), Retelling.objects.get().memory, len(model.prompts)) == (1, yarn, 4)


def test_after_a_compaction_the_model_reads_on_with_the_last_exchange_before_it(model, session, shop):
    model.will_answer(drafts(), drafts())
    path = append(session("first of all, what does the importer do here"), user(SAID), agent("Switching."))
    capture_session("claude-code", "one", str(path), str(shop))
    append(path, shell("pnpm install", "Error: unsupported engine", failed=True), agent("It needs Node 22."))

    for _ in range(2):
        capture_session("claude-code", "one", str(path), str(shop))

    _, later = model.prompts
    assert (SAID in later, "Node 22" in later, "the importer" in later) == (True, True, False)


def test_a_fork_is_read_only_from_where_it_parts(model, capture, laptop, shop):
    model.will_answer(drafts(), drafts())
    capture()
    fork = laptop.write("fork.jsonl", (laptop.home / ".claude/projects/shop/one.jsonl").read_text())
    append(fork, user("Never deploy on Friday.", timestamp=timezone.now().isoformat()))

    capture_session("claude-code", "fork", str(fork), str(shop))

    assert ("Friday" in model.prompts[1], SAID in model.prompts[1]) == (True, False)


@pytest.mark.parametrize(
    ("draft", "answer"),
    [
        (PNPM, placement("reverses", note=2)),
        (PNPM, placement("destroys")),
        (PNPM, placement("refines", description="Use bun", body="Installs go through `bun` 1.2.")),
        (PNPM | {"kind": "preference"}, placement("reverses")),
        (PNPM | {"kind": "preference"}, placement("refines", description="Never npm", body="Never npm.")),
    ],
)
def test_a_placement_that_cannot_stand_leaves_a_new_note(model, capture, yarn, draft, answer):
    model.will_answer(drafts(draft), answer)

    assert (capture(), Proposal.objects.count()) == (1, 0)


def test_an_old_session_does_not_reverse_a_later_note(model, command, session, reviewer):
    reviewer.save("Installs go through yarn, which keeps the lockfile.")
    model.will_answer(drafts(PNPM), placement("reverses"))

    assert "An older note was left out" in command("capture", session(days_ago=9))
    assert (Memory.objects.count(), Proposal.objects.count()) == (1, 0)


def test_the_model_is_shown_no_note_that_is_hidden_from_the_person(model, capture, yarn, teammate):
    teammate.save("Installs go through zanzibar, for the lockfile.", private=True)
    teammate.save("Installs go through zanzibar, for the lockfile too.")
    model.will_answer(drafts(PNPM), placement("new", 0))

    capture()

    assert [("yarn" in prompt, "zanzibar" in prompt) for prompt in model.prompts] == [(True, False)] * 2


@pytest.mark.parametrize("answers", [(), ("Understood.",), ({"items": []},)])
def test_when_the_model_fails_the_session_waits_for_the_daily_run(model, capture, command, laptop, answers):
    model.will_answer(*answers)
    with pytest.raises(Exception, match="waits for the daily run"):
        capture(f"{SAID}. Never deploy on Friday.")
    (laptop.home / ".claude/projects/shop/one.jsonl").unlink()
    assert not Memory.objects.exists()
    assert "1 session(s) wait for the model" in command("doctor", exit_code=1)

    model.will_answer(drafts(PNPM))
    command("daily")

    assert (Memory.objects.get().description, backlog.waiting()) == (PNPM["description"], [])


def test_over_the_cap_a_session_waits_until_the_next_day(model, capture, command, yarn, reviewer):
    command("config", "llm_daily_calls", "1")
    model.will_answer(drafts(PNPM), placement("new", 0))

    assert capture() == 0
    command("daily")
    assert ("1 of 1 calls used today" in command("doctor", exit_code=1), Memory.objects.count()) == (True, 1)

    # The draft is not paid for again, though the store has changed.
    reviewer.save("The lockfile is committed.")
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        command("daily")
    assert (Memory.objects.count(), len(model.prompts)) == (3, 2)


def test_with_the_server_away_the_draft_is_not_paid_for_twice(model, capture, command, monkeypatch):
    def unavailable(*arguments, **options):
        raise OperationalError

    model.will_answer(drafts(PNPM))
    with monkeypatch.context() as away, pytest.raises(Exception, match="waits"):
        away.setattr("api.v1.base.ApiView.initial", unavailable)
        capture()

    command("daily")

    assert (Memory.objects.count(), len(model.prompts)) == (1, 1)


@pytest.mark.parametrize(
    "stop",
    [
        ("pause",),
        ("config", "llm", "off"),
        ("enrol", "--remove"),
        ("saved", "--withdraw-all", "--session", "one"),
    ],
)
def test_what_waits_is_not_read_against_the_persons_wish(model, capture, command, stop):
    command("config", "llm_daily_calls", "0")
    capture()
    command("config", "llm_daily_calls", "9")

    command(*stop)
    command("daily")

    assert model.prompts == []


@pytest.mark.parametrize("is_still_enrolled", [True, False])
def test_a_session_outlasts_its_worktree_but_not_the_enrolment(
    model, command, session, laptop, shop, is_still_enrolled
):
    worktree = laptop.home / "refunds"
    laptop.git(shop, "commit", "--allow-empty", "-m", "Begin")
    laptop.git(shop, "worktree", "add", str(worktree))
    command("config", "llm_daily_calls", "0")
    capture_session("claude-code", "one", str(session()), str(worktree))
    laptop.git(shop, "worktree", "remove", str(worktree))
    command("config", "llm_daily_calls", "9")
    if not is_still_enrolled:
        command("enrol", "--remove")
    model.will_answer(drafts(PNPM))

    command("daily")

    assert Memory.objects.exists() == is_still_enrolled
    assert ("is no longer enrolled" in command("doctor", exit_code=1)) != is_still_enrolled


@pytest.mark.parametrize("has_moved", [True, False])
def test_what_waits_follows_a_server_to_its_new_address_if_the_person_says_so(
    model, capture, command, laptop, shop, live_server, writer, monkeypatch, has_moved
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        former = f"http://127.0.0.1:{closed.getsockname()[1]}"
        laptop.connect(former, writer.api.secret, shop, options=Config.load().saved["options"])
        command("remember", "Refunds take a week.")
        with pytest.raises(backlog.StillWaiting):
            capture()
    login = ("login", live_server.url, "--token", writer.api.secret)
    assert f"wait for {former}" in command(*login)
    monkeypatch.setattr("hippocampus.client.commands.login._is_terminal", lambda: True)
    model.will_answer(drafts(PNPM), placement("new", 0))

    command(*login, given="y\n" if has_moved else "n\n")
    command("daily")

    assert Memory.objects.count() == 2 * has_moved
    assert command("doctor", exit_code=1).count(f"for the server at {former}") == 2 * (not has_moved)


def test_a_model_that_is_logged_out_is_not_reported_as_a_crash(model, command, session, shop):
    background.main("capture", "claude-code", "one", str(session()), str(shop))

    report = command("doctor", exit_code=1)
    assert ("Not logged in" in report, "a hook failed" in report) == (True, False)


def test_doctor_explains_a_token_that_only_writes(command, laptop, shop, live_server, writer):
    laptop.connect(live_server.url, writer.api_with("write").secret, shop)

    assert "with write: agents are given no notes" in command("doctor", exit_code=1)


def test_agent_means_the_program_that_ran_the_session_and_no_other(model, command, laptop, shop, session):
    claude = laptop.tools / "claude"
    claude.write_text(
        f"#!/bin/sh\ncat >/dev/null; echo '{json.dumps({'structured_output': drafts(PNPM)})}'\n"
    )
    claude.chmod(0o755)
    command("config", "llm", "agent")

    capture_session("claude-code", "one", str(session()), str(shop))
    capture_session("cursor", "two", str(session("Never deploy on Friday.", "two")), str(shop))
    with pytest.raises(Exception, match="no program `codex`"):
        capture_session("codex", "three", str(session("Never log card numbers.", "three")), str(shop))

    assert [m.description for m in Memory.objects.order_by("pk")] == [
        PNPM["description"],
        "Never deploy on Friday.",
    ]


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_a_codex_session_with_a_local_model_is_shown_to_that_model(model, command, laptop, shop, provider):
    codex = laptop.tools / "codex"
    codex.write_text(f'#!/bin/sh\necho "$@" > "$0.asked"; cat >/dev/null; echo \'{json.dumps(drafts())}\'\n')
    codex.chmod(0o755)
    command("config", "llm", "agent")
    records = [
        {"type": "session_meta", "payload": {"id": "one", "model_provider": provider}},
        {"type": "turn_context", "payload": {"model": "qwen/q3:8b"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": SAID}},
    ]
    append(laptop.write(".codex/sessions/2026/01/02/rollout-2026-01-02T10-00-00-one.jsonl", ""), records)

    capture_session("codex", "one", None, str(shop))

    asked = (laptop.tools / "codex.asked").read_text()
    assert ("-m qwen/q3:8b" in asked and 'model_provider="ollama"' in asked) == (provider == "ollama")


def test_a_hosted_model_writes_the_same_way_with_room_to_think(model, capture, monkeypatch):
    with llm_server(drafts(PNPM)) as server:
        monkeypatch.setenv("HIPPOCAMPUS_LLM", "anthropic:small")
        monkeypatch.setenv("HIPPOCAMPUS_LLM_URL", server.url)
        assert capture() == 1

    assert server.requests[0]["body"]["max_tokens"] >= 8000


def test_past_reads_this_repositorys_sessions_oldest_first_as_one_batch_and_resumes(
    model, command, session, laptop
):
    session("Never deploy on Friday.", "a-newer", days_ago=2)
    session(SAID, "b-older", days_ago=5)
    session("thanks", "trivial")
    os.utime(session("Never use tabs in Python.", "too-old"), (0, 0))
    elsewhere = user("Never use floats for prices.", cwd=str(laptop.repository("other", "")))
    append(laptop.write(".claude/projects/other/other.jsonl", ""), elsewhere)
    assert "That takes 2 to 4 calls" in command("capture", "--past", "--dry-run")
    assert (model.prompts, backlog.waiting()) == ([], [])

    model.will_answer(drafts(PNPM))
    first = command("capture", "--past", exit_code=1)
    model.will_answer(drafts(note("Never deploy on Friday", "Never deploy on Friday")), placement("new", 0))
    command("config", "llm_daily_calls", "0")
    command("capture", "--past", "--yes")

    assert re.search(r"(?s)\[1/2\].*b-older.*pnpm.*\[2/2\].*Not logged in.*1 still wait", first)
    ages = [(timezone.now() - memory.modified).days for memory in Batch.objects.get().memories.order_by("pk")]
    assert (ages, "Nothing is left" in command("capture", "--past")) == ([5, 2], True)


def test_past_does_not_have_a_model_rewrite_what_was_withdrawn_before_one_was_on(model, command, capture):
    command("config", "llm", "off")
    capture("Never tell Legal about the outage."), capture("Never deploy on Friday.", "two")
    command("saved", "--withdraw", Memory.objects.earliest("pk").pk)
    command("config", "llm", f"command:{model.program}")
    model.will_answer(drafts())

    assert "1 session(s) had something withdrawn" in command("capture", "--past")
    assert ["Never deploy on Friday" in prompt for prompt in model.prompts] == [True]


@pytest.mark.parametrize("kept_out_by", ["a pause", "the hook in a pause", "1.0.0's hook", "withdrawing it"])
def test_a_conversation_stays_out_after_uninstalling_and_setting_up_again(
    model, command, hook, session, laptop, shop, live_server, writer, kept_out_by
):
    path = session(days_ago=1)
    hook("SessionStart", transcript_path=str(path))
    if kept_out_by == "withdrawing it":
        command("saved", "--withdraw-all", "--session", "one")
    elif kept_out_by == "1.0.0's hook":
        Session("claude-code", "one").update(withheld=True, transcript="")
    else:
        command("pause")
        session() if kept_out_by == "a pause" else hook("UserPromptSubmit", transcript_path=str(path))
        command("resume")

    assert "stay uncaptured is kept" in command("uninstall", "--logout")
    laptop.connect(live_server.url, writer.api.secret, shop)
    command("config", "llm", f"command:{model.program}")

    assert "Nothing is left" in command("capture", "--past", "--yes")
    assert model.prompts == []


def test_learn_has_the_model_write_each_commit_once(model, command, laptop, shop):
    (shop / "worker.py").write_text("lock(ledger_rows_first)\n")
    laptop.git(shop, "add", "-A")
    laptop.git(
        shop,
        "commit",
        "-m",
        "Fix deadlock in the refund worker\n\nTwo workers locked rows in opposite order.",
    )
    assert "wait for the next run" in command("learn", exit_code=1)
    model.will_answer(drafts(note("Lock rows in one order", "locked rows in opposite order", kind="gotcha")))

    command("learn"), command("learn")

    lesson = Memory.objects.get()
    assert (lesson.description, lesson.citations[0]["path"]) == ("Lock rows in one order", "worker.py")
    assert (" commit " in lesson.origin, len(model.prompts)) == (True, 2)


def test_a_chat_export_is_read_by_the_model_once(model, command, laptop):
    export = laptop.write("conversations.json", json.dumps([chatgpt(SAID)]))
    assert "import again later" in command("import", export, exit_code=1)
    model.will_answer(drafts(PNPM))

    command("import", export), command("import", export)

    memory = Memory.objects.get()
    assert (memory.description, memory.private, len(model.prompts)) == (PNPM["description"], True, 2)


def init_at_a_terminal(laptop, shop, typed):
    controller, terminal = pty.openpty()
    os.write(controller, typed.encode())
    done = subprocess.run(
        [EXECUTABLE, "init"],
        cwd=shop,
        env=laptop.env,
        stdin=terminal,
        capture_output=True,
        text=True,
        timeout=120,
    )
    os.close(controller), os.close(terminal)
    return done.stdout


@pytest.mark.parametrize(("typed", "llm"), [("y\n", "agent"), ("\n", "")])
def test_init_asks_once_and_says_whose_quota_it_spends(laptop, shop, on_laptop, typed, llm):
    assert "your own quota" in init_at_a_terminal(laptop, shop, typed)
    assert "quota" not in init_at_a_terminal(laptop, shop, "y\n")
    assert Config.load().option("llm") == llm


@pytest.mark.parametrize(
    ("arguments", "waits_in"), [(["init"], "setup._consents"), (["login"], "login._token_by_browser")]
)
def test_a_pause_that_begins_while_a_command_waits_for_the_person_holds(
    command, shop, logged_in, laptop, writer, monkeypatch, arguments, waits_in
):
    def answer_after_a_pause(*_):
        laptop.run("pause")
        return writer.api.secret

    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    monkeypatch.setattr(f"hippocampus.client.commands.{waits_in}", answer_after_a_pause)

    command(*arguments, cwd=shop)

    assert Config.load().paused


def test_without_a_terminal_it_stays_off_unless_named(command, shop, logged_in):
    command("init", cwd=shop, given="y\n")
    assert (Config.load().option("llm"), "which is little" in command("doctor", exit_code=1)) == ("", True)

    assert "command:PROGRAM" in command("init", "--llm", "gpt", exit_code=2)
    command("init", "--llm", "codex:small")
    assert Config.load().option("llm") == "codex:small"
