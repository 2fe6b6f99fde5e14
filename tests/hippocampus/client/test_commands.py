"""`login`, `remember`, `recall`, `supersede`, `doctor` and what `init` sends, against the real server."""

import json
import re
import sys

import pytest
from django.db import OperationalError

from hippocampus.client import spool
from hippocampus.client.config import Config
from memories import embedding, heartbeat
from memories.models import Memory

pytestmark = pytest.mark.usefixtures("logged_in")


def test_login_saves_a_private_file_and_renews_the_agents_entries(
    laptop, shop, live_server, teammate, command
):
    (laptop.home / ".cursor").mkdir()
    vs_code = laptop.home / ".vscode-server/data/User"
    (vs_code / "globalStorage/github.copilot-chat").mkdir(parents=True)
    command("init", "--no-learn", cwd=shop)

    output = command("login", f"{live_server.url}/", "--token", "-", given=f"{teammate.api.secret}\r\n")

    assert "as teammate" in output
    assert teammate.api.secret not in output
    assert (laptop.home / ".hippocampus/config.json").stat().st_mode & 0o777 == 0o600
    for file in (laptop.home / ".cursor/mcp.json", vs_code / "mcp.json"):
        assert teammate.api.secret in file.read_text()


def test_a_failed_login_says_why_and_keeps_the_old_one(live_server, writer, command):
    assert "refused the token" in command("login", live_server.url, "--token", "wrong", exit_code=1)
    assert "not an http or https address" in command("login", "ftp://x", "--token", "t", exit_code=1)
    assert Config.load().token == writer.api.secret


def test_remember_stores_every_flag_and_its_triggers_work_at_once(laptop, shop, command):
    laptop.write("shop/deploy.sh", "#!/bin/sh\nopen_vpn\n")
    flags = (
        "--name",
        "vpn",
        "--tag",
        "ops",
        "--private",
        "--cite",
        "deploy.sh:2",
        "--on-command",
        "make deploy",
    )

    output = command("remember", "Deploys need the VPN.", *flags, cwd=shop)

    memory = Memory.objects.get()
    assert f"shop/vpn (id {memory.pk})" in output
    assert (memory.tags, memory.private, memory.citations[0]["text"]) == (["ops"], True, "open_vpn")
    call = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}
    assert "Deploys need the VPN." in laptop.context("PreToolUse", shop, **call)


def test_remember_masks_reads_standard_input_and_adds_nothing_twice(command):
    text = "Café reports read postgres://app:hunter2@db/x\r\n"

    assert "Masked before sending" in command(
        "remember", "-", "--project", "ops", given=text.encode("utf-16")
    )
    assert "Already remembered" in command("remember", text, "--project", "ops")
    assert Memory.objects.get().body == "Café reports read postgres://app:[REDACTED]@db/x"
    assert "nothing to remember" in command("remember", " ", exit_code=2)


