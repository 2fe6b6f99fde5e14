"""Placing alone: each labelled note is a draft, among the labelled notes before it. The labels are the judge."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.capture.judging import Note
from benchmarks.harness import Server
from connectors.capture.placing import place
from connectors.llm import Model
from hippocampus.client.http import Client


def _among_earlier(server: Server, labels: list[Note]) -> Iterator[tuple[Note, list[Note]]]:
    client = Client(server.url, server.token())
    for label in labels:
        text = {"description": label["description"], "body": label["body"]}
        asked = {"project": "labelled", "items": [{"key": "labelled", **text}]}
        yield label, client.post("captures/nearest/", asked)["results"][0]
        label["stored"] = client.post("memories/", {"project": "labelled", **text})["id"]
        for old in (old for old in label["replaces"] if "stored" in old):
            client.patch(f"memories/{old['stored']}/", {"status": "superseded"})
        server.wait_for_vectors()


def place_labelled(server: Server, model: Model, labels: list[Note], jobs: int) -> Counter[str]:
    drafts = list(_among_earlier(server, labels))
    with ThreadPoolExecutor(jobs) as pool:
        placed = list(pool.map(lambda draft: place(model, [draft])[0].get("placement", {}), drafts))
    counts: Counter[str] = Counter()
    for (label, nearest), placement in zip(drafts, placed, strict=True):
        olds = {old["stored"] for old in label["replaces"] if "stored" in old}
        named = {placement.get("memory"), *placement.get("also", ())}
        retired = named if placement.get("relation") == "reverses" else set()
        counts.update(
            {
                "notes": 1,
                "reversals": bool(olds),
                "old note among the five": any(note["id"] in olds for note in nearest),
                "superseded": bool(retired & olds),
                "refined instead": placement.get("relation") == "refines" and bool(named & olds),
                "superseded a note that the labels keep": len(retired - olds),
            }
        )
    return counts
