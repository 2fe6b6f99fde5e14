import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from hippocampus.settings import accounts
from memories.actions import users
from memories.models import User
from tests.hippocampus.team.visitors import invitation_link, signed_in_as

OIDC, GITHUB = "/accounts/oidc/sso/login/", "/accounts/github/login/"
both = pytest.mark.parametrize("start", [OIDC, GITHUB])


def come_back(client, start=OIDC):
    return httpx.get(client.post(start)["Location"], trust_env=False).headers["Location"]


def go_through(client, start=OIDC):
    return client.get(come_back(client, start))


@pytest.fixture
def domain(settings):
    settings.SSO_DOMAINS = ["example.com"]


@both
def test_someone_of_the_domain_gets_one_writers_account(client, admin, provider, domain, start):
    go_through(client, start)
    go_through(again := Client(), start)

    assert signed_in_as(client) == signed_in_as(again) == "newcomer"
    user = User.objects.get(email="newcomer@example.com")
    assert (user.team_role, user.has_usable_password()) == ("writer", False)


@both
@pytest.mark.parametrize(
    "claims",
    [{"email_verified": False}, {"email": "a@notexample.com"}, {"email": "a@example.com.example.org"}],
)
def test_anyone_else_is_turned_away(client, admin, provider, domain, start, claims):
    provider.person |= claims

    reply = go_through(client, start)

    assert reply.status_code == 403 and "Ask an admin for an invitation" in reply.text
    assert users.accounts().count() == 1


def test_an_invited_address_gets_in_with_its_role_and_no_other_does(client, admin, provider):
    assert go_through(client).status_code == 403
    invitation_link(admin, "reviewer", email="newcomer@example.com")

    go_through(client)

    assert User.objects.get(username=signed_in_as(client)).team_role == "reviewer"


def test_an_invitation_link_can_be_taken_up_through_the_provider(client, admin, provider):
    link = invitation_link(admin)
    assert "Continue with GitHub" in client.get(link).text

    go_through(client, GITHUB)

    assert signed_in_as(client) == "newcomer" and Client().get(link).status_code == 404


def test_a_name_at_the_provider_claims_no_account_here(client, admin, provider, domain):
    provider.person["preferred_username"] = "Admin"

    go_through(client)

    assert signed_in_as(client) == "Admin-2"


def test_an_address_that_an_admin_gave_leads_to_that_account(client, admin, provider):
    users.add_user(admin.actor, "known", email="NEWCOMER@example.com")

    go_through(client)

    assert signed_in_as(client) == "known"


def test_an_address_that_a_user_typed_does_not_until_they_connect(client, writer, provider, domain):
    writer.web.post("/account/", {"do": "email", "email": "newcomer@example.com"})
    assert "Sign in with its password" in go_through(client).text

    assert go_through(writer.web, f"{OIDC}?process=connect")["Location"] == "/account/"
    go_through(client)

    assert signed_in_as(client) == "writer"


def test_an_identity_connects_to_one_account(writer, teammate, provider):
    go_through(writer.web, f"{OIDC}?process=connect")

    assert go_through(teammate.web, f"{OIDC}?process=connect").status_code == 409


def test_the_only_way_in_cannot_be_disconnected(client, admin, provider, domain):
    go_through(client)

    assert "Set a password first" in client.post("/account/providers/sso/disconnect/", follow=True).text
    go_through(client, f"{GITHUB}?process=connect")
    client.post("/account/providers/sso/disconnect/")
    assert [one.provider for one in User.objects.get(username="newcomer").socialaccount_set.all()] == [
        "github"
    ]


@both
def test_a_disabled_person_stays_out_through_either_provider(client, admin, provider, domain, start):
    go_through(Client())
    users.disable_user(admin.actor, User.objects.get(username="newcomer"))

    assert "is disabled" in go_through(client, start).text
    assert signed_in_as(client) == "" and users.accounts().count() == 2


def test_a_callback_works_only_in_the_browser_that_began(client, admin, provider, domain):
    assert client.get(come_back(Client())).status_code == 401
    assert signed_in_as(client) == ""


def test_a_provider_that_is_down_is_reported(client, db, provider):
    provider.status = 503

    assert client.post(OIDC).status_code == 502


@both
def test_a_provider_that_is_not_set_up_does_not_exist(client, db, start):
    assert client.get(start).status_code == client.get(f"{start}callback/").status_code == 404


def test_half_a_configuration_names_what_is_missing(monkeypatch):
    monkeypatch.setenv("HIPPOCAMPUS_OIDC_CLIENT_ID", "hippocampus")

    with pytest.raises(ImproperlyConfigured, match="HIPPOCAMPUS_OIDC_CLIENT_SECRET"):
        accounts.providers()
