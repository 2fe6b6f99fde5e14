"""History is shown to those who see a memory now, and could have seen it as it was then."""

from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from memories import access, actions
from memories.actions import outcomes
from memories.models import Conflict, Membership, Proposal, Revision

SECRET = "Salaries are in bucket zanzibar."


def edit(person, memory, **changes):
    return actions.update_memory(person.actor, memory.pk, changes)


def reads_secret(actor):
    stored = [*access.revisions(actor).values_list("snapshot"), *access.proposals(actor).values_list("base")]
    return "zanzibar" in str(stored)


@pytest.fixture(params=["as written", "as upgraded"])
def settle(request):
    """Each case also holds for history that was stored without an audience."""

    def upgrade():
        for model in (Revision, Proposal):
            model.objects.update(project_then=None, restricted_then=True, readers_then="author")
        Membership.objects.update(joined_while_open=False)
        for name in ("0005_audience_of_stored_history", "0008_audience_of_approved_text"):
            import_module(f"memories.migrations.{name}").fill(apps, None)

    return upgrade if request.param == "as upgraded" else lambda: None


def test_a_line_deleted_from_a_private_note_stays_its_authors(admin, reviewer, writer, teammate, settle):
    memory = writer.save(f"Pay day is the 25th.\n{SECRET}", private=True)
    edit(writer, memory, body="Pay day is the 25th.")
    edit(writer, memory, private=False)
    actions.approve_memory(reviewer.actor, memory.pk, edits={"body": "Pay day is the 26th."})
    settle()

    assert [reads_secret(one.actor) for one in (writer, teammate, reviewer, admin)] == [
        True,
        False,
        False,
        False,
    ]
    versions = [access.history(one.actor, memory).count() for one in (writer, reviewer, teammate)]
    assert versions == [4, 2, 1]


def test_a_moved_note_leaves_its_past_and_the_projects_name_behind(
    admin, reviewer, writer, outsider, vault, settle
):
    shop = actions.ensure_project(admin.actor, "shop")
    actions.set_member(admin.actor, shop, outsider.user, "reviewer")
    outsider.actor = replace(outsider.actor, scopes=reviewer.actor.scopes)
    memory = reviewer.save(f"Pay day is the 25th.\n{SECRET}", project="vault")
    actions.approve_proposal(reviewer.actor, edit(writer, memory, body="Pay day is the 25th.").proposal.pk)
    edit(reviewer, memory, project="shop")
    settle()

    assert reads_secret(writer.actor)
    assert not reads_secret(outsider.actor)
    assert not reads_secret(replace(admin.actor, projects=frozenset([shop.pk])))
    assert [one.snapshot["project"] for one in access.revisions(outsider.actor)] == ["shop"]


def test_opening_a_project_opens_what_stands_and_not_what_was_deleted(
    admin, reviewer, teammate, outsider, vault, settle
):
    memory = reviewer.save(f"Pay day is the 25th.\n{SECRET}", project="vault")
    edit(reviewer, memory, body="Pay day is the 25th.")
    actions.configure_project(admin.actor, vault, restricted=False)
    actions.set_member(admin.actor, vault, outsider.user, "writer")
    edit(reviewer, memory, body="Pay day is the 26th.")
    settle()

    assert reads_secret(teammate.actor)
    assert sorted(access.revisions(outsider.actor).values_list("version", flat=True)) == [2, 3]


def test_a_settled_conflict_does_not_outlive_the_privacy_of_what_it_quotes(reviewer, teammate):
    public, private = reviewer.save("Salaries are on paper."), reviewer.save(SECRET, private=True)
    Conflict.objects.create(first=public, second=private, reason=SECRET, settled_at=timezone.now())
    edit(reviewer, private, body="Ask about salaries.")
    edit(reviewer, private, private=False)

    assert access.all_conflicts(reviewer.actor).count() == 1
    assert not access.all_conflicts(teammate.actor).exists()


@pytest.mark.parametrize("start", [{"private": True}, {"project": "vault"}])
def test_why_a_note_was_called_wrong_stays_with_its_readers_of_then(admin, outsider, vault, start):
    memory = admin.save("Salaries are on paper.", **start)
    outcomes.report_outcome(admin.actor, memory.pk, good=False, note=SECRET)
    actions.update_memory(admin.actor, memory.pk, {"private": False, "project": "shop"}, widen=True)

    assert SECRET in admin.web.get(memory.get_absolute_url()).text
    assert SECRET not in outsider.web.get(memory.get_absolute_url()).text
    assert not access.doubts(outsider.actor).exists()


def test_the_reason_for_a_rejection_does_not_reach_the_team_with_a_mended_text(reviewer, writer, teammate):
    memory = writer.save("Salaries are on paper.")
    actions.reject_memory(reviewer.actor, memory.pk, reason=SECRET)
    edit(reviewer, memory, body="Ask about salaries.")

    assert teammate.api.get(f"memories/{memory.pk}/").json()["review_note"] == ""
    assert not reads_secret(teammate.actor)


def test_a_batch_is_hidden_from_a_token_that_does_not_reach_what_it_wrote(admin, writer, vault):
    shop = actions.ensure_project(admin.actor, "shop")
    batch = actions.start_batch(writer.actor, "salaries.zip")
    actions.create_memory(writer.actor.within(batch), {"project": "vault", "body": SECRET})

    assert list(access.batches(writer.actor)) == [batch]
    assert not access.batches(replace(writer.actor, projects=frozenset([shop.pk]))).exists()
    actions.set_member(admin.actor, vault, writer.user, None)
    assert not access.batches(writer.actor).exists()
