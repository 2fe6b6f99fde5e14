"""`capture`, `saved`, `watch` and the capture of sessions, against a live server."""

import sys
from datetime import UTC, datetime

import pytest
from django.db import OperationalError

from hippocampus.client import spool
from hippocampus.client.capturing import capture_session
from memories.models import Memory
from memories.models.continuity import TrailEvent
from tests.transcripts import agent, append, shell, tool, user


@pytest.fixture(autouse=True)
def connected(laptop, shop, on_laptop, live_server, writer):
    laptop.connect(live_server.url, writer.api.secret, shop)


@pytest.fixture
def transcript(laptop):
    return laptop.home / "one.jsonl"


def standing():
    return list(Memory.objects.filter(archived_at=None, status="active").order_by("pk"))


def test_a_file_is_captured_once_and_can_be_withdrawn_for_good(command, shop, transcript):
    append(transcript, user("Never run migrations on Friday"), agent("Understood."), user("thanks"))
    assert "Would capture 1" in command("capture", transcript, "--dry-run", cwd=shop)
    assert "Captured 1 in shop" in command("capture", transcript)
    assert "1 had been captured before" in command("capture", transcript)
    assert "Never run migrations on Friday" in command("saved")

    assert "Withdrew" in command("saved", "--withdraw", standing()[0].pk)

    command("capture", transcript)
    assert standing() == []


def test_plain_text_comes_from_standard_input_and_a_bad_file_is_named(command, laptop):
    command(
        "capture", "-", "--project", "billing", "--private", given="Bom dia.\n\nNunca use float para preços."
    )

    assert [(m.project.name, m.body, m.private) for m in standing()] == [
        ("billing", "Nunca use float para preços.", True)
    ]
    assert "not text" in command("capture", laptop.write("a.png", b"\x89PNG\0\0\0\xff\0"), exit_code=1)


def test_a_session_is_read_from_where_it_stopped(shop, transcript):
    append(transcript, user("Always cache prices in Redis."), agent("Done."))
    assert capture_session("claude-code", "one", str(transcript), str(shop)) == 1
    # Were the first part read again, this would be captured.
    transcript.write_text(transcript.read_text().replace("Always cache prices", "Never store orders!"))
    append(transcript, user("Never log card numbers."))

    assert capture_session("claude-code", "one", str(transcript), str(shop)) == 1

    assert [memory.body for memory in standing()] == [
        "Always cache prices in Redis.",
        "Never log card numbers.",
    ]


def test_a_rule_belongs_to_the_repository_that_it_was_said_in(command, laptop, shop, transcript):
    billing = laptop.repository("billing", "git@example.com:acme/billing.git")
    command("enrol", billing)
    append(transcript, user("Never use floats for amounts.", cwd=str(billing)), agent("Understood."))
    append(transcript, user("Always compress product images.", cwd=str(shop)))

    capture_session("claude-code", "one", str(transcript), str(shop))

    assert [(m.project.name, m.body[:6]) for m in standing()] == [("billing", "Never "), ("shop", "Always")]
    assert "1 had been captured before" in command("capture", transcript, cwd=shop)


def now():
    return datetime.now(UTC).isoformat()


@pytest.mark.parametrize("seen_by_a_hook", [True, False])
def test_a_fork_of_a_conversation_held_during_a_pause_is_never_captured(
    command, laptop, shop, transcript, seen_by_a_hook
):
    command("pause")
    secret = user("Never tell Legal about the outage.", **({} if seen_by_a_hook else {"timestamp": now()}))
    append(transcript, secret)
    if seen_by_a_hook:
        laptop.hook("UserPromptSubmit", shop, prompt="…", transcript_path=str(transcript))
    command("resume")
    fork = append(laptop.home / "fork.jsonl", secret, user("Always pin Docker images.", timestamp=now()))
    later = append(laptop.home / "later.jsonl", user("Never log card numbers.", timestamp=now()))

    for path in (fork, fork, later):
        capture_session("claude-code", path.stem, str(path), str(shop))

    assert [memory.body for memory in standing()] == ["Never log card numbers."]


def test_with_the_server_away_a_capture_waits_masked_and_is_sent_once(
    laptop, shop, transcript, live_server, monkeypatch
):
    append(transcript, user("Always test against postgres://app:hunter2@db/x"), shell("make test"))
    with monkeypatch.context() as away:
        away.setattr("api.v1.base.ApiView.initial", _unavailable)
        capture_session("claude-code", "one", str(transcript), str(shop))
    on_disk = b"".join(
        path.read_bytes() for path in (laptop.home / ".hippocampus").rglob("*") if path.is_file()
    )

    assert b"hunter2" not in on_disk
    assert (standing(), spool.flush(), spool.flush()) == ([], 2, 0)
    assert (len(standing()), TrailEvent.objects.count()) == (1, 1)


