import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories import actions
from memories.models import Conflict
from memories.models.upkeep import Doubt
from memories.upkeep.nightly import nightly

HTMX = {"HX-Request": "true"}


@pytest.fixture
def due(reviewer):
    return reviewer.save("<script>alert(1)</script> is escaped.", name="due", recheck_on="2020-01-01")


def page(person, path):
    response = person.web.get(path)
    assert response.status_code == 200
    return response.content.decode()


def test_more_conflicts_between_two_projects_take_no_more_queries(reviewer):
    def queries_after_adding(numbers):
        for number in numbers:
            first, second = (reviewer.save(f"Note {number}.", project=name) for name in ("shop", "team"))
            Conflict.objects.create(first=first, second=second)
        with CaptureQueriesContext(connection) as queries:
            assert f"Waiting for you ({numbers.stop})" in page(reviewer, "/upkeep/")
        return len(queries)

    page(reviewer, "/upkeep/")  # Signs in.
    assert queries_after_adding(range(1)) == queries_after_adding(range(1, 5))


def test_a_report_lists_each_change_and_a_reviewer_undoes_it_for_good(due, reviewer, teammate):
    run = nightly()
    undo = {"change": run.changes.get().pk}

    assert "1 marked stale" in page(teammate, "/upkeep/")
    assert "checked again on 2020-01-01" in page(teammate, run.get_absolute_url())
    assert teammate.web.post(f"/upkeep/{run.pk}/undo/", undo).status_code == 403
    assert reviewer.web.post(f"/upkeep/{run.pk}/undo/", {"change": "x"}).status_code == 400
    assert reviewer.web.post(f"/upkeep/{run.pk}/undo/", undo).status_code == 302

    nightly()
    due.refresh_from_db()
    assert due.trust == "observed"


def test_a_report_shows_no_trace_of_hidden_memories(admin, writer, outsider, reviewer, vault):
    mine = writer.save(name="my-secret", private=True, recheck_on="2020-01-01")
    reviewer.save(name="salaries", project="vault", recheck_on="2020-01-01")
    run = nightly()
    undo = {"change": run.changes.get(memory=mine).pk}

    assert "marked stale" not in page(outsider, "/upkeep/") + page(outsider, run.get_absolute_url())
    assert "my-secret" not in page(admin, run.get_absolute_url())
    assert admin.web.post(f"/upkeep/{run.pk}/undo/", undo).status_code == 404
    assert writer.web.post(f"/upkeep/{run.pk}/undo/", undo).status_code == 302


def test_a_doubt_is_answered_in_the_queue_and_the_answer_can_be_taken_back(due, reviewer):
    nightly()
    route = f"/upkeep/doubts/{Doubt.objects.get().pk}"
    queue = page(reviewer, "/review/")
    assert "due for a check" in queue and "<script>alert" not in queue

    assert (
        b"Archived: due" in reviewer.web.post(f"{route}/answer/", {"answer": "retire"}, headers=HTMX).content
    )
    assert b"Already" in reviewer.web.post(f"{route}/answer/", {"answer": "retire"}, headers=HTMX).content
    assert b"due for a check" in reviewer.web.post(f"{route}/reopen/", headers=HTMX).content
    due.refresh_from_db()
    assert not due.archived


def test_a_conflict_is_shown_side_by_side_settled_and_reopened(reviewer, teammate):
    old, new = reviewer.save("CI uses PostgreSQL 14."), reviewer.save("CI uses PostgreSQL 16.")
    nightly()
    route = f"/upkeep/conflicts/{Conflict.objects.get().pk}/"
    assert "It disagrees with" in page(teammate, old.get_absolute_url())
    assert new.body in page(teammate, route) and "Keep the first" not in page(teammate, route)

    settled = reviewer.web.post(f"{route}settle/", {"keep": new.pk}, headers=HTMX)
    old.refresh_from_db()
    assert old.superseded_by == new

    reviewer.web.post(f"{route}reopen/", settled.context["undo_fields"], headers=HTMX)
    old.refresh_from_db()
    assert old.status == "active"
    assert "Two memories disagree" in page(reviewer, "/review/")


def test_outcomes_and_verifying_on_a_memorys_page(reviewer, writer):
    memory = reviewer.save()
    path = memory.get_absolute_url()

    writer.web.post(f"{path}outcome/", {"good": "false", "note": "It is node-09."})
    assert "It is node-09." in page(reviewer, path)
    assert writer.web.post(f"{path}verify/").status_code == 403
    assert reviewer.web.post(f"{path}verify/", {"recheck_on": "soon"}).status_code == 400

    reviewer.web.post(f"{path}verify/", {"recheck_on": "2099-01-01"})
    memory.refresh_from_db()
    assert (memory.trust, memory.wrong, str(memory.recheck_on)) == ("verified", False, "2099-01-01")


@pytest.mark.parametrize(("pinned", "trust"), [(False, "observed"), (True, "stale")])
def test_an_author_confirms_their_stale_note_unless_it_is_pinned(reviewer, writer, pinned, trust):
    memory = writer.save(pinned=pinned, recheck_on="2020-01-01")
    actions.approve_memory(reviewer.actor, memory.pk)
    nightly()
    assert ("Still true" in page(writer, "/review/")) != pinned

    writer.web.post(f"/upkeep/doubts/{Doubt.objects.get().pk}/answer/", {"answer": "confirm"})

    memory.refresh_from_db()
    assert memory.trust == trust
    assert ("Still true" in page(reviewer, "/review/")) == pinned
