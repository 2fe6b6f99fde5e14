import ast
import datetime as dt
import time

import pytest
import time_machine
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from connectors.models.sources import Backfill
from connectors.sources import backfill, jobs, setup
from memories.models import Memory
from tests.connectors.sources.stand_ins import REPOSITORY, StandIn, at, comment, issue, message, review, ts


@pytest.fixture
def channel(slack):
    slack.history = [
        message("Thread", 0, thread_ts=ts(0), reply_count=3),
        *(message(f"Reply {second}", second, thread_ts=ts(0)) for second in (1, 2, 3)),
        *(message(f"Message {day}", day * 86_400) for day in range(1, 5)),
        message("joined", 500_000, subtype="channel_join"),
    ]
    return slack


@pytest.fixture
def repository(github):
    github.lists = {
        "issues": [issue(), issue(number=2, pull_request={"url": "…"}), issue(number=3, state="closed")],
        "issues/comments": [
            comment("Old"),
            comment("/remember", 502),
            comment("New", 503, updated_at=at(20)),
        ],
        "pulls/comments": [comment("Why?", 501, 2, path="db.py")],
        "pulls/2/reviews": [review("Nearly."), review("", 802), review("Good.", 803)],
    }
    return github


@pytest.fixture
def read(admin, run_jobs):
    def start(stand_in, since=None):
        setup.start_backfill(admin.actor, stand_in.mapping.pk, since)
        run_jobs()
        return Backfill.objects.get()

    return start


def test_slack_history_comes_with_its_threads_and_only_once(channel, read):
    first, second = read(channel), read(channel)

    assert (first.state, first.read, first.stored) == ("done", 8, 8)
    assert (second.state, second.read, second.stored) == ("done", 8, 0)
    assert Memory.objects.filter(raw=True, version=1).count() == 8


def test_slack_history_starts_at_a_day(channel, read):
    read(channel, dt.date(2023, 11, 17))

    assert sorted(Memory.objects.values_list("body", flat=True)) == ["Message 3", "Message 4"]


def test_a_failed_backfill_resumes_where_it_stopped_even_with_an_expired_cursor(
    channel, read, admin, run_jobs
):
    channel.once["cursor=4"] = (200, {}, {"ok": False, "error": "not_in_channel"})
    failed = read(channel)
    assert (failed.state, failed.stored, failed.progress) == ("failed", 3, "back to 2023-11-16")
    assert "/invite" in failed.error

    channel.once["cursor=4"] = (200, {}, {"ok": False, "error": "invalid_cursor"})
    setup.resume_backfill(admin.actor, channel.mapping.pk)
    run_jobs()

    assert list(Backfill.objects.values_list("state", "read", "stored", "error")) == [("done", 8, 8, "")]


def test_a_stopped_backfill_reads_nothing_more(channel, admin, run_jobs):
    setup.start_backfill(admin.actor, channel.mapping.pk)
    setup.stop_backfill(admin.actor, channel.mapping.pk)
    run_jobs()

    assert not Memory.objects.exists()


def test_a_backfill_whose_job_was_lost_goes_on(channel, admin, run_jobs):
    setup.start_backfill(admin.actor, channel.mapping.pk)
    OrmQ.objects.all().delete()

    with time_machine.travel(timezone.now() + dt.timedelta(hours=1)):
        jobs.tidy()
    run_jobs()

    assert Backfill.objects.get().state == "done"


def test_one_refused_message_does_not_stop_the_rest(channel, read, reviewer):
    reviewer.save("A note in the way.", name=channel.mapping.memory_name(ts(0)))

    done = read(channel)

    assert (done.state, done.stored, done.skipped) == ("done", 7, 1)
    assert "already has a memory named" in done.error


def test_github_history_has_every_kind(repository, read):
    done = read(repository)

    kinds = sorted(memory.tags[1] for memory in Memory.objects.filter(raw=True))
    assert kinds == [*["comment"] * 2, *["issue"] * 2, "pull request", *["review"] * 2, "review comment"]
    assert (done.state, done.stored, Memory.objects.count()) == ("done", 8, 8)


def test_github_history_starts_at_a_day(repository, read):
    read(repository, dt.date(2025, 3, 10))

    assert Memory.objects.get().body.startswith("New")


@pytest.mark.parametrize(
    "service, limited, status, headers, seconds",
    [
        ("channel", "conversations.replies", 429, {"Retry-After": "30"}, 30),
        ("repository", "page=2", 403, {"Retry-After": "90"}, 90),
        ("repository", "page=2", 403, {"X-RateLimit-Remaining": "0"}, 600),
        ("repository", "page=2", 429, {}, 60),
    ],
)
def test_a_rate_limit_is_waited_out(request, read, run_jobs, service, limited, status, headers, seconds):
    stand_in = request.getfixturevalue(service)
    stand_in.once[limited] = (status, headers | {"X-RateLimit-Reset": str(int(time.time()) + 600)}, {})

    waiting = read(stand_in)

    later = Schedule.objects.get()
    assert waiting.state == "running" and later.next_run == waiting.waits_until
    assert (later.next_run - waiting.updated).total_seconds() == pytest.approx(seconds, abs=15)
    backfill.read_page(*ast.literal_eval(later.args))
    run_jobs()
    assert list(Backfill.objects.values_list("state", "stored")) == [("done", 8)]


def test_a_passing_outage_is_retried(repository, read):
    repository.once["issues/comments"] = (502, {}, b"Bad gateway")

    assert read(repository).state == "done"


@pytest.mark.parametrize(
    "status, header, value", [(200, "Link", '<{}/x>; rel="next"'), (302, "Location", "{}/x")]
)
def test_the_token_follows_no_link_to_another_host(repository, read, status, header, value):
    with StandIn() as other:
        repository.once["issues/comments"] = (status, {header: value.format(other.url)}, [])

        failed = read(repository)

    assert other.calls == []
    assert failed.state == "failed" and "another host" in failed.error


def test_a_renamed_repository_is_followed_on_its_own_host(repository, read):
    repository.once["repos/acme/shop"] = (301, {"Location": f"{repository.url}/api/v3/repositories/77"}, {})

    assert read(repository).stored == 8


def test_another_repository_under_the_same_name_is_not_read(repository, read):
    repository.once["repos/acme/shop"] = (200, {}, REPOSITORY | {"id": 78})

    assert read(repository).state == "failed"
    assert not Memory.objects.exists()


def test_github_comments_past_its_last_page_arrive(github, read):
    github.MOST_PAGES = 2
    days = [1 + number // 2 for number in range(5 * github.PAGE)]
    github.lists["issues/comments"] = [
        comment(
            f"Comment {number}", number + 1, created_at=at(day), updated_at=at(28 if number == 1 else day)
        )
        for number, day in enumerate(days)
    ]

    assert read(github).state == "done"
    assert Memory.objects.count() == len(days)
