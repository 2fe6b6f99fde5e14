import datetime as dt

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from hippocampus import addresses
from memories import access, actions
from memories.actions import users
from memories.actor import Actor
from memories.models import User
from memories.models.users import Invitation
from tests.hippocampus.team.visitors import fill_in, invitation_link, sign_in, signed_in_as


@pytest.mark.parametrize("role", ["writer", "reviewer", "admin"])
def test_an_invitation_carries_its_role_and_works_once(client, admin, role):
    link = invitation_link(admin, role)

    fill_in(client, link)

    assert User.objects.get(username=signed_in_as(client)).team_role == role
    assert fill_in(Client(), link, "second").status_code == 404


def test_an_invitation_to_a_project_gives_the_role_there_alone(admin, vault):
    link = invitation_link(admin, "reviewer", project=vault.pk, uses=2)
    admin.save(project="shop")

    statuses = [fill_in(Client(), link, name).status_code for name in ("one", "two", "three")]

    assert statuses == [302, 302, 404]
    assert list(access.reviewed_projects(Actor(User.objects.get(username="two")))) == [vault]


def test_a_taken_name_does_not_spend_the_invitation(client, admin):
    users.add_user(admin.actor, "Ärztin")
    link = invitation_link(admin)

    assert "already a user named" in fill_in(client, link, "äRZTIN").text
    assert fill_in(client, link).status_code == 302


def test_an_invitation_ends_by_age_by_revoking_and_with_its_authors_role(client, admin, reviewer):
    aging, revoked = invitation_link(admin), invitation_link(admin)
    admin.web.post(f"/people/invitations/{Invitation.objects.latest('pk').pk}/revoke/")
    assert (client.get(aging).status_code, client.get(revoked).status_code) == (200, 404)
    with time_machine.travel(timezone.now() + dt.timedelta(days=7, seconds=1)):
        assert client.get(aging).status_code == 404

    admin.web.post(f"/people/{reviewer.user.pk}/role/", {"role": "admin"})
    reviewer.web.post(f"/people/{admin.user.pk}/role/", {"role": "writer"})

    assert client.get(aging).status_code == 404


@pytest.mark.parametrize(
    ("fields", "problem"),
    [({"role": "reader"}, "Choose the project"), ({"role": "admin", "uses": 2}, "admits one person")],
)
def test_a_senseless_invitation_is_explained(admin, fields, problem):
    assert problem in admin.web.post("/people/", {"do": "invite", "uses": 1, **fields}).text
    assert not Invitation.objects.exists()


@pytest.mark.parametrize("path", ["", "{}/role/", "{}/disable/", "{}/enable/", "invitations/{}/revoke/"])
def test_only_an_admin_manages_people(reviewer, writer, path):
    form = {"do": "invite", "role": "admin", "uses": 1}

    assert reviewer.web.post(f"/people/{path.format(writer.user.pk)}", form).status_code == 403


def test_the_last_admin_stays(admin):
    demoting = admin.web.post(f"/people/{admin.user.pk}/role/", {"role": "writer"}, follow=True)
    disabling = admin.web.post(f"/people/{admin.user.pk}/disable/")

    assert "the only admin" in demoting.text and "the only admin" in disabling.text
    admin.user.refresh_from_db()
    assert admin.user.is_admin and admin.user.is_active


def test_disabling_ends_every_way_in_and_keeps_the_memories(client, admin, reviewer, teammate):
    memory, link = reviewer.save(), addresses.password_link(reviewer.user)
    assert reviewer.api.get("memories/").status_code == reviewer.web.get("/account/").status_code == 200
    assert teammate.web.get("/account/").status_code == 200

    admin.web.post(f"/people/{reviewer.user.pk}/disable/")

    assert "is disabled" in sign_in(client, "reviewer", "reviewer-password").text
    assert fill_in(client, link).status_code == 404
    assert teammate.api.get(f"memories/{memory.pk}/").json()["author"] == "reviewer"
    assert teammate.web.get("/account/").status_code == 200

    admin.web.post(f"/people/{reviewer.user.pk}/enable/")

    assert (reviewer.api.get("memories/").status_code, reviewer.web.get("/account/").status_code) == (
        401,
        302,
    )
    assert sign_in(client, "reviewer", "reviewer-password").status_code == 302


def test_what_waited_for_a_disabled_person_goes_to_their_successor(admin, teammate, writer, outsider, vault):
    actions.set_member(admin.actor, vault, teammate.user, "reviewer")
    waiting = writer.save(project="vault")
    writer.save("Not theirs to review.", project="shop")

    admin.web.post(f"/people/{teammate.user.pk}/disable/", {"successor": outsider.user.pk})

    assert list(access.awaiting_review(Actor(outsider.user))) == [waiting]


def test_a_receiver_that_cannot_end_its_grants_stops_the_whole_change(admin, writer):
    def fail(user, **kwargs):
        raise RuntimeError(f"cannot end the grants of {user}")

    assert writer.api.get("memories/").status_code == 200
    users.user_disabled.connect(fail)
    try:
        with pytest.raises(RuntimeError, match="grants of writer"):
            users.disable_user(admin.actor, writer.user)
    finally:
        users.user_disabled.disconnect(fail)
    assert writer.api.get("memories/").status_code == 200


def test_the_commands_disable_and_enable(server):
    api = server.client("leaver")

    server.run("user", "disable", "leaver")
    assert api.get("memories/").status_code == 401
    assert server.run("user", "enable", "leaver").stdout == "Enabled leaver.\n"
