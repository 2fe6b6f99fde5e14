"""How long hooks take, start to exit, beside a bare Python start; and the worst that a server can do to one.

python -m benchmarks.hooks [--agent NAME] [--memories 1000] [--triggers 200] [--runs 60] [--no-model]
"""

import argparse
import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import Server
from connectors.agents import AGENTS
from connectors.agents.events import event_class
from memories.limits import BATCH
from tests.laptop import EXECUTABLE, Laptop

_PARTS = ("billing", "search", "checkout", "ledger", "mailer", "gateway", "catalogue", "reports")
_FAULTS = ("times out", "runs out of memory", "drops connections", "fills its disk", "serves stale data")
_FIXES = ("restart the pool", "rotate the logs", "raise the limit", "drain the queue", "clear the cache")
# Name -> the event of each run, whether it must bring a note, and the target in bare starts.
Cases = dict[str, tuple[Callable[[int], dict[str, Any]], bool, float | None]]


def _memory(number: int, triggers: int) -> dict[str, Any]:
    pick = random.Random(number).choice
    body = f"When {pick(_PARTS)} {pick(_FAULTS)} on node-{number:04}, {pick(_FIXES)} and then {pick(_FIXES)}."
    patterns = {
        "file": f"src/part{number}/**/*.py",
        "command": f"make part{number}",
        "error": f"E{number}: * lost",
    }
    kind = list(patterns)[number % 3]
    watched = [{"kind": kind, "pattern": patterns[kind]}] if number < triggers else []
    return {"project": "shop", "name": f"note-{number}", "body": body, "triggers": watched}


def _timed(laptop: Laptop, command: list[str], event: dict[str, Any]) -> tuple[float, bytes]:
    given = json.dumps(event).encode()
    started = time.perf_counter()
    done = subprocess.run(command, env=laptop.env, input=given, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000, done.stdout


def _event(agent: str, name: str, **fields: Any) -> dict[str, Any]:
    own_names = (own for own, ours in event_class(agent).names.items() if ours == name)
    return {"hook_event_name": next(own_names, name), **fields}


def _cases(agent: str, shop: Path, memories: int) -> Cases:
    kind = event_class(agent)
    # The event at which this agent's triggers are matched.
    action = "PreToolUse" if kind.takes_context_before_action else "PostToolUse"

    def prompt(text: str) -> dict[str, Any]:
        return _event(agent, "UserPromptSubmit", prompt=text)

    def command(line: str) -> dict[str, Any]:
        return _event(agent, action, tool_name=kind.shell_tools[0], tool_input={"command": line})

    edit = _event(
        agent, action, tool_name=kind.edit_tools[0], tool_input={"file_path": f"{shop}/src/total.py"}
    )
    cases: Cases = {
        "session start": (lambda run: _event(agent, "SessionStart"), kind.takes_context_at_start, None)
    }
    if not kind.takes_context_at_start:
        cases["prompt, with briefing"] = (lambda run: prompt("Hello"), True, None)
    return cases | {
        "prompt, with a note": (lambda run: prompt(f"What do I do about node-{run % memories:04}?"), True, 4),
        "prompt, silent": (lambda run: prompt(f"Write a limerick about {run + 2} geese in Paris"), False, 4),
        "command, no match": (lambda run: command("git status && pytest -x"), False, 2.5),
        "edit, no match": (lambda run: edit, False, 2.5),
        "command, match": (lambda run: command("make part1"), True, None),
    }


def _measure(agent: str, laptop: Laptop, shop: Path, runs: int, memories: int) -> bool:
    cases = _cases(agent, shop, memories)
    times: dict[str, list[float]] = {name: [] for name in ("bare Python", *cases)}
    # In turns, so that a busy moment slows each case alike. The first round warms the caches.
    for run in range(runs + 1):
        times["bare Python"].append(_timed(laptop, [sys.executable, "-c", "pass"], {})[0])
        for name, (event, has_note, _) in cases.items():
            given = {"cwd": str(shop), "session_id": f"{agent}-{run}", **event(run)}
            milliseconds, output = _timed(laptop, [EXECUTABLE, "hook", agent], given)
            if run and (b'"additional' in output, b"Hippocampus: " in output) != (has_note, False):
                raise SystemExit(f"{agent}, {name}: unexpected output {output!r}")
            times[name].append(milliseconds)

    bare, reached = statistics.median(times["bare Python"][1:]), True
    print(f"\n{agent:22}{'median ms':>10}{'p95 ms':>8}{'× bare':>8}{'target':>8}")
    for name, measured in times.items():
        median, p95 = statistics.median(measured[1:]), statistics.quantiles(measured[1:], n=20)[-1]
        target = cases[name][2] if name in cases else None
        missed = bool(target and median > target * bare)
        reached &= not missed
        print(f"{name:22}{median:10.1f}{p95:8.1f}{median / bare:8.2f}{target or '':>8}{'  MISSED' * missed}")
    return reached


def _measure_failures(agent: str, laptop: Laptop, shop: Path) -> bool:
    events = (
        _event(agent, "SessionStart"),
        _event(agent, "UserPromptSubmit", prompt="How do we deploy?"),
        _event(agent, "UserPromptSubmit", prompt="word " * 200_000),
        _event(agent, "SubagentStart", agent_id="child", subagent_id="child"),
    )
    slowest, hook = 0.0, [EXECUTABLE, "hook", agent]
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        laptop.connect(f"http://127.0.0.1:{port.getsockname()[1]}", "dummy", shop)
        for behaviour in ("refuses", "never answers"):
            worst = max(_timed(laptop, hook, {"cwd": str(shop), **event})[0] for event in events)
            print(f"The server {behaviour}: {worst:.0f} ms at worst, exit 0 (target: under 2,000 ms)")
            slowest = max(slowest, worst)
            port.listen()
    return slowest < 2_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", action="append", choices=AGENTS, help="only this one; may be repeated")
    parser.add_argument("--memories", type=int, default=1_000)
    parser.add_argument("--triggers", type=int, default=200)
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--no-model", action="store_true")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "server"), embedder="none" if options.no_model else None) as server,
    ):
        memories = [_memory(number, options.triggers) for number in range(options.memories)]
        for start in range(0, len(memories), BATCH):
            server.client().post(
                "memories/bulk/", json={"memories": memories[start : start + BATCH]}
            ).raise_for_status()
        if not options.no_model:
            server.wait_for_vectors()
        laptop = Laptop(folder)
        shop = laptop.repository()
        token, reached = server.token("writer"), True
        print(
            f"{options.memories:,} memories, {options.triggers} triggers, model {server.health()['vectors']}"
        )
        for agent in options.agent or AGENTS:
            laptop.connect(server.url, token, shop)
            reached &= _measure(agent, laptop, shop, options.runs, options.memories)
            reached &= _measure_failures(agent, laptop, shop)
    raise SystemExit(0 if reached else 1)


if __name__ == "__main__":
    main()
