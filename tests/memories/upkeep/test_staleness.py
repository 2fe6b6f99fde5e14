import datetime as dt

import pytest
import time_machine
from django.utils import timezone

from memories.models import Memory
from memories.progress.replacements import read_replacement
from memories.upkeep.nightly import nightly


def stale():
    return set(Memory.objects.filter(trust="stale").values_list("name", flat=True))


def night_after(days):
    with time_machine.travel(timezone.now() + dt.timedelta(days=days)):
        return nightly()


def test_verified_goes_stale_when_its_date_passes_and_waits_for_its_author(writer, reviewer, teammate):
    memory = writer.save(name="host")
    reviewer.api.post(f"memories/{memory.pk}/approve/")
    route, day = f"memories/{memory.pk}/verify/", timezone.now().date() + dt.timedelta(days=30)
    assert writer.api.post(route).status_code == 403
    assert reviewer.api.post(route, {"recheck_on": "2001-01-01"}).status_code == 400
    assert reviewer.api.post(route, {"recheck_on": str(day)}).json()["trust"] == "verified"

    night_after(29)
    assert stale() == set()
    night_after(31)
    assert stale() == {"host"}

    assert teammate.api.get("doubts/").json()["results"] == []
    [doubt] = writer.api.get("doubts/").json()["results"]
    assert (
        writer.api.post(f"doubts/{doubt['id']}/answer/", {"answer": "confirm"}).json()["trust"] == "observed"
    )


def test_long_unused_goes_stale_but_not_a_pin_an_error_or_what_helped(reviewer, writer):
    unused = reviewer.save("The fax gateway is in the cellar.", name="unused")
    reviewer.save("Never deploy on Friday.", pinned=True)
    reviewer.save("ENOSPC means the build cache is full.", tags=["error"])
    helpful = reviewer.save()
    with time_machine.travel(timezone.now() + dt.timedelta(days=400)):
        writer.api.post(f"memories/{helpful.pk}/outcome/", {"good": True})

    night_after(800)
    assert stale() == {"unused"}

    assert writer.api.post(f"memories/{unused.pk}/outcome/", {"good": True}).json()["trust"] == "observed"


@pytest.mark.parametrize(
    ("subject", "note", "relies"),
    [
        ("Replace webpack with Vite", "Run webpack with --mode production.", True),
        ("build(deps): migrate from Moment.js to date-fns (#41)", "Format dates with moment.js.", True),
        ("Switch to pnpm from yarn", "Install with `yarn install`.", True),
        ("Use httpx instead of requests", "Call the API with `requests` and a timeout.", True),
        ("Drop support for Python 3.8", "Test on Python 3.8.10 too.", True),
        ("Drop Redis", "Sessions live in Redis.", True),
        ("Upgrade Django from 4.2 to 5.2", "Django 4.2 has no composite keys.", True),
        ("Substitui o Celery pelo RQ", "As tarefas rodam no Celery.", True),
        ("Replace Redis with Memcached for sessions", "Sessions live in Redis.", True),
        ("Replace Redis with Memcached for sessions", "The job queue is in Redis.", False),
        ("Replace requests with httpx", "The API takes 100 requests a minute.", False),
        ("Replace webpack with Vite", "We moved from webpack to Vite.", False),
        ("Drop Redis", "We no longer use Redis.", False),
        ("Drop Redis", "Redistribute the shards monthly.", False),
        ("Drop support for Python 3.8", "Test on Python 3.12.", False),
        ("Remove unused imports", "Sort unused imports last.", False),
        ("Remove the Redis timeout", "Sessions live in Redis.", False),
        ("Do not drop Redis", "Sessions live in Redis.", False),
        ('Revert "Drop Redis"', "Sessions live in Redis.", False),
        ("Move the sessions to Redis", "Sessions expire in a day.", False),
    ],
)
def test_what_a_commit_replaces(subject, note, relies):
    replacement = read_replacement(subject)

    assert bool(replacement and replacement.is_relied_on(note)) == relies


def test_a_migration_commit_marks_earlier_memories_of_its_project_and_is_cited(reviewer, writer):
    old = reviewer.save("Run webpack with --mode production.", name="old", modified="2026-01-05")
    reviewer.save("The admin theme needs webpack.", modified="2026-03-05")
    reviewer.save("Run webpack in watch mode.", project="blog", modified="2026-01-05")
    reviewer.save("My webpack alias is wp.", private=True, modified="2026-01-05")
    commit = {
        "sha": "abc1234def",
        "message": "Replace webpack with Vite\n\nIt is faster.",
        "date": "2026-02-01",
    }

    answer = writer.api.post("commits/", {"project": "shop", "commits": [commit]}).json()

    assert [memory["id"] for memory in answer["stale"]] == [old.pk]
    assert stale() == {"old"}
    assert "abc1234def" in old.revisions.latest("pk").reason


def test_invalidate_has_a_dry_run_and_touches_only_what_the_caller_writes(reviewer, writer, outsider, vault):
    reviewer.save("Deploy with Capistrano 3.", name="open")
    reviewer.save("Capistranos are birds.")
    reviewer.save("Payroll deploys with capistrano.", project="vault")
    writer.save("I like capistrano.", private=True)

    def invalidate(pattern, **more):
        return outsider.api.post("invalidate/", {"pattern": pattern, **more})

    assert [one["name"] for one in invalidate("deploy*CAPISTRANO 3", dry_run=True).json()["stale"]] == [
        "open"
    ]
    assert stale() == set()
    assert invalidate("*").status_code == 400
    assert invalidate("capistrano", project="vault").status_code == 404
    invalidate("capistrano")
    assert stale() == {"open"}


def test_a_corrected_text_is_no_longer_stale(reviewer, committing):
    memory = reviewer.save("Deploy with Capistrano.")
    reviewer.api.post("invalidate/", {"pattern": "capistrano"})

    with committing():
        reviewer.api.patch(f"memories/{memory.pk}/", {"body": "Deploy with Kamal.", "version": 2})

    assert stale() == set()


def test_a_mechanism_can_be_switched_off(reviewer, settings):
    reviewer.save(recheck_on="2026-01-01", name="due")
    settings.HIPPOCAMPUS_UPKEEP_OFF = ["trust"]
    night_after(400)
    assert stale() == set()

    settings.HIPPOCAMPUS_UPKEEP_OFF = []
    night_after(400)
    assert stale() == {"due"}
