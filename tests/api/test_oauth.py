import base64
import datetime as dt
import hashlib
from urllib.parse import parse_qsl, urlsplit

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from api.rotation import Validator
from memories.actions.users import disable_user
from tests.cast import Api

CALLBACK = "https://claude.ai/api/mcp/auth_callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def register(**metadata):
    metadata = {
        "client_name": "Claude",
        "redirect_uris": [CALLBACK],
        "token_endpoint_auth_method": "none",
        **metadata,
    }
    return Client().post("/oauth/register/", metadata, "application/json")


def ask(person, client_id, **changes):
    asked = {"response_type": "code", "client_id": client_id, "redirect_uri": CALLBACK, "state": "s"}
    asked |= {
        "code_challenge": CHALLENGE,
        "code_challenge_method": "S256",
        "resource": "http://testserver/mcp",
    }
    return person.web.get(
        "/oauth/authorize/", {name: value for name, value in (asked | changes).items() if value}
    )


def consent(person, client_id, allow="Authorize", **changes):
    shown = {
        name: value
        for name, value in ask(person, client_id, **changes).context["form"].initial.items()
        if value
    }
    reply = person.web.post("/oauth/authorize/", shown | {"allow": allow})
    assert (reply.status_code, reply.url.startswith(CALLBACK)) == (302, True)
    return dict(parse_qsl(urlsplit(reply.url).query))


def exchange(client_id, **form):
    return Client().post("/oauth/token/", {"client_id": client_id, **form}).json()


def connect(person, client_id, verifier=VERIFIER, **changes):
    code = consent(person, client_id, **changes)["code"]
    return exchange(
        client_id, grant_type="authorization_code", code=code, redirect_uri=CALLBACK, code_verifier=verifier
    )


@pytest.fixture
def client_id(db):
    return register().json()["client_id"]


def test_a_401_leads_to_the_discovery_documents(client, db):
    address = client.post("/mcp")["WWW-Authenticate"].split('"')[1]

    resource = client.get(address).json()
    server = client.get("/.well-known/oauth-authorization-server").json()

    assert resource == client.get(f"{address}/mcp").json()
    assert (resource["resource"], resource["authorization_servers"]) == (
        "http://testserver/mcp",
        [server["issuer"]],
    )
    assert (server["code_challenge_methods_supported"], server["response_types_supported"]) == (
        ["S256"],
        ["code"],
    )


def test_a_grant_reads_and_writes_but_never_reviews(admin, writer, client_id):
    granted = connect(admin, client_id, scope="review offline_access")

    assert granted["scope"] == "read write"
    assert Api(granted["access_token"]).post(f"memories/{writer.save().pk}/approve/").status_code == 403


def test_the_consent_page_says_where_the_answer_goes_and_can_refuse(writer, client_id):
    assert "<strong>claude.ai</strong>" in ask(writer, client_id).text
    assert consent(writer, client_id, allow="")["error"] == "access_denied"


def test_pkce_and_the_registered_redirect_are_required(writer, client_id):
    assert "error=invalid_request" in ask(writer, client_id, code_challenge="", code_challenge_method="").url
    assert ask(writer, client_id, redirect_uri="https://other.example/").status_code == 400
    assert connect(writer, client_id, verifier="w" * 50)["error"] == "invalid_grant"


def test_a_token_for_another_server_and_a_registration_token_open_nothing(writer, client_id):
    elsewhere = connect(writer, client_id, resource="https://other.example/mcp")["access_token"]

    for secret in (elsewhere, register().json()["registration_access_token"]):
        assert Api(secret).post("/mcp").status_code == 401


def test_disabling_a_person_ends_their_grants(admin, writer, client_id):
    granted = connect(writer, client_id)

    disable_user(admin.actor, writer.user)

    assert Api(granted["access_token"]).post("/mcp").status_code == 401
    assert (
        exchange(client_id, grant_type="refresh_token", refresh_token=granted["refresh_token"])["error"]
        == "invalid_grant"
    )


def test_an_unknown_client_is_told_to_register_again(db):
    reply = Client().post(
        "/oauth/token/", {"client_id": "gone", "grant_type": "refresh_token", "refresh_token": "x"}
    )

    assert (reply.status_code, reply.json()["error"]) == (401, "invalid_client")


