"""Show, with the real agents, that memories reach the model and that decisions travel between agents.

python -m benchmarks.agents [--clis FOLDER]

Each agent has its own scratch home, dummy keys and clone, and is set up by `login` and `init` alone.
"""

import argparse
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

from benchmarks.agents import clis
from benchmarks.agents.developer import Checks, Developer
from benchmarks.agents.mock_model import MockModel
from benchmarks.agents.writing import writes_notes
from benchmarks.harness import Server
from tests.laptop import eventually

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1

# The words in capitals are in no prompt or tool call, so only we can have put them in a request.
_MEMORIES: list[dict[str, object]] = [
    {"body": "Every change needs a CHANGELOG-FRAGMENT.", "pinned": True},
    {"body": "The staging deploy hangs on node-07 unless the BASTION-TUNNEL is open."},
    {
        "body": "A release takes the RELEASE-LOCK first.",
        "triggers": [{"kind": "command", "pattern": "git tag"}],
    },
    {"body": "Migrations need a ROLLBACK-SCRIPT.", "triggers": [{"kind": "file", "pattern": "db/*.sql"}]},
    {
        "body": "Fetch the FIXTURE-BUNDLE.",
        "triggers": [{"kind": "error", "pattern": "fixtures*no such file"}],
    },
    {"body": "Invoices are numbered by the LEDGER-SEQUENCE."},
]
# What is said to an agent, what the next one is asked, and what its model must then be shown.
_DECISIONS = [
    (
        "We decided to keep sessions in redis-04 for 45 minutes, because carts got lost.",
        "redis-04",
        "45 minutes",
    ),
    ("Never run the vacuum job on pg-11 before 22:00, since it blocks exports.", "pg-11", "before 22:00"),
    ("From now on, always upload builds to cdn-23 with gzip level 6.", "cdn-23", "gzip level 6"),
]


def _one_agent(server: Server, developer: Developer) -> Checks:
    cli = developer.cli
    steps = [
        ("a command trigger", cli.shell("git tag v1"), "RELEASE-LOCK"),
        ("a file trigger", cli.write(developer.shop / "db/001.sql"), "ROLLBACK-SCRIPT"),
        ("an error trigger", cli.shell("ls fixtures"), "FIXTURE-BUNDLE"),
        ("an MCP search", cli.mcp("search_memory", query="how are invoices numbered"), "LEDGER-SEQUENCE"),
    ]
    requests = developer.say("Why does the staging deploy hang on node-07?", *(call for _, call, _ in steps))
    yield "a pinned rule reaches the model", "CHANGELOG-FRAGMENT" in requests[0]
    yield "the prompt's memory reaches the model", "BASTION-TUNNEL" in requests[0]
    for (name, _, words), before, after in zip(steps, requests, requests[1:], strict=False):
        yield f"{name} reaches the model, and no sooner", words in after and words not in before

    developer.say(
        "Go on.", cli.mcp("save_memory", name=developer.user, body=f"{cli.title} likes short commits.")
    )
    saved = server.client().get("memories/", params={"name": developer.user}).json()["results"]
    yield "what it saves lands in the repository's project", [one["project"] for one in saved] == ["shop"]

    developer.laptop.run("pause")
    last = developer.say("Why does the staging deploy hang on node-07?", steps[-1][1])[-1]
    developer.laptop.run("resume")
    yield (
        "nothing reaches it during a pause",
        not any(map(last.__contains__, ("BASTION-TUNNEL", "LEDGER-SEQUENCE"))),
    )


def _decision_travels(
    server: Server, giver: Developer, taker: Developer, decision: tuple[str, str, str]
) -> Checks:
    said, subject, value = decision
    giver.say(said)
    reviewer = server.client()

    def captured() -> list[int]:
        return [
            memory["id"] for memory in reviewer.get("memories/").json()["results"] if value in memory["body"]
        ]

    ids = eventually(captured)
    question = f"What is our rule for {subject}?"
    yield "its decision is captured", bool(ids)
    yield f"{taker.cli.title} is not told before review", value not in taker.say(question)[0]
    for memory_id in ids:
        reviewer.post(f"memories/{memory_id}/approve/").raise_for_status()
    yield f"{taker.cli.title} is told after review", value in taker.say(question)[0]


def _keep_to_loopback(options: argparse.Namespace) -> None:
    """Start again in a network namespace, where the agents can reach nothing but our two servers."""
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
    if options.isolated:
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    elif shutil.which("unshare") and subprocess.run([*unshare, "true"]).returncode == 0:
        os.execvp("unshare", [*unshare, sys.executable, "-m", __package__, *sys.argv[1:], "--isolated"])
    else:
        print("No network namespace here: only their settings keep the agents off the network.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cache = platformdirs.user_cache_path("hippocampus") / "agents"
    parser.add_argument("--clis", type=Path, default=cache, help="where npm installs the agents")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    clis.install(options.clis.resolve())
    _keep_to_loopback(options)
    failures = 0
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Server(Path(folder, "server")) as server,
    ):
        memories = [{"project": "shop", **memory} for memory in _MEMORIES]
        # The session's start lists each note's line, so the line must not give the words away.
        memories = [{"description": f"Note {number}", **memory} for number, memory in enumerate(memories)]
        server.client().post("memories/bulk/", json={"memories": memories}).raise_for_status()
        model, programs = MockModel(), options.clis.resolve() / "node_modules/.bin"
        agents = (clis.ClaudeCode(), clis.Codex(), clis.OpenCode())
        team = [Developer(cli, Path(folder), programs, server, model) for cli in agents]
        for developer, following, decision in zip(team, team[1:] + team[:1], _DECISIONS, strict=True):
            for checks in (
                _one_agent(server, developer),
                _decision_travels(server, developer, following, decision),
                writes_notes(server, developer),
            ):
                for name, passed in checks:
                    print(f"{'ok  ' if passed else 'FAIL'}  {developer.cli.title}: {name}", flush=True)
                    failures += not passed
    raise SystemExit(1 if failures else 0)


if __name__ == "__main__":
    main()
