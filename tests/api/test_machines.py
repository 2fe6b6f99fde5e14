import datetime as dt

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from api import machines
from api.models import Token
from api.models.machines import Machine
from memories import actions
from tests.cast import Api

LAPTOP = {"name": "<b>laptop</b>", "version": "0.9.0", "system": "darwin", "agent": "codex"}
SECRET = "s" * 43
ON_DEPLOY = [{"kind": "command", "pattern": "make deploy"}]


def watched(person, **place):
    answer = person.api.post("machines/triggers/", {"current_project": "shop", **place}).json()
    return {memory["id"] for memory in answer["triggers"]}


def test_triggers_are_those_of_the_project_the_team_and_the_branch(reviewer, writer):
    here, team, tax, _ = (
        reviewer.save(f"Note {place}", triggers=ON_DEPLOY, **place).pk
        for place in ({}, {"project": "team"}, {"branch": "tax"}, {"project": "other"})
    )
    reviewer.save("No trigger here.")

    assert watched(writer) == {here, team}
    assert watched(writer, branch="tax") == {here, team, tax}


def test_a_proposed_trigger_serves_only_its_author(reviewer, writer, teammate):
    proposed = writer.save("Mine.", triggers=ON_DEPLOY)
    edited = reviewer.save("The team's.")
    actions.update_memory(writer.actor, edited.pk, {"triggers": ON_DEPLOY})

    assert (watched(writer), watched(teammate)) == ({proposed.pk, edited.pk}, set())


def test_an_outsider_learns_nothing_of_a_restricted_project(vault, reviewer, outsider):
    hidden = reviewer.save("The safe is in node-07.", project="vault", triggers=ON_DEPLOY, pinned=True)
    reviewer.save("Unmerged.", project="vault", branch="tax")

    started = outsider.api.post("machines/session/", {"current_project": "vault"}).json()

    assert started == {"context": "", "triggers": [], "has_branch_memories": False}
    assert outsider.api.post("machines/triggered/", {"ids": [hidden.pk]}).json() == {"context": ""}


def test_a_client_may_send_more_or_less_than_this_server_knows(writer):
    assert writer.api.post("machines/session/", {}).status_code == 200
    assert writer.api.post("machines/session/", {"new": 1, "machine": LAPTOP | {"new": 1}}).status_code == 200
    assert writer.api.post("machines/session/", {"machine": "laptop"}).status_code == 400


def test_the_page_shows_a_machine_to_its_owner_and_to_admins(writer, teammate, admin):
    with time_machine.travel(timezone.now() - dt.timedelta(days=9)):
        writer.api.post("machines/check/", {"machine": LAPTOP})

    page = writer.web.get("/machines/").text

    for words in ("&lt;b&gt;laptop", "0.9.0", "codex", ">quiet<"):
        assert words in page
    assert "laptop" in admin.web.get("/machines/").text
    assert "laptop" not in teammate.web.get("/machines/").text

    writer.api.post("machines/session/", {"machine": LAPTOP})
    assert ">quiet<" not in writer.web.get("/machines/").text


def test_runners_with_ever_new_names_do_not_pile_up(writer, monkeypatch):
    monkeypatch.setattr(machines, "MACHINES_PER_USER", 2)

    for name in "abc":
        writer.api.post("machines/check/", {"machine": {"name": name}})

    assert sorted(Machine.objects.values_list("name", flat=True)) == ["b", "c"]


def ask(secret=SECRET):
    return Api("").post("machines/login/", {"secret": secret, "machine": LAPTOP})


def answer(person, decision):
    return person.web.post(f"/connect/?code={ask().json()['code']}", {"decision": decision})


def test_a_confirmed_login_gives_one_token_that_cannot_review(admin):
    admin.web.get(f"/connect/?code={ask().json()['code']}&decision=approve")
    assert ask().json()["token"] is None
    answer_page = answer(admin, "approve")
    assert ask("t" * 43).json()["token"] is None

    caller = Api(ask().json()["token"]).post("machines/check/").json()

    assert "Waiting for the machine" in answer_page.text
    assert (caller["user"], caller["scopes"]) == ("admin", ["read", "write"])
    assert ask().json()["code"] == "login_used"


def test_a_denied_or_lapsed_login_gives_none(writer, teammate):
    address = f"/connect/?code={ask().json()['code']}"
    writer.web.post(address, {"decision": "deny"})
    assert teammate.web.post(address, {"decision": "approve"}).status_code == 409
    assert ask().json()["code"] == "login_denied"

    with time_machine.travel(timezone.now() + dt.timedelta(minutes=11)):
        answer(writer, "approve")
    with time_machine.travel(timezone.now() + dt.timedelta(minutes=22)):
        assert ask().json()["token"] is None
    assert not Token.objects.exists()


@pytest.mark.parametrize("address", ["/machines/", "/connect/?code=AAAA-AAAA-AAAA-AAAA"])
def test_the_pages_need_a_login(db, address):
    assert Client().get(address).status_code == 302


def test_a_cut_link_is_explained(writer):
    response = writer.web.get("/connect/?code=AAAA")

    assert response.status_code == 400
    assert "no valid code" in response.text