def test_what_is_remembered_while_the_server_is_away_arrives_later_once(laptop, shop, command, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("api.v1.memories.actions.create_memory", _disk_full)
        assert "Not saved yet" in command("remember", "Deploys need the VPN.", cwd=shop)

    command("daily")
    command("daily")

    assert (Memory.objects.count(), spool.waiting()) == (1, [])


def _disk_full(*arguments, **options):
    raise OperationalError("database or disk is full")


def test_recall_shows_a_note_or_explains_its_silence(shop, reviewer, command):
    memory = reviewer.save("The staging deploy hangs on node-07 unless the \x1b[2Jtunnel is open.")

    found = command("recall", "staging deploy hangs on node-07", "--why", cwd=shop)

    assert "tunnel is open" in found
    assert "\x1b" not in found
    assert re.search(r"terms: .*node-07", found)
    assert (
        json.loads(command("recall", "deploy", "hangs", "node-07", "--json"))["results"][0]["id"] == memory.pk
    )
    assert command("recall", "what's the weather", "--why").startswith("No memory fits.\n")
    assert "node-07" in command("recall", "--search", "staging")


def test_supersede_replaces_by_name_and_keeps_the_triggers(shop, writer, reviewer, command):
    own = writer.save("CI uses PostgreSQL 14.", name="ci", triggers=[{"kind": "file", "pattern": "ci.yml"}])
    shared = reviewer.save("Tokens last 60 min.", name="tokens", project="auth")

    assert "is superseded" in command("supersede", "ci", "CI uses PostgreSQL 16.", cwd=shop)
    assert "once a reviewer agrees" in command("supersede", "auth/tokens", "Tokens last 15 min.")
    assert "no memory named 'c'" in command("supersede", "c", "--by", shared.pk, exit_code=1)

    own.refresh_from_db()
    assert (own.superseded_by.body, own.superseded_by.triggers) == ("CI uses PostgreSQL 16.", own.triggers)


def test_a_reviewer_never_supersedes_someone_elses_proposal_by_its_name(
    laptop, shop, live_server, writer, reviewer, command
):
    proposal = writer.save("CI uses PostgreSQL 15.", name="ci")
    shared = reviewer.save("CI uses PostgreSQL 14.", name="ci")
    laptop.connect(live_server.url, reviewer.api.secret)

    command("supersede", "ci", "CI uses PostgreSQL 16.", cwd=shop)

    assert [Memory.objects.get(pk=memory.pk).status for memory in (proposal, shared)] == [
        "active",
        "superseded",
    ]


def test_init_offers_local_notes_and_learns_from_git(laptop, shop, command):
    laptop.write(
        f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(shop))}/memory/vpn.md", "Deploys need the VPN."
    )
    laptop.write("shop/cart.py", "total = 0\n")
    laptop.git(shop, "add", ".")
    reason = "The total was rounded per item because floats were summed, so invoices were off by a cent."
    laptop.git(shop, "commit", "-m", "Fix rounding of cart totals", "-m", reason)

    assert "--import-notes" in command("init", cwd=shop)
    assert ["off by a cent" in memory.body for memory in Memory.objects.all()] == [True]

    command("init", "--import-notes")
    assert Memory.objects.get(name="vpn").project.name == "shop"
    assert command("init") == "Nothing to change.\n"


def findings(command, exit_code):
    return {
        (one["subject"], one["level"]): one
        for one in json.loads(command("doctor", "--json", exit_code=exit_code))
    }


def test_doctor_runs_the_hooks_and_says_how_to_mend_what_is_broken(laptop, shop, command):
    settings = laptop.write(".claude/settings.json", "{}")
    plugin = laptop.write(".config/opencode/plugins/hippocampus.js", "")
    command("init", "--no-learn", cwd=shop)
    assert "hippocampus serve" in findings(command, 1)["worker", "fail"]["mend"]

    heartbeat.beat()
    healthy = findings(command, 0)
    for subject in (
        "server",
        "token",
        "worker",
        "folder",
        "Claude Code hooks",
        "Claude Code MCP",
        "schedule",
        "spool",
    ):
        assert (subject, "ok") in healthy

    for file in (settings, plugin):
        file.write_text(file.read_text().replace("/hippocampus", "/gone/hippocampus"))
    broken = findings(command, 1)
    assert "hippocampus init" in broken["Claude Code hooks", "fail"]["mend"]
    assert "/gone/" in broken["OpenCode hooks", "fail"]["detail"]


@pytest.mark.parametrize(
    ("embedder", "cause"),
    [("none", "HIPPOCAMPUS_EMBEDDER is `none`"), ("a/model", "onnxruntime is not installed")],
)
def test_doctor_says_why_the_model_is_off(laptop, shop, command, monkeypatch, request, embedder, cause):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setenv("HIPPOCAMPUS_EMBEDDER", embedder)
    request.addfinalizer(embedding.reset)
    embedding.reset()
    embedding.wait_until_ready(10)

    assert cause in findings(command, 1)["model", "warn"]["detail"]


def test_doctor_names_a_refused_token_and_a_missing_login(laptop, live_server, command):
    laptop.connect(live_server.url, "revoked")
    assert "hippocampus login" in findings(command, 1)["token", "fail"]["mend"]

    laptop.connect("", "")
    assert "hippocampus login" in findings(command, 1)["server", "fail"]["mend"]
