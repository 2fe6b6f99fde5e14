"""How often recall is silent when it should be, and right when it should speak, as a store grows.

python -m benchmarks.silence DATA [--notes 30000] [--model/--no-model]

One store grows from three runbooks to all of them, and then by generated notes. Each size is asked
the `silence` and `runbooks` prompts, alone, as one line among 2,000 words, and as the first prompt
of a session that has had its briefing. Silent means neither a whole note nor a lead. A second store holds
the invented notes of data/team_notes.json, whose prompts are model-labelled.
"""

import json
import os
import random
import statistics
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.harness import Server
from benchmarks.retrieval import filler, sets
from benchmarks.retrieval.sets import Row

TEAM_NOTES = Path(__file__).with_name("data") / "team_notes.json"
_LONG_PROMPTS = 20
_LONG_WORDS = 2_000


def _buried(line: str, unrelated: Sequence[str], seed: int) -> str:
    """The line somewhere in 2,000 words of unrelated prompts."""
    chance = random.Random(seed)
    lines: list[str] = []
    while sum(len(other.split()) for other in lines) < _LONG_WORDS:
        lines.append(chance.choice(unrelated))
    lines.insert(chance.randrange(len(lines)), line)
    return "\n".join(lines)


class _Store:
    def __init__(self, server: Server, unrelated: Sequence[str], related: Sequence[Row]) -> None:
        self._server, self._unrelated, self._related = server, unrelated, related
        self._client = server.client()
        self._names: set[str] = set()
        self._ids: dict[str, int] = {}

    def grow(self, label: str, notes: Sequence[Row]) -> None:
        sets.store(self._client, notes)
        self._names |= {note["name"] for note in notes}
        if self._server.health()["vectors"] != "off":
            self._server.wait_for_vectors(3600)
        related = [query for query in self._related if self._names & set(query["relevant"])]
        for name in {
            name for query in related for name in query["relevant"]
        } & self._names - self._ids.keys():
            self._ids[name] = self._client.get("memories/", params={"name": name}).json()["results"][0]["id"]
        some = random.Random(0).sample(related, min(len(related), _LONG_PROMPTS))
        sets.print_row(
            f"{label}, {len(self._names):,}",
            self._silent(self._unrelated),
            self._right(related),
            statistics.fmean(not self._in_session(prompt)[1]["context"] for prompt in self._unrelated),
            *self._right_in_session(related),
            self._silent([_buried("", self._unrelated, seed) for seed in range(_LONG_PROMPTS)]),
            self._right(
                [{**one, "query": _buried(one["query"], self._unrelated, at)} for at, one in enumerate(some)]
            ),
        )

    def _recalled(self, prompt: str) -> list[str]:
        return sets.result_names(self._client, "recall/", prompt=prompt, record=False)

    def _silent(self, prompts: Sequence[str]) -> float:
        return statistics.fmean(
            not self._ask("recall/", prompt=one, record=False)["context"] for one in prompts
        )

    def _ask(self, route: str, **fields: object) -> Row:
        return dict(self._client.post(route, json=fields).raise_for_status().json())

    def _in_session(self, prompt: str) -> tuple[str, Row]:
        """The briefing of a new session, and the answer to its first prompt."""
        session = uuid.uuid4().hex
        briefing = self._ask("machines/session/", session=session)["context"]
        return briefing, self._ask("recall/", session=session, prompt=prompt)

    def _right_in_session(self, queries: Sequence[Row]) -> list[float]:
        """How often the right note is whole, and how often the session has it whole or as a line."""
        whole, at_all = [], []
        for query in queries:
            briefing, answer = self._in_session(query["query"])
            wanted = [self._ids[name] for name in query["relevant"] if name in self._ids]
            whole.append(any(result["id"] in wanted for result in answer["results"]))
            at_all.append(whole[-1] or any(f"\n[{one}] " in briefing + answer["context"] for one in wanted))
        return [statistics.fmean(whole), statistics.fmean(at_all)]

    def _right(self, queries: Sequence[Row]) -> float:
        return statistics.fmean(
            bool(set(self._recalled(one["query"])[:3]) & set(one["relevant"])) for one in queries
        )


@click.command(help=__doc__)
@click.argument("data", type=sets.DATA_FOLDER)
@click.option("--notes", "most", type=click.IntRange(min=0), default=30_000, help="The largest store.")
@click.option("--model/--no-model", default=True)
def main(data: Path, most: int, model: bool) -> None:
    embedder = os.environ.get("HIPPOCAMPUS_EMBEDDER") if model else "none"
    unrelated = [query["query"] for query in sets.queries(data, "silence")]
    sets.print_header(
        "Store",
        "Silent",
        "Right in three",
        "Silent, briefed",
        "Right and whole, briefed",
        "Right at all, briefed",
        "Silent, 2,000 words",
        "Right in three, 2,000 words",
    )

    team = json.loads(TEAM_NOTES.read_text("utf-8"))
    related = [
        {"query": prompt, "relevant": [note["name"]]} for note in team["notes"] for prompt in note["prompts"]
    ]
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), embedder=embedder) as server:
        store = _Store(server, team["unrelated"] + unrelated, related)
        for notes in (team["notes"][:3], team["notes"][3:]):
            store.grow("team notes", [{"project": "shop", **note} for note in notes])

    related = sets.queries(data, "runbooks")
    runbooks = sets.corpus(data, "runbooks")
    asked_for = [note for note in runbooks if any(note["name"] in query["relevant"] for query in related)]
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), embedder=embedder) as server:
        store = _Store(server, unrelated, related)
        store.grow("runbooks", random.Random(0).sample(asked_for, 3))
        store.grow("runbooks", runbooks)
        if most > len(runbooks):
            store.grow("runbooks and generated notes", filler.notes(len(runbooks), most))


if __name__ == "__main__":
    main()
