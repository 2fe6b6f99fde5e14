"""Schemathesis over the OpenAPI schema of a real server: no 500, no hang, and replies as the schema has them.

It needs `uv sync --group benchmarks`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.harness import Server
from benchmarks.retrieval import filler


@click.command(help=__doc__)
@click.option("--examples", default=25, help="For each operation.")
@click.option("--seed", default=1)
def main(examples: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        server.client().post("memories/bulk/", json={"memories": filler.notes(0, 20)}).raise_for_status()
        server.client("writer").post(
            "memories/bulk/", json={"memories": filler.notes(20, 40)}
        ).raise_for_status()
        options = {
            "--header": f"Authorization: Bearer {server.token()}",
            "--checks": "not_a_server_error,response_schema_conformance,content_type_conformance",
            "--phases": "coverage,fuzzing",
            "--max-examples": examples,
            "--request-timeout": 10,
            "--seed": seed,
        }
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/v1/schema/"]
        done = subprocess.run(
            [*command, *(f"{name}={value}" for name, value in options.items())], cwd=scratch
        )
        print(*(line for line in server.log.read_text().splitlines() if '"exception"' in line), sep="\n")
    raise SystemExit(done.returncode)


if __name__ == "__main__":
    main()
