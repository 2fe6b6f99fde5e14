import datetime as dt
import uuid

import pytest
import time_machine
from django.test import Client
from django_q.models import OrmQ
from hypothesis import given
from hypothesis import strategies as st

from connectors.models.sources import WebhookDelivery
from connectors.sources import jobs, storing
from connectors.sources.service import service_named
from memories import limits
from memories.models import Memory
from tests.connectors.sources.stand_ins import comment, issue, message, ts

LULL = dt.timedelta(milliseconds=200)
ODD = st.sampled_from([None, True, -1, 1e99, "", " ", "\x00\ud800\n", "x" * 300, [], [1], {}, {"id": {}}])


def test_the_signatures_in_the_services_own_documentation_verify():
    command = (
        b"token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V"
        b"&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text="
        b"&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F"
        b"96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c"
    )
    headers = {
        "X-Slack-Request-Timestamp": "1531420618",
        "X-Slack-Signature": "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503",
        "X-Hub-Signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
    }

    with time_machine.travel(1531420618):
        assert service_named("slack").is_signed("8f742231b10e8888abcd99yyyzzz85a5", headers, command)
    assert service_named("github").is_signed("It's a Secret to Everybody", headers, b"Hello, World!")


def test_an_unknown_address_is_not_found(slack):
    for path in (f"/webhooks/slack/{uuid.uuid4()}/", f"/webhooks/github/{slack.connection.key}/"):
        assert Client().post(path).status_code == 404


@pytest.mark.parametrize(
    "body, status", [(b"{", 400), (b"[" * 100_000, 400), (b"[]", 200), (b" " * 3_000_000, 413)], ids=range(4)
)
def test_a_bad_body_is_refused_by_name(slack, body, status):
    assert slack.post(body).status_code == status


def test_a_missing_field_is_named(github):
    response = github.send("issues", "opened", issue=issue(created_at="yesterday"))

    assert (response.status_code, response.json()["detail"]) == (400, "'created_at' must be a time.")


def test_whatever_is_accepted_can_be_stored(slack, github, run_jobs):
    @given(st.data(), ODD)
    def send(data, value):
        said = message("Hello", data.draw(st.integers(1, 9999)), thread_ts=ts(0), edited={"ts": ts(9)})
        remark = comment("/remember Hello", data.draw(st.integers(1, 9999)))
        for item in (said, remark):
            item[data.draw(st.sampled_from(sorted(item)))] = value
        assert slack.say(said).status_code in (200, 400)
        assert github.send("issue_comment", "created", issue=issue(), comment=remark).status_code in (
            200,
            400,
        )

    send()
    run_jobs()

    assert set(WebhookDelivery.objects.values_list("state", "error")) == {("done", "")}


def test_a_text_past_the_limit_is_cut(github, run_jobs):
    github.send("issues", "opened", issue=issue("long " * limits.BODY_CHARS))
    run_jobs()

    assert Memory.objects.get().body.startswith("# Slow checkout\n\nlong long")


def test_a_burst_takes_one_job_which_waits_for_a_lull(slack, run_jobs, monkeypatch):
    monkeypatch.undo()
    for second in range(3):
        slack.say(message("Hello", second))

    assert OrmQ.objects.count() == 1
    run_jobs()
    assert Memory.objects.count() == 3
    assert Memory.objects.earliest("created").created >= WebhookDelivery.objects.latest("pk").received + LULL


def test_a_failure_stops_no_other_delivery_and_is_tried_again(slack, run_jobs, monkeypatch, caplog):
    slack.say(message("First"))
    slack.say(message("Second", 1))
    apply = storing.apply

    def fail_first(mapping, change):
        apply(mapping, change)
        if change.key == ts(0):
            raise KeyError(change.text)

    with monkeypatch.context() as patch:
        patch.setattr(storing, "apply", fail_first)
        run_jobs()
    assert Memory.objects.get().body == "Second"
    assert "First" not in WebhookDelivery.objects.get(state="failed").error + caplog.text

    jobs.tidy()
    run_jobs()

    assert Memory.objects.count() == 2
