"""Kills the server in mid-write, fills its disk and kills its worker, then checks that nothing acknowledged is lost."""

import itertools
import random
import shutil
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click
import httpx
import psutil

from benchmarks.harness import Server, wait_for
from benchmarks.importing import zipped_notes
from memories import frontmatter

_WRITERS = 4
_ROOM_BYTES = 300_000


class Writers:
    """Agents that create memories and rename them, and remember what the server acknowledged."""

    def __init__(self, server: Server) -> None:
        self._server, self._numbers = server, itertools.count()
        # A memory's id -> its word that nothing else holds, and its last acknowledged version.
        self.acknowledged: dict[int, tuple[str, int]] = {}
        self.refusals: Counter[int] = Counter()

    def _write(self, client: httpx.Client) -> None:
        number = next(self._numbers)
        word = f"marker{number}x"
        reply = client.post(
            "memories/", json={"project": "crash", "name": f"note-{number}", "body": f"Host {word}."}
        )
        if reply.is_success and number % 2:
            self.acknowledged[reply.json()["id"]] = (word, 1)
            change = {"name": f"renamed-{number}", "body": f"Host {word} has moved."}
            reply = client.patch(f"memories/{reply.json()['id']}/", json=change)
        if reply.is_success:
            self.acknowledged[reply.json()["id"]] = (word, reply.json()["version"])
        else:
            self.refusals[reply.status_code] += 1

    @contextmanager
    def writing(self) -> Iterator[None]:
        stop = threading.Event()

        def work() -> None:
            with self._server.client() as client, suppress(httpx.TransportError):
                while not stop.is_set():
                    self._write(client)

        before = len(self.acknowledged) + self.refusals.total()
        with ThreadPoolExecutor(_WRITERS) as pool:
            running = [pool.submit(work) for _ in range(_WRITERS)]
            try:
                wait_for(lambda: len(self.acknowledged) + self.refusals.total() > before)
                yield
            finally:
                stop.set()
        for future in running:
            future.result()


def everything(client: httpx.Client) -> dict[int, dict[str, Any]]:
    found, address = {}, "memories/?limit=500"
    while address:
        page = client.get(address).raise_for_status().json()
        found |= {memory["id"]: memory for memory in page["results"]}
        address = page["next"]
    return found


def faults(server: Server, acknowledged: dict[int, tuple[str, int]], searched: set[int]) -> Counter[str]:
    with server.client() as client:
        stored = everything(client)
        found = Counter(
            lost=sum(pk not in stored or stored[pk]["version"] < at for pk, (_, at) in acknowledged.items())
        )
        for pk in acknowledged.keys() - searched:
            hits = client.post("search/", json={"query": acknowledged[pk][0], "limit": 1}).json()["results"]
            found["not in the index"] += [hit["id"] for hit in hits] != [pk]
            searched.add(pk)
    wanted = {
        (f"{one['project']}/{one['name']}.md", str(one["version"]), one["body"]) for one in stored.values()
    }
    mirrored = set()
    for path in (server.data / "memories").rglob("*.md"):
        header, body = frontmatter.split(path.read_text())
        mirrored.add((f"{path.parent.name}/{path.name}", header.get("version"), body))
    found["wrong mirror files"] = len(wanted ^ mirrored)
    return +found


@contextmanager
def full_disk(server: Server, small_disk: bool) -> Iterator[None]:
    if small_disk:
        ballast = server.folder / "ballast"
        with ballast.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        with ballast.open("r+b") as file:
            file.truncate(max(ballast.stat().st_size - _ROOM_BYTES, 0))
        yield
        ballast.unlink()
        return
    # A write past this size fails, as on a full disk.
    size = max(path.stat().st_size for path in server.data.glob("*.sqlite3*")) + _ROOM_BYTES
    for process in server.processes():
        process.rlimit(psutil.RLIMIT_FSIZE, (size, size))
    yield


def kill_worker_in_mid_import(server: Server, notes: int) -> int:
    """Returns how many of the import's notes are missing once it has ended."""
    packed = zipped_notes(server.folder / "notes", notes)
    with server.client() as client:
        before = len(everything(client))
        address = f"imports/{client.post('imports/', files={'file': ('notes.zip', packed)}).json()['id']}/"
        wait_for(lambda: client.get(address).json()["state"] == "running", what="the import's first notes")
        busy = [process for process in server.processes() if "processing" in " ".join(process.cmdline())]
        assert busy, "The import ended too soon to be cut short."
        for process in busy:
            process.kill()
        wait_for(lambda: client.get(address).json()["state"] not in ("queued", "running"), 600, "the import")
        return before + notes - len(everything(client))


@click.command(help=__doc__)
@click.option("--kills", default=20)
@click.option(
    "--small-disk",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder on a file system of about 200 MB, such as a tmpfs, which gets filled. "
    "Otherwise a file size limit stands in.",
)
def main(kills: int, small_disk: Path | None) -> None:
    chance, searched, failed = random.Random(0), set(), False
    if small_disk and shutil.disk_usage(small_disk).total > 2**30:
        raise click.UsageError("--small-disk gets filled, so it must be on a file system of at most 1 GB.")
    with tempfile.TemporaryDirectory(dir=small_disk) as scratch, Server(Path(scratch)) as server:
        writers = Writers(server)
        server.token()

        def report(trial: str, found: Counter[str]) -> None:
            nonlocal failed
            failed |= bool(found)
            print(
                f"{trial}: {len(writers.acknowledged):,} memories acknowledged so far; faults: {dict(found) or 0}"
            )

        found: Counter[str] = Counter()
        for _ in range(kills):
            with writers.writing():
                time.sleep(chance.uniform(0.05, 0.4))
                server.kill()
            found += faults(server.start(), writers.acknowledged, searched)
        report(f"{kills} kills of the process group", found)

        with full_disk(server, bool(small_disk)), writers.writing():
            wait_for(lambda: writers.refusals.total() > 20, what="the disk to fill")
            reads = server.client().post("search/", json={"query": "marker1x"}).status_code
        server.kill()
        trial = f"full disk (writes got {dict(writers.refusals)}, a search {reads})"
        report(trial, faults(server.start(), writers.acknowledged, searched))

        missing = +Counter({"notes missing": kill_worker_in_mid_import(server, 1_000)})
        server.stop()
        report(
            "worker killed in mid-import", missing + faults(server.start(), writers.acknowledged, searched)
        )
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
