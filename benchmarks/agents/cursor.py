"""Cursor's own program, `@cursor/sdk`, with our hooks and MCP entry, against a stand-in for Cursor's service.

The SDK loads the settings that `init` wrote, runs the tools and the hooks, and writes the transcript.
"""

import json
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.agents.cursor_backend import Backend, Run
from benchmarks.agents.developer import Checks
from benchmarks.harness import Server
from tests.laptop import Laptop, eventually

# It needs a newer Node than the other agents, so it has a folder of its own.
_PACKAGES = {"@cursor/sdk": "1.5.3", "node": "22.23.3"}
_QUESTION = "Why does the staging deploy hang on node-07?"
_TURNS = (
    "From now on, always pack releases with zstd-19 at level 12, because the mirror is slow.",
    "Never restart the mailer on smtp-31 before 09:30, since the digest is still going out.",
)


def install(clis: Path) -> None:
    if not all((clis / "cursor/node_modules" / name).is_dir() for name in _PACKAGES):
        wanted = [f"{name}@{version}" for name, version in _PACKAGES.items()]
        subprocess.run(["npm", "install", "--prefix", str(clis / "cursor"), *wanted], check=True)


class _Developer:
    def __init__(self, server: Server, folder: Path, clis: Path) -> None:
        self.laptop, self._backend, self._sdk = Laptop(folder / "cursor"), Backend(), clis / "cursor"
        self.shop = self.laptop.repository("clone-of-cursor")
        self.hooks = self.laptop.write(".cursor/hooks.json", "")
        self.run("login", server.url, "--token", server.token("cursor"))
        self.run("init")
        self.run("config", "capture", "off")

    def run(self, *command: str) -> None:
        self.laptop.run(*command, cwd=self.shop).check_returncode()

    def chat(self, *scripts: Callable[[Run], Any], between: Callable[[], object] = lambda: None) -> list[Any]:
        """A new chat with a turn for each script, and what each script returned."""
        self._backend.scripts, results = list(scripts), []
        with subprocess.Popen(
            [self._sdk / "node_modules/.bin/node", Path(__file__).with_name("cursor_chat.mjs"), self._sdk],
            cwd=self.shop,
            env=self.laptop.env | {"CURSOR_BACKEND_URL": self._backend.url, "NODE_NO_WARNINGS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            text=True,
        ) as program:
            for _ in scripts:
                if results:
                    between()
                print("Go on.", file=program.stdin, flush=True)
                results.append(self._backend.results.get(timeout=300))
        for result in results:
            if isinstance(result, Exception):
                raise result
        return results

    def turn(self, **steps: Callable[[Run], str]) -> dict[str, str]:
        return self.chat(lambda run: {name: step(run) for name, step in steps.items()})[0]

    def change_hooks(self, change: Callable[[dict[str, Any]], dict[str, Any]]) -> str:
        """Returns the file as it was."""
        before = self.hooks.read_text()
        self.hooks.write_text(json.dumps({"version": 1, "hooks": change(json.loads(before)["hooks"])}))
        return before


def checks(server: Server, folder: Path, clis: Path) -> Checks:
    """The server has the memories of `benchmarks.agents`."""
    developer = _Developer(server, folder, clis)
    yield from _delivery(server, developer)
    yield from _matchers(developer)
    yield from _control(developer)
    yield from _released_entries(developer)
    yield from _capture(server, developer)
    yield from _dead_token(developer)


def _delivery(server: Server, developer: _Developer) -> Checks:
    got = developer.turn(
        start=Run.context,
        prompt=lambda run: run.submit(_QUESTION),
        command=lambda run: run.shell("git tag v1"),
        edit=lambda run: run.write(str(developer.shop / "db/001.sql")),
        error=lambda run: run.shell("ls fixtures"),
        search=lambda run: run.mcp("search_memory", query="how are invoices numbered"),
        save=lambda run: run.mcp("save_memory", name="cursor", body="Cursor likes short commits."),
        subagent=lambda run: run.start_subagent(_QUESTION),
        compaction=Run.compact,
        afterwards=lambda run: run.shell("true"),
    )
    yield "a pinned rule reaches the model", "CHANGELOG-FRAGMENT" in got["start"]
    yield "the prompt's memory reaches the model", "BASTION-TUNNEL" in got["prompt"]
    for step, words in (("command", "RELEASE-LOCK"), ("edit", "ROLLBACK-SCRIPT")):
        yield f"the {step}'s trigger comes before the action", words in got[step].partition("preToolUse")[2]
    yield "an error trigger reaches the model", "FIXTURE-BUNDLE" in got["error"]
    yield "an MCP search reaches the model", "LEDGER-SEQUENCE" in got["search"]
    saved = server.client().get("memories/", params={"name": "cursor"}).json()["results"]
    yield "what it saves lands in the repository's project", [one["project"] for one in saved] == ["shop"]
    given = [words in got["subagent"] for words in ("CHANGELOG-FRAGMENT", "BASTION-TUNNEL")]
    yield "a subagent gets the pinned rule and its task's memory, as its parent did", all(given)
    yield "the briefing comes again after compaction", "CHANGELOG-FRAGMENT" in got["afterwards"]
    got = developer.turn(error=lambda run: run.shell("ls fixtures", streamed=False))
    yield "a failure that comes as `postToolUse` is a failure too", "FIXTURE-BUNDLE" in got["error"]


def _matchers(developer: _Developer) -> Checks:
    log = developer.laptop.write("started", "")
    command = f"cat >> {shlex.quote(str(log))}"
    before = developer.change_hooks(
        lambda hooks: {event: [entry | {"command": command}] for event, [entry] in hooks.items()}
    )
    developer.turn(read=lambda run: run.read(str(log)), shell=lambda run: run.shell("true"))
    developer.hooks.write_text(before)
    yield (
        "a command starts the hook, and a read does not",
        [f'"tool_name":"{tool}"' in log.read_text() for tool in ("Shell", "Read")] == [True, False],
    )


def _control(developer: _Developer) -> Checks:
    developer.run("config", "hold", "on")
    tag = developer.shop / ".git/refs/tags/v2"
    [tries] = developer.chat(lambda run: [(run.shell("git tag v2"), tag.exists()) for _ in range(2)])
    developer.run("config", "hold", "off")
    yield "`hold` refuses the first try with the note", "RELEASE-LOCK" in tries[0][0] and not tries[0][1]
    yield "`hold` lets the second try run", tries[1][1]

    developer.run("pause")
    got = developer.turn(
        start=Run.context,
        prompt=lambda run: run.submit(_QUESTION),
        search=lambda run: run.mcp("search_memory", query="how are invoices numbered"),
    )
    developer.run("resume")
    given = [words in str(got) for words in ("CHANGELOG-FRAGMENT", "BASTION-TUNNEL", "LEDGER-SEQUENCE")]
    yield "nothing reaches it during a pause", not any(given) and "is paused" in got["search"]


def _released_entries(developer: _Developer) -> Checks:
    events = (
        "sessionStart",
        "beforeSubmitPrompt",
        "postToolUse",
        "postToolUseFailure",
        "preCompact",
        "sessionEnd",
    )
    current = developer.change_hooks(lambda hooks: dict.fromkeys(events, hooks["sessionStart"]))
    got = developer.turn(command=lambda run: run.shell("git tag v3"))
    yield "with the entries of 1.0, a trigger still comes", "RELEASE-LOCK" in got["command"]
    developer.run("init")
    upgraded = json.loads(developer.hooks.read_text())
    yield "`init` brings those entries up to date", upgraded == json.loads(current)


def _capture(server: Server, developer: _Developer) -> Checks:
    def captured() -> list[int]:
        bodies = [memory["body"] for memory in server.client().get("memories/").json()["results"]]
        return [sum(words in body for body in bodies) for words in ("zstd-19", "smtp-31")]

    def turn(*said: str) -> Callable[[Run], None]:
        return lambda run: run.record(*(text for prompt in said for text in (prompt, "Understood.")))

    def wait_for_capture() -> None:
        after_one.extend(eventually(lambda: any(captured()) and captured(), seconds=90) or [])

    # The editor sends no `sessionEnd` while the chat stays open.
    before = developer.change_hooks(lambda hooks: {**hooks, "sessionEnd": []})
    developer.run("config", "capture", "on")
    developer.run("config", "capture_after", "0")
    after_one: list[int] = []
    developer.chat(turn(_TURNS[0]), turn(*_TURNS), between=wait_for_capture)
    yield "a chat is captured at `stop`, with no transcript at its start", after_one == [1, 0]
    yield (
        "the rewritten transcript's next turn is captured",
        bool(eventually(lambda: captured() == [1, 1], seconds=90)),
    )
    developer.hooks.write_text(before)

    calls = developer.laptop.write("calls", "")
    model = f"open({str(calls)!r}, 'a').write('call\\n'); print('{{\"notes\": []}}')"
    developer.run("config", "llm", f"command:{shlex.join([sys.executable, '-c', model])}")
    developer.run("config", "capture_after", "1")
    long_turns = [f"{text} Tell me what that means for the build. " * 3 for text in _TURNS]
    developer.chat(turn(*long_turns[:1]), turn(*long_turns))
    is_early = bool(calls.read_text())
    eventually(calls.read_text, seconds=120)
    time.sleep(5)
    yield (
        "two turns cost one model call, once the chat is quiet",
        not is_early and calls.read_text() == "call\n",
    )
    developer.run("config", "capture", "off")


def _dead_token(developer: _Developer) -> Checks:
    settings = developer.laptop.home / ".hippocampus/config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"token": "revoked"}))
    yield (
        "a dead token is reported",
        "refused this machine's token" in developer.turn(start=Run.context)["start"],
    )
