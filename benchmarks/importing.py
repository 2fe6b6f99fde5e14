"""How fast notes become searchable, and how much memory a large ChatGPT export takes.

    python -m benchmarks.importing [--notes 1000] [--megabytes 200] [--model]

Both run against a real server, on generated input. Extra memory is the peak PSS of the server's processes
and of the command together, less what the server held before.
"""

import argparse
import json
import random
import tempfile
import threading
import time
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import Server, pss_megabytes, wait_for

_WORDS = [
    "the",
    "a",
    "of",
    "to",
    "in",
    "with",
    "for",
    "is",
    "when",
    "after",
    "queue",
    "worker",
    "cache",
    "index",
    "deploy",
    "timeout",
    "retry",
    "migration",
    "replica",
    "token",
    "build",
    "request",
    "latency",
    "backup",
    "cluster",
    "schema",
    "release",
    "pipeline",
    "certificate",
    "proxy",
    "shard",
    "résumé",
    "設定",
]
_THINGS = [word for word in _WORDS if len(word) > 5]
_QUESTIONS = (
    "How does the {} affect the {}?",
    "Can you explain the difference between a {} and a {}?",
    "Write a script that checks the {} and prints the {}.",
    "Thanks. What would the {} look like with a second {}?",
)
_EXPLANATIONS = (
    "The {} holds its state in memory, and the {} reads it once at start-up.",
    "When the {} is slow, the {} waits for it and then tries a second time.",
    "A {} is usually configured separately from the {}, in a file of its own.",
    "This example connects the {} to the {} and logs each step along the way.",
)
_TURNS = 12
_RULE_EVERY = 10


def _prose(chance: random.Random, sentences: int) -> str:
    return " ".join(" ".join(chance.choices(_WORDS, k=14)).capitalize() + "." for _ in range(sentences))


def _question(chance: random.Random) -> str:
    return chance.choice(_QUESTIONS).format(*chance.sample(_THINGS, 2))


def _answer(chance: random.Random) -> str:
    said = [chance.choice(_EXPLANATIONS).format(*chance.sample(_THINGS, 2)) for _ in range(14)]
    code = "\n".join(f"{thing}.limit = {chance.randrange(10_000)}" for thing in chance.sample(_THINGS, 12))
    return f"{' '.join(said[:7])}\n\n```python\n{code}\n```\n\n{' '.join(said[7:])}"


def write_notes(folder: Path, count: int) -> None:
    chance = random.Random(1)
    for number in range(count):
        file = folder / f"project-{number % 5}" / f"note-{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            f"---\nname: note-{number}\ndescription: {_prose(chance, 1)}\nmetadata:\n  type: project\n---\n\n"
            f"## Cause\n\nHost marker{number}x. {_prose(chance, 5)}\n\n"
            f"## Fix\n\n{_prose(chance, 5)} See [[note-{number // 2}]].\n"
        )


def zipped_notes(folder: Path, count: int) -> bytes:
    """Not compressed, so that the upload is large enough to go to the worker."""
    write_notes(folder, count)
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w") as archive:
        for note in folder.rglob("*.md"):
            archive.write(note, note.relative_to(folder))
    return folder.with_suffix(".zip").read_bytes()


def _conversation(chance: random.Random, number: int) -> dict[str, Any]:
    ids = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(_TURNS + 1)]
    mapping: dict[str, Any] = {ids[0]: {"id": ids[0], "message": None, "parent": None, "children": ids[1:2]}}
    for turn in range(1, _TURNS + 1):
        text = _question(chance) if turn % 2 else _answer(chance)
        if turn == 3 and number % _RULE_EVERY == 0:
            text = f"Never deploy service-{number} on Friday."
        message = {
            "id": ids[turn],
            "author": {"role": "user" if turn % 2 else "assistant", "name": None, "metadata": {}},
            "create_time": 1.7e9 + number * 600 + turn,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "weight": 1.0,
            "metadata": {"model_slug": "gpt-4o", "citations": [], "finish_details": {"type": "stop"}},
            "recipient": "all",
        }
        mapping[ids[turn]] = {
            "message": message,
            "parent": ids[turn - 1],
            "children": ids[turn + 1 : turn + 2],
        }
    return {"id": ids[0], "title": f"Chat {number}", "mapping": mapping, "current_node": ids[-1]}


def write_export(path: Path, megabytes: int) -> int:
    """Returns how many rules it holds."""
    chance = random.Random(2)
    written = number = 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w") as file,
    ):
        while written < megabytes * 1e6:
            written += file.write(
                (b"," if number else b"[") + json.dumps(_conversation(chance, number)).encode()
            )
            number += 1
        file.write(b"]")
    return len(range(0, number, _RULE_EVERY))


def _command(server: Server, user: str, *arguments: str) -> dict[str, int]:
    env = {"HIPPOCAMPUS_URL": server.url, "HIPPOCAMPUS_TOKEN": server.token(user), "HOME": str(server.folder)}
    return json.loads(server.run("import", *arguments, "--json", **env).stdout)["counts"]


def _upload(server: Server, user: str, path: Path) -> dict[str, int]:
    with server.client(user) as client, path.open("rb") as file:
        address = f"imports/{client.post('imports/', files={'file': file}).raise_for_status().json()['id']}/"
        while (report := client.get(address).json())["state"] in ("queued", "running"):
            time.sleep(1)
    return report["counts"]


def time_notes(server: Server, folder: Path, count: int) -> None:
    write_notes(folder, count)
    with server.client() as client:

        def is_found(number: int) -> bool:
            hits = client.post("search/", json={"query": f"marker{number}x"}).json()["results"]
            return any(hit["name"] == f"note-{number}" for hit in hits)

        started = time.perf_counter()
        counts = _command(server, "admin", str(folder))
        wait_for(lambda: is_found(count - 1), what="the last note")
        seconds = time.perf_counter() - started
        sample = range(0, count, max(count // 20, 1))
        found = sum(map(is_found, sample))
    print(
        f"{counts['new']:,} notes searchable after {seconds:.2f} s; {found} of {len(sample)} sampled were found"
    )
    started = time.perf_counter()
    counts = _command(server, "admin", str(folder))
    print(
        f"again: {counts['duplicate']:,} duplicates, {counts['new']} new, in {time.perf_counter() - started:.2f} s"
    )


def weigh(way: str, rules: int, run: Callable[[], dict[str, int]]) -> None:
    samples, done = [pss_megabytes()], threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            samples.append(pss_megabytes())

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    started = time.perf_counter()
    counts = run()
    done.set()
    sampler.join()
    print(
        f"{way}: {max(samples) - samples[0]:.0f} MB extra, {time.perf_counter() - started:.0f} s; "
        f"{counts['new']:,} memories from {rules:,} planted rules, {counts['failed']} failed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--notes", type=int, default=1_000)
    parser.add_argument("--megabytes", type=int, default=200, help="of JSON, before zipping; 0 to skip")
    parser.add_argument("--model", action="store_true", help="with the default model embedding meanwhile")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch), embedder=None if options.model else "none") as server,
    ):
        for user in ("admin", "first", "second"):
            server.token(user)
        if options.model:
            server.wait_for_vectors()
        time_notes(server, Path(scratch) / "notes", options.notes)
        if options.megabytes:
            export = Path(scratch) / "export.zip"
            rules = write_export(export, options.megabytes)
            label = f"{options.megabytes} MB export"
            weigh(f"{label}, command", rules, lambda: _command(server, "first", str(export)))
            weigh(f"{label}, upload", rules, lambda: _upload(server, "second", export))


if __name__ == "__main__":
    main()
