import datetime as dt
import socketserver

import pytest
import time_machine
from django.utils import timezone

from hippocampus import digest
from memories import actions
from memories.actions import users
from memories.errors import Invalid
from memories.models.users import Digest
from memories.upkeep.nightly import nightly
from tests.hippocampus.team.stand_ins import Mailbox, Webhook, running


@pytest.fixture
def slack(settings, reviewer):
    with running(Webhook) as server:
        settings.WEBHOOK_HOSTS = [server.host]
        reviewer.web.post("/account/", {"do": "digest", "webhook": f"{server.url}/services/the-secret"})
        yield server


def test_a_reviewer_is_told_once_a_day_what_waits_and_for_how_long(slack, reviewer, writer, admin):
    with time_machine.travel(timezone.now() - dt.timedelta(days=21, hours=1)):
        writer.save("The text of a proposal.", project="<!channel> & co")
    actions.update_memory(writer.actor, reviewer.save().pk, {"body": "Changed."})
    writer.save("Hidden from the reviewer.", project="payroll")
    actions.configure_project(admin.actor, actions.ensure_project(admin.actor, "payroll"), restricted=True)

    digest.send_digests()
    digest.send_digests()

    [text] = [message["text"] for message in slack.received]
    assert text.startswith(
        "Hippocampus: 2 items wait for your review\nNew memories: 1\nProposed changes: 1\n"
    )
    assert "waited 3 weeks" in text and "- &lt;!channel&gt; &amp; co: 1" in text and "/review/" in text
    assert "payroll" not in text and "text of a proposal" not in text
    with time_machine.travel(timezone.now() + dt.timedelta(days=1)):
        digest.send_digests()
    assert len(slack.received) == 2


def test_nothing_is_sent_for_an_empty_queue_or_to_a_disabled_person(slack, reviewer, writer, admin):
    digest.send_digests()
    writer.save()
    users.disable_user(admin.actor, reviewer.user)
    digest.send_digests()

    assert slack.received == []


def test_unticking_slack_forgets_the_webhook_which_is_never_shown(slack, reviewer):
    assert "the-secret" not in reviewer.web.get("/account/").text
    reviewer.web.post("/account/", {"do": "digest", "by_slack": "on"})
    assert digest.of(reviewer.actor).webhook

    reviewer.web.post("/account/", {"do": "digest"})

    assert digest.of(reviewer.actor).webhook == ""


@pytest.mark.parametrize("status", [404, 307])
def test_a_failure_shows_on_the_account_page_and_a_redirect_is_not_followed(slack, reviewer, status):
    slack.status = status

    page = reviewer.web.post("/account/digest/try/", follow=True)

    assert f"answered with HTTP {status}" in page.text and len(slack.received) == 1


def test_trying_the_digest_is_throttled(slack, reviewer):
    for _ in range(5):
        reviewer.web.post("/account/digest/try/")

    assert len(slack.received) == 3


def test_a_host_that_the_operator_withdrew_is_not_called(slack, writer, settings):
    writer.save()
    settings.WEBHOOK_HOSTS = []

    digest.send_digests()

    assert slack.received == []


@pytest.mark.parametrize(
    "address",
    [
        "http://hooks.slack.com/services/x",
        "https://hooks.slack.com:8443/services/x",
        "https://hooks.slack.com.example.invalid/services/x",
        "https://hooks.slack.com@example.invalid/",
        "https://chat.example.invalid:8443/hook",
        "ftp://chat.example.invalid/hook",
        "https://[",
        "https://xn--/",
        "hooks.slack.com/services/x",
    ],
)
def test_only_slack_and_the_operators_hosts_pass_the_check(settings, address):
    settings.WEBHOOK_HOSTS = ["chat.example.invalid"]
    assert digest.check_webhook("https://HOOKS.slack.com/services/x").host == "hooks.slack.com"
    assert digest.check_webhook("https://chat.example.invalid/hook").host == "chat.example.invalid"

    with pytest.raises(Invalid, match="HIPPOCAMPUS_WEBHOOK_HOSTS"):
        digest.check_webhook(address)


def test_the_digest_goes_by_smtp_to_those_who_asked(settings, admin, reviewer, writer):
    writer.save()
    with running(Mailbox, socketserver.ThreadingTCPServer) as mail:
        settings.SENDS_EMAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = mail.server_address
        assert (
            "email address first" in reviewer.web.post("/account/", {"do": "digest", "by_email": "on"}).text
        )
        for person in (admin, reviewer):
            person.web.post("/account/", {"do": "email", "email": f"{person.user}@example.com"})
        reviewer.web.post("/account/", {"do": "digest", "by_email": "on"})

        digest.send_digests()

    [message] = mail.received
    assert (message["To"], message["Subject"]) == (
        "reviewer@example.com",
        "Hippocampus: 1 item waits for your review",
    )
    assert "- shop: 1" in message.get_content()


def test_a_writer_hears_of_their_own_stale_note(slack, writer):
    writer.save(recheck_on="2020-01-01", private=True)
    digest.subscribe(writer.actor, by_email=False, webhook=f"{slack.url}/writer")
    nightly()

    digest.send_digests()

    [message] = slack.received
    assert "Notes to check again: 1" in message["text"] and message["text"].endswith("/upkeep/")


def test_send_one_now_without_an_address_says_that_nothing_was_sent(reviewer, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    Digest.objects.create(user=reviewer.user, by_email=True)

    page = reviewer.web.post("/account/digest/try/", follow=True).text

    assert "has no email address" in page and "The digest is sent" not in page
    assert mailoutbox == []
