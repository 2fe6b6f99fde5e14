"""The whole product's peak memory on a large store, with the model, an import and the nightly run going on."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from benchmarks.harness import Server, pss_megabytes
from benchmarks.importing import zipped_notes
from benchmarks.retrieval import filler


@click.command(help=__doc__)
@click.option("--memories", default=10_000)
@click.option("--imported", default=2_000, help="Notes in the upload.")
def main(memories: int, imported: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch), embedder=None) as server:
        client = server.client()
        for start in range(0, memories, 500):
            notes = filler.notes(start, min(start + 500, memories))
            client.post("memories/bulk/", json={"memories": notes}).raise_for_status()
        server.wait_for_vectors()
        print(f"{memories:,} memories with their vectors, at rest: {pss_megabytes():.0f} MB PSS")

        packed = zipped_notes(server.folder / "notes", imported)
        upload = client.post("imports/", files={"file": ("notes.zip", packed)}).raise_for_status().json()
        peak, questions = 0.0, filler.questions(50)
        with ThreadPoolExecutor() as pool:
            nightly = pool.submit(server.run, "nightly")
            while not nightly.done() or upload["state"] in ("queued", "running"):
                questions.append(questions.pop(0))
                client.post("recall/", json={"prompt": questions[0]}).raise_for_status()
                upload = client.get(f"imports/{upload['id']}/").json()
                peak = max(peak, pss_megabytes())
                time.sleep(0.2)
            nightly.result()
        print(
            f"importing {upload['counts']['new']:,}, with the nightly run and recalls: {peak:.0f} MB PSS at the peak"
        )


if __name__ == "__main__":
    main()
