import html
import json
import re

import pytest

from connectors.models.sources import Connection, Mapping, WebhookDelivery
from memories.models import Memory
from tests.connectors.sources.stand_ins import TOKEN, Slack, StandIn, message


def settings_of(connection, **changes):
    return {"name": connection.name, "api_url": connection.api_url, "reaction": "brain", **changes}


@pytest.fixture
def failed(slack, run_jobs):
    slack.once["users.info"] = (200, {}, {"ok": False, "error": "token_revoked"})
    slack.say(message("A private remark"))
    run_jobs()
    return WebhookDelivery.objects.get(state="failed")


def test_only_an_admin_gets_in(slack, failed, reviewer):
    page, mapping = slack.connection.get_absolute_url(), f"/sources/mappings/{slack.mapping.pk}/"

    for path in ("/sources/", page, f"{mapping}progress/"):
        assert reviewer.web.get(path).status_code == 403
    for path in (
        "/sources/",
        page,
        f"{page}remove/",
        f"{page}failed/",
        f"{page}failed/{failed.pk}/",
        mapping,
    ):
        assert reviewer.web.post(path, {"service": "slack", "do": "remove"}).status_code == 403


def test_the_manifest_holds_the_public_address(admin, settings):
    settings.PUBLIC_URL = "https://memory.example"

    page = admin.web.post("/sources/", {"service": "slack"}, follow=True).text

    manifest = json.loads(html.unescape(re.search(r"<code>(\{.*?)</code>", page, re.DOTALL)[1]))
    address = f"https://memory.example{Connection.objects.get().webhook_path}"
    assert manifest["settings"]["event_subscriptions"]["request_url"] == address


def test_credentials_and_text_are_on_no_page_and_credentials_in_no_row(slack, failed, admin):
    pages = [
        admin.web.get(path)
        for path in (
            "/sources/",
            slack.connection.get_absolute_url(),
            f"/admin/connectors/connection/{slack.connection.pk}/change/",
            f"/admin/connectors/webhookdelivery/{failed.pk}/change/",
        )
    ]

    assert {page.status_code for page in pages} == {200}
    shown = "".join(page.text for page in pages)
    assert slack.connection.sealed_token not in shown
    for hidden in (TOKEN, Slack.SECRET, "A private remark"):
        assert hidden not in shown + str(Connection.objects.values().get())


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"token": "a-wrong-token"}, "invalid_auth"),
        ({"token": "two words here"}, "no spaces"),
        ({"api_url": "ftp://127.0.0.1/"}, "must start with https://"),
        ({"reaction": "🧠"}, "by its name"),
    ],
)
def test_bad_settings_are_not_kept(slack, admin, changes, cause):
    response = admin.web.post(slack.connection.get_absolute_url(), settings_of(slack.connection, **changes))

    assert response.status_code == 400 and cause in response.text
    assert Connection.objects.get().token == TOKEN


def test_a_stored_token_does_not_move_to_a_new_address(slack, admin):
    with StandIn() as other:
        response = admin.web.post(
            slack.connection.get_absolute_url(), settings_of(slack.connection, api_url=other.url)
        )

    assert "Enter the token again" in response.text
    assert other.calls == [] and Connection.objects.get().api_url == slack.connection.api_url


def test_a_changed_secret_key_asks_for_the_credentials_again(slack, admin, settings):
    slack.say(message("Hello"))
    settings.SECRET_KEY = "another-key"

    assert slack.say(message("Hello")).status_code == 401
    assert "Enter them again" in admin.web.get(slack.connection.get_absolute_url()).text


@pytest.mark.parametrize(
    "place, project, said",
    [
        ("Security", "shop", "is private, but the whole team can read shop"),
        ("C0000SECURITY", "vault", "#security now feeds vault"),
        ("#deploys", "blog", "already feeds"),
        ("#deploy", "shop", "no channel named #deploy."),
    ],
)
def test_mapping_a_channel(slack, admin, vault, place, project, said):
    page = admin.web.post(
        slack.connection.get_absolute_url(), {"place": place, "project": project}, follow=True
    )

    assert said in page.text


@pytest.mark.parametrize("place", ["acme/*", "acme", "acme/..", "acme/shop/issues", "acme/other"])
def test_only_one_real_repository_can_be_mapped(github, admin, place):
    response = admin.web.post(github.connection.get_absolute_url(), {"place": place, "project": "blog"})

    assert response.status_code == 400 and Mapping.objects.count() == 1


@pytest.mark.parametrize("decision, memories", [("replay", 1), ("discard", 0)])
def test_a_failed_delivery_is_replayed_or_discarded(slack, failed, admin, run_jobs, decision, memories):
    page = slack.connection.get_absolute_url()
    assert "token_revoked" in admin.web.get(page).text

    admin.web.post(f"{page}failed/{failed.pk}/", {"do": decision})
    run_jobs()

    assert "token_revoked" not in admin.web.get(page).text
    assert (Memory.objects.count(), WebhookDelivery.objects.get().changes) == (memories, None)


@pytest.mark.django_db(transaction=True)
def test_a_connection_goes_once_its_mappings_are_erased(slack, admin, run_jobs):
    remove = f"{slack.connection.get_absolute_url()}remove/"
    slack.say(message("Hello"))
    run_jobs()
    assert admin.web.post(remove).status_code == 409

    admin.web.post(f"/sources/mappings/{slack.mapping.pk}/", {"do": "remove"})
    run_jobs()
    admin.web.post(remove)

    assert not Connection.objects.exists() and not Memory.objects.exists()
