"""No click, reload or second login leaves a live credential that nobody knows of."""

import re

import pytest
from django.test import Client

from api import logins, tokens
from api.models import Token
from hippocampus import addresses
from memories.actions import invitations, users
from memories.models import User
from tests.cast import Api
from tests.hippocampus.team.visitors import PASSWORD, fill_in, invitation_link, signed_in_as

LAPTOP = {"name": "laptop"}


def form_on(client, path, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def log_in(person, secret, **options):
    person.web.post(f"/connect/?code={logins.code_for(secret * 40)}", {"decision": "approve"})
    asked = {"secret": secret * 40, "machine": LAPTOP, **options}
    return Api(Api("").post("machines/login/", asked).json()["token"])


def works(api):
    return api.get("memories/").status_code == 200


@pytest.mark.parametrize("uses", [1, 5])
def test_a_double_click_on_create_the_account_signs_in(admin, uses):
    link, second = invitation_link(admin, uses=uses), Client()
    fill_in(Client(), link)

    assert fill_in(Client(), link, password="another long phrase").status_code != 302
    assert fill_in(second, link).url == "/agents/"
    assert signed_in_as(second) == "newcomer"


def test_a_second_click_after_the_first_reply_is_no_csrf_failure(db):
    browser, link = Client(enforce_csrf_checks=True), addresses.setup_link()
    assert fill_in(browser, link).status_code == 403
    form = form_on(browser, link, username="founder", password1=PASSWORD, password2=PASSWORD)

    assert [browser.post(link, form).url for _ in range(2)] == ["/agents/", "/agents/"]


def test_a_set_password_link_dies_with_a_disable(client, admin, writer):
    before = addresses.password_link(writer.user)
    users.enable_user(admin.actor, users.disable_user(admin.actor, writer.user))

    assert client.get(before).status_code == 404
    assert client.get(addresses.password_link(User.objects.get(username="writer"))).status_code == 200


@pytest.mark.parametrize("path", ["/tokens/", "/agents/"])
def test_reloading_the_page_that_made_a_token_shows_the_same_one(writer, path):
    def secret(form):
        return re.search(r"hippo_[\w-]{40,}", writer.web.post(path, form).text)[0]

    form = form_on(writer.web, path, name="laptop", scopes="read")
    first = secret(form)

    assert secret(form) == first
    assert secret(form_on(writer.web, path, name="laptop", scopes="read")) != first
    tokens.revoke_token(writer.actor, tokens.with_secret(first).get().pk)
    assert "is revoked" in writer.web.post(path, form).text
    assert tokens.live(Token.objects.all()).count() == 1


def test_reloading_neither_doubles_an_invitation_nor_revives_it(admin):
    form = form_on(admin.web, "/people/", do="invite", role="admin", uses=1)
    admin.web.post("/people/", form)
    admin.web.post("/people/", form)

    invitations.revoke(admin.actor, invitations.open_invitations(admin.actor).get().pk)
    admin.web.post("/people/", form)
    assert not invitations.open_invitations(admin.actor).exists()


def test_a_second_login_by_an_older_client_ends_the_first_and_no_other_token(writer, teammate):
    pasted, others = writer.api_with("read", name="laptop"), log_in(teammate, "o")
    first, second = log_in(writer, "a"), log_in(writer, "b")

    assert [works(api) for api in (first, second, pasted, others)] == [False, True, True, True]


def test_a_client_names_the_token_that_it_replaces_so_a_namesake_keeps_its_own(writer):
    namesake, old, new = (log_in(writer, secret, retires_old=True) for secret in "abc")

    for former in (old, writer.api, new):
        new.post("machines/check/", {"machine": LAPTOP, "replaces": former.secret})

    assert [works(api) for api in (namesake, old, new, writer.api)] == [True, False, True, True]


def test_the_machines_page_shows_and_revokes_each_live_token(writer):
    logged_in, pasted, unseen = log_in(writer, "a"), writer.api_with("read"), writer.api_with("read")
    pasted.post("machines/check/", {"machine": LAPTOP})

    for address in re.findall(r'action="(/tokens/\d+/revoke/)"', writer.web.get("/machines/").text):
        assert writer.web.post(address, {"from": "machines"}).url == "/machines/"

    assert not any(works(api) for api in (logged_in, pasted, unseen))


def test_connect_says_connected_only_once_a_machine_has_its_token(writer):
    address, polling = f"/connect/?code={logins.code_for('a' * 40)}", {"HX-Request": "true"}

    assert "No machine came" in writer.web.get(address, headers=polling).text
    approved = writer.web.post(address, {"decision": "approve"}).text
    assert "Waiting for the machine" in approved and "Connected" not in approved
    logins.collect("a" * 40, "laptop")
    assert "Connected" in writer.web.get(address, headers=polling).text
