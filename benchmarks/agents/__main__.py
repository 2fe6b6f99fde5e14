"""Show, with the real agents, that memories reach the model and that decisions travel between agents.

python -m benchmarks.agents [--only AGENT] [--clis FOLDER]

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

from benchmarks.agents import clis, cursor, delivery, setting_up
from benchmarks.agents.developer import Checks, Developer
from benchmarks.agents.mock_model import MockModel
from benchmarks.agents.writing import writes_notes
from benchmarks.harness import Server

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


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


def _checks(
    server: Server, developer: Developer, following: Developer, decision: tuple[str, str, str]
) -> Checks:
    yield from setting_up.doctor_is_content(developer)
    yield from delivery.is_told(server, developer)
    yield from delivery.is_held(developer)
    yield from delivery.subagent_is_told(developer)
    yield from delivery.decision_travels(server, developer, following, decision)
    yield from writes_notes(server, developer)
    yield from setting_up.earlier_session_is_found(server, developer)


def _report(title: str, checks: Checks) -> list[bool]:
    outcomes = []
    for name, passed in checks:
        print(f"{'ok  ' if passed else 'FAIL'}  {title}: {name}", flush=True)
        outcomes.append(passed)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cache = platformdirs.user_cache_path("hippocampus") / "agents"
    parser.add_argument("--clis", type=Path, default=cache, help="where npm installs the agents")
    every = [*clis.ALL, "cursor"]
    parser.add_argument("--only", action="append", choices=every, help="run this agent; may be repeated")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    wanted = list(dict.fromkeys(options.only or every))
    clis.install(options.clis.resolve())
    if "cursor" in wanted:
        cursor.install(options.clis.resolve())
    _keep_to_loopback(options)
    outcomes = []
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Server(Path(folder, "server")) as server,
    ):
        delivery.store_memories(server)
        model, programs = MockModel(), options.clis.resolve() / "node_modules/.bin"
        names = [name for name in wanted if name in clis.ALL]
        team = [Developer(name, clis.ALL[name], Path(folder), programs, server, model) for name in names]
        # The last hands its decision to the first. One that runs alone hands it to a teammate with the same agent.
        takers = [*team[1:], *team[:1]]
        if len(team) == 1:
            takers = [Developer("teammate", team[0].cli, Path(folder), programs, server, model)]
        for developer, following, decision in zip(team, takers, delivery.DECISIONS, strict=False):
            outcomes += _report(developer.cli.title, _checks(server, developer, following, decision))
        if "cursor" in wanted:
            outcomes += _report("Cursor", cursor.checks(server, Path(folder), options.clis.resolve()))
    print(f"{sum(outcomes)} of {len(outcomes)} checks passed.")
    raise SystemExit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
