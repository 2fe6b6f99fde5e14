"""Guests, readers, and who takes over from someone who leaves."""

from dataclasses import replace

import pytest
from click.testing import CliRunner
from django.test import Client

from hippocampus.cli.users import user_command
from memories import access, actions
from memories.actions import users
from memories.actions.continuity import save_handoff
from memories.actor import Actor
from memories.errors import Forbidden, Invalid
from memories.models import Project, User
from tests.cast import Person
from tests.hippocampus.team.visitors import fill_in, invitation_link


@pytest.mark.parametrize(("role", "guest"), [("reader", False), ("writer", True)])
def test_an_invitation_for_a_reader_or_a_guest_opens_that_project_alone(admin, vault, role, guest):
    admin.save(project="shop")
    inside = admin.save("The safe is in node-09.", project="vault")
    fill_in(Client(), invitation_link(admin, role, project=vault.pk, guest=guest))
    actor = Actor(User.objects.get(username="newcomer"))

    assert list(access.served(actor)) == [inside]
    assert access.can_write(actor, vault) == (role == "writer")
    for project in ("shop", "brand-new"):
        with pytest.raises(Forbidden):
            actions.create_memory(actor, {"project": project, "body": "Hello."})


def test_someone_who_is_made_a_guest_loses_the_open_projects_at_once(admin, writer):
    admin.save(pinned=True)
    save_handoff(admin.actor, "shop", {"summary": "Half done.", "shared": True})

    def reads():
        found = writer.api.post("search/", {"query": "node-07"}).json()["results"]
        return (
            bool(found),
            "node-07" in writer.api.post("machines/session/", {"current_project": "shop"}).text,
            "Half done" in writer.api.get("handoffs/").text,
        )

    assert reads() == (True, True, True)
    admin.web.post(f"/people/{writer.user.pk}/role/", {"role": "guest"})
    assert reads() == (False, False, False)
    actions.set_member(admin.actor, Project.objects.get(), writer.user, "reader")
    assert reads() == (True, True, True)


def test_the_commands_make_a_guest_and_a_teammate_of_them(admin):
    def run(*words):
        return CliRunner().invoke(user_command, words).output

    run("add", "visitor", "--guest")
    assert "visitor\tguest" in run("list")
    run("role", "visitor", "writer")
    assert "visitor\twriter" in run("list")
    assert "no role across the team" in run("add", "other", "--guest", "--admin")


def test_a_team_reviewer_who_is_a_reader_of_a_project_only_reads_it(admin, reviewer, writer):
    memory = admin.save()
    writer.save("Waiting.")
    actions.set_member(admin.actor, memory.project, reviewer.user, "reader")

    assert reviewer.api.patch(f"memories/{memory.pk}/", {"body": "Changed."}).status_code == 403
    assert list(access.visible(reviewer.actor)) == [memory]
    assert not access.awaiting_review(reviewer.actor).exists()


def test_an_admins_successor_reviews_the_restricted_projects_too(admin, outsider, vault):
    leaving = Person("leaving", admin=True)

    users.disable_user(admin.actor, leaving.user, successor=outsider.user)

    assert access.can_review(replace(outsider.actor, scopes=admin.actor.scopes), vault)


def test_a_successor_does_not_review_what_was_only_read(admin, reviewer, outsider, vault):
    actions.set_member(admin.actor, vault, reviewer.user, "reader")
    with pytest.raises(Invalid, match="is a guest"):
        users.disable_user(admin.actor, reviewer.user, successor=Person("visitor", guest=True).user)

    users.disable_user(admin.actor, reviewer.user, successor=outsider.user)

    assert access.role(outsider.actor, vault) is None