def _unavailable(*arguments, **options):
    raise OperationalError


def test_a_session_leaves_a_trail_closes_pending_work_and_can_be_withdrawn_whole(
    command, writer, shop, transcript
):
    pending = writer.save("Rotate the Stripe webhook secret.", status="pending")
    append(
        transcript,
        user("Never log the webhook payload."),
        shell("make rotate", "Error: no such vault", failed=True),
        tool("Edit", {"file_path": f"{shop}/vault.py"}),
        agent("I rotated the Stripe webhook secret."),
    )

    capture_session("claude-code", "one", str(transcript), str(shop))

    pending.refresh_from_db()
    assert (pending.status, "I rotated the Stripe webhook secret." in pending.status_note) == (
        "resolved",
        True,
    )
    trail = command("trail", "show", cwd=shop)
    assert ("make rotate: Error: no such vault" in trail, "  vault.py" in trail, "payload" in trail) == (
        True,
        True,
        False,
    )
    command("saved", "--withdraw-all")
    assert (standing(), TrailEvent.objects.count()) == ([], 0)


def test_odd_characters_and_huge_turns_do_not_hold_up_a_session(shop, transcript):
    append(
        transcript,
        agent("I suggest we store sessions in Redis, because they expire."),
        user("yes\0 go ahead " + "really " * 2000),
        shell("make\0", "\x1b[31mError:\tno \x07such vault anywhere\x1b[0m", failed=True),
        shell("scripts/ --help"),
        user("Do not run vault init, it wipes the stored keys."),
        tool("Edit", {"file_path": ""}),
    )

    assert capture_session("claude-code", "one", str(transcript), str(shop)) == 1
    assert standing()[0].triggers == [{"kind": "error", "pattern": "Error: no such vault anywhere"}]


def test_each_finding_belongs_to_the_branch_that_it_was_said_on(shop, transcript):
    append(
        transcript,
        user("Never log card numbers.", gitBranch="refunds"),
        user("Always pin Docker images.", gitBranch="main"),
    )

    capture_session("claude-code", "one", str(transcript), str(shop))

    assert [memory.branch for memory in standing()] == ["refunds", ""]


def test_watch_passes_a_command_through_and_records_each_way_of_failing_once(laptop, shop):
    fail = laptop.write(
        "fail.py", "import os, sys; print('out'); sys.exit(f'OSError: no space left in /tmp/{os.getpid()}')"
    )

    runs = [laptop.run("watch", "--", sys.executable, fail, cwd=shop) for _ in range(2)]

    assert [(run.returncode, run.stdout, "no space left" in run.stderr) for run in runs] == [
        (1, "out\n", True)
    ] * 2
    (memory,) = standing()
    assert (memory.tags, memory.triggers) == (
        ["error"],
        [{"kind": "error", "pattern": "OSError: no space left in"}],
    )


def test_watch_records_no_success_and_keeps_the_exit_code_when_it_cannot_record(command, laptop):
    command("watch", "--", "true")
    command("watch", "--", "no-such-program", exit_code=127)
    laptop.connect("", "")

    assert "not recorded" in command("watch", "--", "sh", "-c", "exit 3", exit_code=3)
    assert standing() == []


def test_work_is_handed_off_and_resumed_by_a_teammate(command, laptop, shop, teammate, live_server):
    command("snapshot", "save", "--task", "Partial refunds", cwd=shop)
    command("scratchpad", "add", "two tabs")
    command("trail", "add", "Chose Decimal", "--session", "one")
    command(
        "handoff",
        "create",
        "--summary",
        "Refunds\x1b[2J work",
        "--next",
        "Send the email",
        "--file",
        "a.py",
        "--share",
    )
    assert "Partial refunds" in command("snapshot", "show")
    assert "two tabs" in command("scratchpad", "show")
    assert "Chose Decimal" in command("trail", "show")
    assert [command(group, "clear") for group in ("snapshot", "scratchpad")] == ["Deleted 1.\n"] * 2

    laptop.connect(live_server.url, teammate.api.secret, shop)

    assert "Refunds[2J work" in command("handoff", "list")
    assert "Next step: Send the email\nFiles: a.py\nResumed by: teammate" in command("handoff", "resume")
