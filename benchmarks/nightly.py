"""How long `hippocampus nightly` takes as the store grows, its memory, and what it does to a writer.

python -m benchmarks.nightly [--sizes 3000,10000,30000] [--model]

Each size gets a first run with nothing examined yet, as after an upgrade of the rules, and then an
ordinary one. Of the generated notes, 3% are pending, 1% copies and 5% episodes, and 1% are due for a check.
"""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil

from benchmarks.harness import Server
from benchmarks.retrieval import filler, sets
from memories.limits import BATCH


def _notes(size: int) -> list[sets.Row]:
    notes = []
    for number, note in enumerate(filler.notes(0, size, sections=3)):
        notes.append(
            {"project": note["project"], "name": note["name"], "body": note["body"], "modified": note["date"]}
        )
        turn = number // 20 % 100
        if turn < 3:
            notes[-1] |= {"status": "pending", "body": f"We need to rotate the key of supplier {number}."}
        elif turn == 3:
            notes[-1] |= {"body": f"Rotated the key of supplier {number - 20}.", "modified": "2026-12-30"}
        elif turn == 5:
            notes[-1]["body"] = notes[-21]["body"]
        elif turn == 6:
            notes[-1]["recheck_on"] = "2026-01-01"
        elif turn >= 95:
            notes[-1]["layer"] = "episodic"
    return notes


def _write_until(server: Server, stop: threading.Event, waits: list[float]) -> None:
    client = server.client()
    while not stop.wait(0.1):
        started = time.perf_counter()
        body = f"A note written at {time.time_ns()} while upkeep ran."
        client.post("memories/", json={"project": "meanwhile", "body": body}).raise_for_status()
        waits.append(time.perf_counter() - started)


def _night(server: Server) -> list[str]:
    stop, waits = threading.Event(), []
    writer = threading.Thread(target=_write_until, args=(server, stop, waits))
    writer.start()
    started, most, cpu = time.perf_counter(), 0.0, 0.0
    env = server.env | {"HIPPOCAMPUS_UPKEEP_OFF": ""}
    with subprocess.Popen(
        [server.executable, "nightly"], env=env, stdout=subprocess.PIPE, text=True
    ) as night:
        process = psutil.Process(night.pid)
        while night.poll() is None:
            with suppress(psutil.Error):
                most = max(most, server.pss_megabytes() + process.memory_full_info().pss / 1e6)
                cpu = sum(process.cpu_times()[:2])
            time.sleep(0.3)
        seconds, said = time.perf_counter() - started, night.communicate()[0]
    is_writing = writer.is_alive()
    stop.set()
    writer.join()
    if night.returncode or not is_writing:
        raise click.ClickException("The run or a write failed.")
    waits.sort()
    writes = f"{waits[len(waits) // 2] * 1000:.0f} / {waits[-1] * 1000:.0f}"
    return [f"{seconds:.0f}", f"{cpu:.0f}", f"{most:.0f}", writes, said.splitlines()[0]]


@click.command(help=__doc__)
@click.option("--sizes", default="3000,10000,30000")
@click.option(
    "--model", is_flag=True, help="Run the server with its model, whose vectors the run does not wait for."
)
def main(sizes: str, model: bool) -> None:
    sets.print_header(
        "Memories",
        "Run",
        "Seconds",
        "CPU seconds",
        "MB (PSS), with the server",
        "Write, median / worst ms",
        "Report",
    )
    embedder = os.environ.get("HIPPOCAMPUS_EMBEDDER") if model else "none"
    for size in map(int, sizes.split(",")):
        with (
            tempfile.TemporaryDirectory() as folder,
            Server(Path(folder), embedder=embedder, HIPPOCAMPUS_UPKEEP_OFF="conflicts") as server,
        ):
            notes, client = _notes(size), server.client()
            for start in range(0, size, BATCH):
                client.post(
                    "memories/bulk/", json={"memories": notes[start : start + BATCH]}
                ).raise_for_status()
            for run in ("first", "next"):
                sets.print_row(f"{size:,}", run, *_night(server))


if __name__ == "__main__":
    main()
