"""Whether the notes that real sessions needed reach them in time, and at what cost.

python -m benchmarks.replay DATA [--documents FOLDER] [--others 2000] [--bare] [--opens] [--no-model]
python -m benchmarks.replay DATA --fit [--weights FILE]

Each team's sessions go through the real hook, in order. Each note is saved after its session, and
supersedes the one that it replaces. The earlier half of each team's sessions is played with weights
fitted on the later halves, and the reverse. With --weights, that file is used throughout.

--fit fits on all sessions, for the model of HIPPOCAMPUS_EMBEDDER and for none, and writes the weights.
"""

import os
import random
import tempfile
from pathlib import Path

import click

from benchmarks.harness import Server
from benchmarks.replay import fitting, scoring, sessions
from benchmarks.replay.playing import Stage
from benchmarks.replay.scoring import Played
from benchmarks.retrieval import filler, sets

SHIPPED = Path(__file__).parents[2] / "memories/recall/weights.json"


def _others(data: Path, count: int) -> list[sets.Row]:
    """Real notes on other subjects, as far as they go."""
    real = [*sets.corpus(data, "howto"), *sets.corpus(data, "runbooks")] if count else []
    return random.Random(0).sample(real, min(count, len(real))) + filler.notes(len(real), count)


def _write(path: Path, team: str, played: list[Played]) -> None:
    with path.open("a", encoding="utf-8") as file:
        for one in played:
            asked = [
                f"{prompt.text[:300]!r} needs {sorted(one.numbers(prompt.needs))}"
                for prompt in one.session.prompts
            ]
            for moment, context in zip(["start", *asked], one.contexts, strict=True):
                file.write(f"## {team} {one.session.name}: {moment}\n{context}\n")


@click.command(help=__doc__)
@click.argument("data", type=sets.DATA_FOLDER)
@click.option("--fit", is_flag=True, help="Write the weights, and score nothing.")
@click.option("--weights", type=click.Path(dir_okay=False, path_type=Path), help="To write, or to score.")
@click.option("--keep", type=sets.DATA_FOLDER, help="Keep the halves' weights here, for the next run.")
@click.option("--team", "only", multiple=True, help="Score only this team.")
@click.option("--documents", type=sets.DATA_FOLDER, help="Import this repository first.")
@click.option(
    "--others", type=click.IntRange(min=0), default=0, help="Other notes to put in the project first."
)
@click.option("--bare", is_flag=True, help="One author, one branch, and no kinds of note.")
@click.option("--opens", is_flag=True, help="The agent opens the lines that it needs.")
@click.option("--model/--no-model", default=True)
@click.option(
    "--log", type=click.Path(dir_okay=False, path_type=Path), help="Add all that was given to this file."
)
def main(
    data: Path,
    fit: bool,
    weights: Path | None,
    keep: Path | None,
    only: tuple[str, ...],
    documents: Path | None,
    others: int,
    bare: bool,
    opens: bool,
    model: bool,
    log: Path | None,
) -> None:
    teams = sessions.teams(data)
    embedder = os.environ.get("HIPPOCAMPUS_EMBEDDER", "") if model else "none"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if fit:
            examples = fitting.gather(teams, folder / "fit", list(dict.fromkeys([embedder, "none"])))
            fitting.fit(examples, weights or SHIPPED)
            click.echo((weights or SHIPPED).read_text())
            return
        halves = {
            is_late: (weights or (keep or folder) / f"{half}{'' if model else '-by-words'}.json").resolve()
            for is_late, half in ((False, "for-earlier"), (True, "for-later"))
        }
        if not weights and not all(path.exists() for path in halves.values()):
            examples = fitting.gather(teams, folder / "fit", [embedder])
            for is_late, path in halves.items():
                fitting.fit([one for one in examples if one.is_late != is_late], path)

        sets.print_header("Sessions", *scoring.HEADINGS)
        everything: list[Played] = []
        for team in only or teams:
            server, stage, played = Server(folder / team, embedder=embedder), None, []
            for is_late, path in halves.items():
                server.env["HIPPOCAMPUS_RECALL_WEIGHTS"] = str(path)
                with server:
                    if not stage:
                        stage = Stage(server, folder / team, bare=bare, opens=opens)
                        stage.crowd(documents and documents.resolve(), _others(data, others))
                    played += stage.play([one for one in teams[team] if one.is_late == is_late])
            sets.print_row(team, *scoring.score(played))
            sets.print_row("… its later half", *scoring.score([one for one in played if one.session.is_late]))
            if stage and stage.unanswered:
                click.echo(
                    f"{stage.unanswered} hooks gave up waiting for the server, and were run again.", err=True
                )
            if log:
                _write(log, team, played)
            everything += played
        sets.print_row("all", *scoring.score(everything))


if __name__ == "__main__":
    main()
