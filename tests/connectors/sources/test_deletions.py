import datetime as dt
from pathlib import Path

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from connectors.models.sources import Mapping, SourceItem, WebhookDelivery
from connectors.sources import jobs, setup
from memories import actions
from memories.actions.erase import erase_memories
from memories.models import Memory
from tests.connectors.sources.stand_ins import comment, issue, message, ts
from tests.memories.test_erase import WORD, files_holding

# Wiping the database's files cannot happen inside a test's transaction.
pytestmark = pytest.mark.django_db(transaction=True)

SAID = message(f"The customer is {WORD}.")


def assert_erased(data_dir):
    """SQLite may keep a copy in a page that a row has moved from, until the hourly job rewrites its file."""
    assert set(files_holding(WORD, data_dir)) <= {Path(connection.settings_dict["NAME"]).name}
    with time_machine.travel(timezone.now() + dt.timedelta(hours=13)):
        jobs.tidy()
    assert files_holding(WORD, data_dir) == []


def test_a_deletion_leaves_the_text_in_no_file(slack, run_jobs, data_dir):
    slack.say(SAID)
    slack.say(message("This stays.", 1))
    slack.edit(SAID | {"text": f"It is {WORD} Ltd.", "edited": {"ts": ts(5)}})
    slack.react(SAID)
    run_jobs()
    assert Memory.objects.count() == 3 and files_holding(WORD, data_dir)

    slack.delete(SAID)
    run_jobs()

    assert Memory.objects.get().body == "This stays."
    assert_erased(data_dir)


def test_a_deletion_that_comes_first_keeps_the_message_out(slack, admin, run_jobs, data_dir):
    slack.delete(SAID)
    slack.say(SAID)
    run_jobs()
    assert slack.say(SAID).json() == {"result": "ignored"}
    slack.history = [SAID]
    slack.react(SAID)
    setup.start_backfill(admin.actor, slack.mapping.pk)
    run_jobs()

    assert not Memory.objects.exists()
    assert_erased(data_dir)


def test_a_deletion_reaches_a_failed_delivery(slack, run_jobs, data_dir):
    slack.once["users.info"] = (200, {}, {"ok": False, "error": "token_revoked"})
    slack.say(SAID)
    run_jobs()
    assert WORD in str(WebhookDelivery.objects.get(state="failed").changes)

    slack.edit(message("This message was deleted.", subtype="tombstone"))
    run_jobs()

    assert not WebhookDelivery.objects.filter(state="failed").exists()
    assert_erased(data_dir)


def test_an_approved_memory_is_flagged_and_kept(slack, run_jobs, reviewer):
    rule = message("Never deploy on Fridays.")
    slack.say(rule)
    slack.react(rule)
    run_jobs()
    actions.approve_memory(reviewer.actor, Memory.objects.get(raw=False).pk)

    slack.delete(rule)
    run_jobs()

    kept = Memory.objects.get()
    assert (kept.raw, kept.trust) == (False, "stale")
    assert "deleted at its source" in kept.revisions.latest("version").reason


def test_a_deleted_issue_takes_its_comments(github, run_jobs, data_dir):
    github.send("issues", "opened", issue=issue(WORD))
    github.send("issue_comment", "created", issue=issue(WORD), comment=comment(WORD))
    github.send("issue_comment", "created", issue=issue(number=3), comment=comment("This stays.", 7))
    github.send("issue_comment", "created", issue=issue(number=3), comment=comment(WORD, 8))
    github.send("issue_comment", "deleted", issue=issue(number=3), comment=comment(WORD, 8))
    github.send("issues", "deleted", issue=issue(WORD))
    github.send("issue_comment", "created", issue=issue(WORD), comment=comment(f"/remember {WORD}", 502))
    run_jobs()

    assert Memory.objects.get().body.startswith("This stays.")
    assert_erased(data_dir)


def test_a_paused_mapping_follows_only_deletions(slack, admin, run_jobs):
    slack.say(SAID)
    run_jobs()
    setup.pause_mapping(admin.actor, slack.mapping.pk, paused=True)

    slack.say(message("Not stored.", 1))
    slack.delete(SAID)
    run_jobs()

    assert not Memory.objects.exists()


def test_a_deleted_channel_is_erased_whole(slack, run_jobs, data_dir):
    for second in range(27):
        slack.say(message(WORD, second))
    slack.send({"type": "channel_deleted", "channel": "C0000DEPLOYS"})
    slack.say(message(WORD, 99))
    run_jobs()

    assert not Memory.objects.exists() and not Mapping.objects.exists()
    assert files_holding(WORD, data_dir) == []


def test_what_an_admin_purged_is_not_read_again(slack, admin, run_jobs):
    slack.say(SAID)
    run_jobs()
    erase_memories(admin.actor, [Memory.objects.get().pk], reason="Purged.")

    slack.history = [SAID]
    setup.start_backfill(admin.actor, slack.mapping.pk)
    run_jobs()

    assert not Memory.objects.exists()


def test_a_deletion_finds_a_memory_that_was_rebuilt_from_the_mirror(slack, run_jobs):
    slack.say(SAID)
    run_jobs()
    SourceItem.objects.all().delete()

    slack.delete(SAID)
    run_jobs()

    assert not Memory.objects.exists()


def test_the_hourly_job_rewrites_the_database_and_drops_old_deliveries(slack, run_jobs):
    slack.delete(SAID)
    run_jobs()
    jobs.tidy()
    assert WebhookDelivery.objects.exists() and not SourceItem.objects.get().wiped

    with time_machine.travel(timezone.now() + dt.timedelta(days=8)):
        jobs.tidy()

    assert not WebhookDelivery.objects.exists() and SourceItem.objects.get().wiped