@pytest.mark.parametrize(
    "metadata",
    [
        {"redirect_uris": ["http://other.example/back"]},
        {"redirect_uris": [f"{CALLBACK} http://other.example/back"]},
        {"redirect_uris": ["javascript:alert(1)"]},
        {"redirect_uris": ["http://["]},
        {"grant_types": ["client_credentials"]},
        {"client_name": ["list"]},
        {"client_name": None},
    ],
)
def test_a_bad_registration_is_refused(db, metadata):
    assert register(**metadata).json()["error"] == "invalid_client_metadata"


def refresh(client_id, granted, **form):
    return exchange(client_id, grant_type="refresh_token", refresh_token=granted["refresh_token"], **form)


def works(granted):
    return Api(granted["access_token"]).get("projects/").status_code == 200


def test_every_answer_names_the_issuer_once(writer, client, client_id):
    issuer = client.get("/.well-known/oauth-authorization-server").json()["issuer"]
    failed = ask(writer, client_id, code_challenge="", code_challenge_method="").url

    assert consent(writer, client_id)["iss"] == consent(writer, client_id, allow="")["iss"] == issuer
    assert [value for name, value in parse_qsl(urlsplit(failed).query) if name == "iss"] == [issuer]


def test_a_refresh_ignores_offline_access_and_cannot_widen_the_grant(writer, client_id):
    granted = connect(writer, client_id, scope="read offline_access")

    assert refresh(client_id, granted, scope="read write offline_access")["error"] == "invalid_scope"
    for scope in ("read offline_access", "offline_access"):
        granted = refresh(client_id, granted, scope=scope)
        assert granted["scope"] == "read"


def test_a_client_gets_the_way_of_sending_its_secret_that_it_asked_for(writer):
    app = register(token_endpoint_auth_method="client_secret_post").json()
    code = consent(writer, app["client_id"])["code"]
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": CALLBACK,
        "code_verifier": VERIFIER,
    }

    assert (app["token_endpoint_auth_method"], app["client_secret_expires_at"]) == ("client_secret_post", 0)
    assert exchange(app["client_id"], **form, client_secret="wrong")["error"] == "invalid_client"
    assert works(exchange(app["client_id"], **form, client_secret=app["client_secret"]))


def test_a_client_that_refreshes_twice_keeps_both_answers(writer, client_id):
    granted = connect(writer, client_id, scope="read")

    pairs = [refresh(client_id, granted) for _ in range(3)]

    assert all(works(pair) and pair["scope"] == "read" for pair in pairs)
    with time_machine.travel(timezone.now() + dt.timedelta(hours=2)):
        assert all(works(refresh(client_id, pair)) for pair in pairs)


def test_a_refresh_that_is_overtaken_by_another_still_gets_tokens(writer, client_id, monkeypatch):
    granted, pairs = connect(writer, client_id), []

    def overtake(*arguments):
        monkeypatch.undo()
        pairs.append(refresh(client_id, granted))
        return Validator.get_original_scopes(*arguments)

    monkeypatch.setattr(Validator, "get_original_scopes", overtake)
    pairs.append(refresh(client_id, granted))

    assert [works(pair) for pair in pairs] == [True, True]


def test_a_refresh_token_used_again_later_ends_the_grant(writer, client_id):
    granted = connect(writer, client_id)
    pairs = [refresh(client_id, granted), refresh(client_id, granted)]

    assert refresh(register().json()["client_id"], pairs[0])["error"] == "invalid_grant"
    with time_machine.travel(timezone.now() + dt.timedelta(seconds=31)):
        assert refresh(client_id, granted)["error"] == "invalid_grant"
        assert not any(map(works, pairs))


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revoking_one_of_two_pairs_ends_both_at_once(writer, client_id, kind):
    granted = connect(writer, client_id)
    pairs = [refresh(client_id, granted), refresh(client_id, granted)]

    Client().post("/oauth/revoke/", {"client_id": client_id, "token": pairs[0][kind]})

    assert not any(map(works, pairs))
    assert {refresh(client_id, pair)["error"] for pair in (granted, *pairs)} == {"invalid_grant"}
