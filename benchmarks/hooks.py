"""How long hooks take, start to exit, beside a bare Python start; and the worst that a server can do to one.

python -m benchmarks.hooks [--memories 1000] [--triggers 200] [--runs 60] [--no-model]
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
from memories.limits import BATCH
from tests.laptop import EXECUTABLE, Laptop

_PARTS = ("billing", "search", "checkout", "ledger", "mailer", "gateway", "catalogue", "reports")
_FAULTS = ("times out", "runs out of memory", "drops connections", "fills its disk", "serves stale data")
_FIXES = ("restart the pool", "rotate the logs", "raise the limit", "drain the queue", "clear the cache")
_HOOK = [EXECUTABLE, "hook", "claude-code"]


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


def _tool_call(name: str, **arguments: str) -> dict[str, Any]:
    return {"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": arguments}


def _prompt(text: str) -> dict[str, Any]:
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


def _measure(laptop: Laptop, shop: Path, runs: int, memories: int) -> bool:
    # Name -> the event of each run, whether it must bring a note, and the target in bare starts.
    cases: dict[str, tuple[Callable[[int], dict[str, Any]], bool, float | None]] = {
        "session start": (lambda run: {"hook_event_name": "SessionStart"}, True, None),
        "prompt, with a note": (
            lambda run: _prompt(f"What do I do about node-{run % memories:04}?"),
            True,
            4,
        ),
        "prompt, silent": (lambda run: _prompt(f"Write a limerick about {run + 2} geese in Paris"), False, 4),
        "command, no match": (lambda run: _tool_call("Bash", command="git status && pytest -x"), False, 2.5),
        "edit, no match": (lambda run: _tool_call("Edit", file_path=f"{shop}/src/cart/total.py"), False, 2.5),
        "command, match": (lambda run: _tool_call("Bash", command="make part1"), True, None),
    }
    times: dict[str, list[float]] = {name: [] for name in ("bare Python", *cases)}
    # In turns, so that a busy moment slows each case alike. The first round warms the caches.
    for run in range(runs + 1):
        times["bare Python"].append(_timed(laptop, [sys.executable, "-c", "pass"], {})[0])
        for name, (event, has_note, _) in cases.items():
            milliseconds, output = _timed(
                laptop, _HOOK, {"cwd": str(shop), "session_id": f"s{run}", **event(run)}
            )
            if run and (b"additionalContext" in output, b"systemMessage" in output) != (has_note, False):
                raise SystemExit(f"{name}: unexpected output {output!r}")
            times[name].append(milliseconds)

    bare, reached = statistics.median(times["bare Python"][1:]), True
    print(f"{'':22}{'median ms':>10}{'p95 ms':>8}{'× bare':>8}{'target':>8}")
    for name, measured in times.items():
        median, p95 = statistics.median(measured[1:]), statistics.quantiles(measured[1:], n=20)[-1]
        target = cases[name][2] if name in cases else None
        missed = bool(target and median > target * bare)
        reached &= not missed
        print(f"{name:22}{median:10.1f}{p95:8.1f}{median / bare:8.2f}{target or '':>8}{'  MISSED' * missed}")
    return reached


def _measure_failures(laptop: Laptop, shop: Path) -> bool:
    slowest = 0.0
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        laptop.connect(f"http://127.0.0.1:{port.getsockname()[1]}", "dummy", shop)
        for behaviour in ("refuses", "never answers"):
            events = (
                {"hook_event_name": "SessionStart"},
                _prompt("How do we deploy?"),
                _prompt("word " * 200_000),
            )
            worst = max(_timed(laptop, _HOOK, {"cwd": str(shop), **event})[0] for event in events)
            print(f"The server {behaviour}: {worst:.0f} ms at worst, exit 0 (target: under 2,000 ms)")
            slowest = max(slowest, worst)
            port.listen()
    return slowest < 2_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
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
        laptop.connect(server.url, server.token("writer"), shop)
        print(
            f"{options.memories:,} memories, {options.triggers} triggers, model {server.health()['vectors']}"
        )
        reached = [_measure(laptop, shop, options.runs, options.memories), _measure_failures(laptop, shop)]
    raise SystemExit(0 if all(reached) else 1)


if __name__ == "__main__":
    main()
