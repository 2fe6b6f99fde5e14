"""Whatever the input and whatever the server does, the agent goes on. `laptop.hook` checks the exit code."""

import json
import socket
import ssl
import subprocess
import sys
import threading
import time

import pytest

from hippocampus.client.hooks.events import MAX_CONTEXT_BYTES
from tests.laptop import EXECUTABLE


@pytest.fixture(autouse=True)
def connected(laptop, shop, scripted):
    laptop.connect(scripted.url, "dummy", shop)


def drip(output):
    output.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        output.write(b" ")
        time.sleep(0.1)


@pytest.mark.parametrize(
    "answer",
    [
        500,
        b"",
        b"\x00\xff nonsense",
        b"HTTP/1.1 200 OK\r\n\r\n<html>Sign in to the Wi-Fi</html>",
        b"HTTP/1.1 200 OK\r\n\r\n[1]",
        b"HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\n\r\n",
        {"context": ["not", "text"], "triggers": [7]},
        drip,
        lambda output: threading.Event().wait(600),
    ],
)
def test_a_misbehaving_server_injects_nothing_and_stops_nothing(laptop, shop, scripted, answer):
    scripted.answer = answer

    assert laptop.context("SessionStart", shop) == ""
    assert len(scripted.received) == 1


def test_a_server_that_is_away_warns_once(laptop, shop):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        laptop.connect(f"http://127.0.0.1:{closed.getsockname()[1]}", "dummy", shop)

        first, second = (laptop.hook("UserPromptSubmit", shop, prompt="How do we deploy?") for _ in range(2))

    assert "hippocampus doctor" in first["systemMessage"]
    assert second == {}


def test_a_refused_token_and_a_missing_login_are_named(laptop, shop, scripted):
    scripted.answer = 401
    assert "refused this machine's token" in laptop.hook("SessionStart", shop)["systemMessage"]

    (laptop.home / ".hippocampus/state/warned/login").unlink()
    laptop.connect("", "", shop)
    assert "not logged in" in laptop.hook("SessionStart", shop)["systemMessage"]


@pytest.mark.parametrize(
    "given", ["", "not json", "[]", "[" * 100_000, '{"hook_event_name": 3, "cwd": {}}'], ids=len
)
def test_bad_input_is_ignored(laptop, given):
    done = laptop.run("hook", "codex", given=given)

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_home_that_cannot_be_written_to_still_gets_its_notes(laptop, shop):
    laptop.write(".hippocampus/state", "a file where the folder should be")

    assert "A note" in laptop.context("SessionStart", shop)
    assert "A note" in laptop.context("UserPromptSubmit", shop, prompt="How do we deploy?")


@pytest.mark.parametrize("content", ['{"url": ', "[]", '{"remotes": [1]}'])
def test_damaged_settings_are_named_and_never_overwritten(laptop, shop, command, content):
    settings = laptop.write(".hippocampus/config.json", content)

    assert "config.json cannot be read" in laptop.hook("SessionStart", shop)["systemMessage"]
    assert "config.json cannot be read" in command("pause", exit_code=1)
    assert settings.read_text() == content


def test_an_unknown_agent_gets_the_usage_and_does_not_block(laptop):
    done = laptop.run("hook", "--wrong")

    assert (done.returncode, done.stdout) == (0, "")
    assert "claude-code" in done.stderr


def test_an_input_that_never_closes_does_not_hold_the_agent(laptop):
    with subprocess.Popen([EXECUTABLE, "hook", "codex"], env=laptop.env, stdin=subprocess.PIPE) as hook:
        assert hook.wait(timeout=60) == 0


def test_a_chunked_answer_is_read(laptop, shop, scripted):
    scripted.answer = (
        b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nb\r\n{"context":\r\n5\r\n"hi"}\r\n0\r\n\r\n'
    )

    assert laptop.context("SessionStart", shop) == "hi"


def test_https_is_used_only_with_a_trusted_certificate(laptop, shop, scripted, tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost"
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    scripted.get_request = lambda: (tls.wrap_socket(scripted.socket.accept()[0], server_side=True), ("", 0))
    laptop.connect(f"https://localhost:{scripted.server_port}", "dummy", shop)

    assert "CERTIFICATE_VERIFY_FAILED" in laptop.hook("SessionStart", shop)["systemMessage"]
    assert "A note" in laptop.context("SessionStart", shop, env={"SSL_CERT_FILE": str(tmp_path / "cert")})


def test_a_proxy_is_used_for_a_server_that_is_not_local(laptop, shop, scripted):
    laptop.connect("http://memory.invalid", "dummy", shop)

    assert "A note" in laptop.context("SessionStart", shop, env={"http_proxy": scripted.url})
    assert scripted.received[0][0] == "http://memory.invalid/api/v1/machines/session/"


def test_a_long_block_is_cut_to_what_agents_show_and_keeps_its_closing_tag(laptop, shop, scripted):
    scripted.answer = {"context": "<notes>\n" + "記憶" * 5_000 + "\n</notes>"}

    context = laptop.context("SessionStart", shop)

    assert len(context.encode()) <= MAX_CONTEXT_BYTES
    assert context.endswith(("憶…\n</notes>", "記…\n</notes>"))


def test_secrets_in_a_prompt_are_masked_before_they_leave(laptop, shop, scripted):
    laptop.hook("UserPromptSubmit", shop, prompt="Why does postgres://app:hunter2@db/x time out?")

    assert scripted.sent_to("recall/")[0]["prompt"] == "Why does postgres://app:[REDACTED]@db/x time out?"


def test_our_own_background_work_and_the_stop_event_start_nothing(laptop, shop, scripted):
    assert laptop.hook("SessionStart", shop, env={"HIPPOCAMPUS_NESTED": "1"}) == {}
    assert laptop.hook("Stop", shop, stop_hook_active=True) == {}
    assert scripted.received == []


def test_a_tool_call_imports_only_the_light_parts_of_the_standard_library(laptop, shop):
    laptop.hook("SessionStart", shop)
    event = {
        "hook_event_name": "PreToolUse",
        "cwd": str(shop),
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    }

    def imports(*arguments):
        command = [sys.executable, "-X", "importtime", *arguments]
        done = subprocess.run(
            command, env=laptop.env, input=json.dumps(event), capture_output=True, text=True
        )
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    modules = imports(EXECUTABLE, "hook", "claude-code") - imports("-c", "pass")
    added = {module.partition(".")[0] for module in modules}

    assert added - sys.stdlib_module_names == {"connectors", "hippocampus", "memories"}
    assert not added & {"json", "pathlib", "socket", "subprocess", "typing"}
    own = {
        "connectors.agents.events",
        "connectors.agents.claude_code",
        "connectors.agents.claude_code.events",
    }
    assert {module for module in modules if module.startswith("connectors.agents.")} == own
