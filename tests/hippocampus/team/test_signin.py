import datetime as dt

import pytest
import time_machine
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from hippocampus import addresses
from memories import actions
from memories.actor import Actor
from memories.models import User
from tests.hippocampus.team.visitors import PASSWORD, fill_in, sign_in, signed_in_as

PAGES = [
    "/agents/",
    "/tokens/",
    "/people/",
    "/projects/",
    "/account/",
    "/graph/",
    "/graph/data/",
    "/activity/",
]


@pytest.mark.parametrize("path", PAGES)
def test_a_page_needs_a_sign_in(client, db, path):
    assert client.get(path)["Location"] == f"/accounts/login/?next={path}"


def test_signing_in_ignores_case_and_goes_on_to_the_page_asked_for(client, writer):
    reply = client.post("/accounts/login/?next=/graph/", {"login": "Writer", "password": "writer-password"})

    assert (reply["Location"], signed_in_as(client)) == ("/graph/", "writer")


def test_there_is_no_open_sign_up(client, admin):
    assert fill_in(client, "/accounts/signup/").status_code == 404
    assert not User.objects.filter(username="newcomer").exists()


def test_five_failures_hold_a_name_back_for_five_minutes_in_every_process(client, writer, teammate):
    for number in range(5):
        assert "is wrong" in sign_in(client, "WRITER", "guess", REMOTE_ADDR=f"192.0.2.{number}").text
        cache.clear()  # All that another process would lack.

    reply = sign_in(client, "writer", "writer-password")

    assert (reply.status_code, reply["Retry-After"], signed_in_as(client)) == (429, "300", "")
    assert sign_in(Client(), "teammate", "teammate-password").status_code == 302
    with time_machine.travel(timezone.now() + dt.timedelta(minutes=5, seconds=1)):
        assert sign_in(client, "writer", "writer-password").status_code == 302


def test_failures_under_many_names_hold_back_their_address_alone(client, writer, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    one, other = ({"headers": {"X-Forwarded-For": f"192.0.2.{number}"}} for number in (1, 2))
    for number in range(20):
        sign_in(client, f"name{number}", "guess", **one)

    assert sign_in(client, "writer", "writer-password", **one).status_code == 429
    assert sign_in(client, "writer", "writer-password", **other).status_code == 302


def test_successes_do_not_count_as_failures(writer):
    assert {sign_in(Client(), "writer", "writer-password").status_code for _ in range(7)} == {302}


def test_the_set_up_link_makes_one_admin(client, db):
    link = addresses.setup_link()
    assert "set-up link" in client.get("/accounts/login/").text
    assert fill_in(client, "/setup/wrong/").status_code == 404

    assert fill_in(client, link, "first")["Location"] == "/agents/"

    assert signed_in_as(client) == "first" and User.objects.get(username="first").is_admin
    assert fill_in(Client(), link, "second").status_code == 404


@pytest.mark.parametrize(
    ("username", "password", "problem"),
    [
        ("two words", PASSWORD, "no spaces"),
        ("first", "password", "too common"),
        (User.SERVER, PASSWORD, "no spaces"),
    ],
)
def test_set_up_names_what_is_wrong_and_stays_open(client, db, username, password, problem):
    assert problem in fill_in(client, addresses.setup_link(), username, password).text
    assert addresses.needs_setup()


def test_a_password_link_works_once_and_for_its_own_user(client, admin):
    user = actions.add_user(Actor.job("test"), "newcomer")
    link = addresses.password_link(user)
    assert fill_in(client, link.replace(f"/{user.pk}/", f"/{admin.user.pk}/")).status_code == 404

    fill_in(client, link)

    assert signed_in_as(client) == "newcomer"
    assert sign_in(Client(), "newcomer", PASSWORD).status_code == 302
    assert Client().get(link).status_code == 404


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(client, writer):
    sign_in(client, "writer", "writer-password")
    form = {"do": "password", "password1": PASSWORD, "password2": PASSWORD}
    assert "not your current password" in writer.web.post("/account/", {**form, "current": "guess"}).text

    writer.web.post("/account/", {**form, "current": "writer-password"})

    assert (writer.web.get("/account/").status_code, client.get("/account/").status_code) == (200, 302)
    assert sign_in(client, "writer", PASSWORD).status_code == 302
