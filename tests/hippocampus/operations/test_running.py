import datetime as dt
import json
import logging
import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest
import time_machine
from django.test import Client
from django.utils import timezone
from django.utils.module_loading import import_string

from hippocampus.operations import autostart, logs, retention
from hippocampus.server.worker import SCHEDULE
from memories import recall
from memories.actions.continuity import add_events
from memories.models import Memory
from memories.models.continuity import TrailEvent
from memories.models.deliveries import Delivery, Recall

MANAGE = Path(__file__).parents[3] / "manage.py"


def check_deploy(public_url):
    environment = os.environ | {
        "HIPPOCAMPUS_PUBLIC_URL": public_url,
        "DJANGO_SETTINGS_MODULE": "hippocampus.settings",
    }
    command = [sys.executable, MANAGE, "check", "--deploy", "--fail-level", "WARNING"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_public_url_makes_the_deployment_check_clean():
    checked = check_deploy("https://memory.example.com")

    assert checked.returncode == 0, checked.stderr


def test_a_public_url_that_is_not_one_is_named():
    assert "must look like https://" in check_deploy("memory.example.com/app").stderr


def test_a_token_past_its_rate_gets_429_on_every_way_in(settings, writer, teammate, monkeypatch):
    monkeypatch.setattr("api.rate_limit._buckets", {})
    settings.RATE_LIMIT = (2, 60)

    replies = [writer.api.get("memories/") for _ in range(3)] + [
        writer.api.post(path) for path in ("/mcp", "/api/search")
    ]

    assert [reply.status_code for reply in replies] == [200, 200, 429, 429, 429]
    assert all(0 < int(reply["Retry-After"]) <= 30 for reply in replies[2:])
    assert teammate.api.get("memories/").status_code == 200


def test_metrics_need_a_token_and_hold_none(settings, admin, writer):
    settings.METRICS_TOKEN = "for-the-scraper"
    writer.save()
    Client().post(f"/mcp/{writer.api.secret}")

    text = Client().get("/metrics", headers={"Authorization": "Bearer for-the-scraper"}).text

    assert [client.get("/metrics").status_code for client in (Client(), writer.api, admin.api)] == [
        401,
        403,
        200,
    ]
    assert 'hippocampus_memories{review="proposed"} 1.0' in text
    assert "hippocampus_requests_total" in text
    assert writer.api.secret not in text


def test_a_failing_request_logs_neither_its_token_nor_its_prompt(settings, writer, caplog, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("postgres://app:hunter2@db/x is down")

    monkeypatch.setattr("api.mcp.view.answer", fail)
    settings.LOG_REQUESTS = True
    caplog.handler.setFormatter(logs.Formatter(as_json=True))

    with caplog.at_level(logging.INFO):
        prompt = "zanzi" + "bar"
        Client(raise_request_exception=False).post(
            f"/mcp/{writer.api.secret}?q={prompt}", {"prompt": prompt}, "application/json"
        )

    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert [line["status"] for line in lines if line["message"] == "request"] == [500]
    assert "RuntimeError" in caplog.text
    assert not any(secret in caplog.text for secret in (writer.api.secret[6:], "hunter2", prompt))


@pytest.mark.parametrize(
    "path", ["/mcp/KEY", "/setup/KEY/", "/accounts/set-password/3/KEY/", "/webhooks/slack/KEY/", "/?q=KEY"]
)
def test_a_credential_in_a_path_is_hidden(path):
    assert "KEY" not in logs.scrub(f"Error handling request {path}")


def test_old_deliveries_and_trails_go_and_memories_stay(reviewer):
    def use(session):
        recall.recall(reviewer.actor, "which database runs on node-07?", session=session)
        add_events(reviewer.actor, "shop", session, [{"kind": "note", "text": session}])

    reviewer.save()
    use("new")
    with time_machine.travel(timezone.now() - dt.timedelta(days=200)):
        use("old")

    retention.apply()

    for model in (Recall, Delivery, TrailEvent):
        assert list(model.objects.values_list("session", flat=True)) == ["new"]
    assert Memory.objects.exists()


@pytest.mark.parametrize("job", SCHEDULE)
def test_each_scheduled_job_runs(transactional_db, reviewer, job):
    memory = reviewer.save()

    import_string(job)()

    assert Memory.objects.get().version == memory.version


@pytest.mark.parametrize(("platform", "manager"), [("linux", "systemctl"), ("darwin", "launchctl")])
def test_autostart_installs_and_removes_a_service(tmp_path, monkeypatch, platform, manager):
    stand_in = tmp_path / manager
    stand_in.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
    stand_in.chmod(0o755)
    for name, value in {
        "HOME": tmp_path,
        "XDG_CONFIG_HOME": "",
        "PATH": tmp_path,
        "HIPPOCAMPUS_TOKEN": "mine",
    }.items():
        monkeypatch.setenv(name, str(value))
    service = autostart.service(platform, "127.0.0.1:9000", Path("/my 100% data"))

    assert service.install() == []

    written = service.path.read_bytes()
    if platform == "darwin":
        assert plistlib.loads(written)["EnvironmentVariables"]["HIPPOCAMPUS_DATA"] == "/my 100% data"
    else:
        assert b'Environment="HIPPOCAMPUS_DATA=/my 100%% data"' in written
    assert (service.path.is_relative_to(tmp_path), b"HIPPOCAMPUS_TOKEN" in written) == (True, False)
    service.remove()
    assert not service.path.exists()
    assert len((tmp_path / "calls").read_text().splitlines()) >= 3
