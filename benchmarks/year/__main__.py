import logging
import multiprocessing
import os
import tempfile
import threading
from collections import Counter
from pathlib import Path

import click
import time_machine

from benchmarks import year
from benchmarks.retrieval.sets import print_header, print_row
from benchmarks.year.team import Team, day
from hippocampus.cli.store import start_django
from hippocampus.client.http import Client

MECHANISMS = ("outcomes", "decay", "trust", "conflicts", "citations", "migrations", "proof", "sleep")
SETTINGS = {"all on": (), **{f"no {name}": (name,) for name in MECHANISMS}, "all off": MECHANISMS}


def _serve() -> str:
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler

    from hippocampus.operations.schema import migrate
    from hippocampus.wsgi import application

    migrate()
    logging.disable(logging.WARNING)
    server = ThreadedWSGIServer(
        ("127.0.0.1", 0), type("Handler", (WSGIRequestHandler,), {"disable_nagle_algorithm": True})
    )
    server.set_app(application)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _join(url: str, name: str, *, reviews: bool = False) -> Client:
    from api.tokens import create_token
    from memories import actions
    from memories.actor import Actor

    user = actions.add_user(Actor.job("benchmark"), name, reviews_all=reviews)
    scopes = ["read", "write", *["review"] * reviews]
    return Client(url, create_token(Actor.job("benchmark"), user, scopes=scopes)[1], timeout=600)


def _live(off: tuple[str, ...], seed: int, weeks: int, model: bool) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder, time_machine.travel(day(-1, 0)) as clock:
        for name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_")]:
            del os.environ[name]
        os.environ.update(HIPPOCAMPUS_DATA=f"{folder}/data", HIPPOCAMPUS_UPKEEP_OFF=",".join(off))
        os.environ.update({} if model else {"HIPPOCAMPUS_EMBEDDER": "none"})
        start_django()
        from memories import embedding
        from memories.search.indexer import catch_up
        from memories.upkeep.nightly import nightly

        if model:
            embedding.use_service(None)
            embedding.wait_until_ready(600)
        url = _serve()
        code = Path(folder, "code")
        code.mkdir()
        team = Team(
            _join(url, "reviewer", reviews=True), [_join(url, f"writer-{at}") for at in range(4)], code, seed
        )
        team.begin()
        for team.week in range(weeks):
            # Half of the questions come before the week's review, and half after it.
            days = (
                (team.change_things, team.do_chores),
                (nightly, catch_up, lambda: team.ask_questions(0), team.meet_traps),
                (team.review,),
                (catch_up, lambda: team.ask_questions(1)),
            )
            for weekday, steps in enumerate(days):
                clock.move_to(day(team.week, weekday))
                for step in steps:
                    step()
        return team.finish()


@click.command(help=year.__doc__)
@click.option("--weeks", type=click.IntRange(min=1), default=52)
@click.option("--seeds", type=click.IntRange(min=1), default=1, help="How many different years to add up.")
@click.option("--first-seed", default=0)
@click.option("--only", type=click.Choice(list(SETTINGS)), multiple=True, default=list(SETTINGS))
@click.option("--model", is_flag=True, help="Use the default model, and not words alone.")
@click.option("--jobs", type=click.IntRange(min=1), default=2, help="Years simulated at once.")
def main(weeks: int, seeds: int, first_seed: int, only: list[str], model: bool, jobs: int) -> None:
    print_header(
        *("Setting", "Current first", "…once it is written", "Superseded given", "Untrue, unmarked"),
        *("Given twice", "Trap unwarned", "Done, left open", "Closed undone", "Decisions"),
    )
    years = [(SETTINGS[name], first_seed + at, weeks, model) for name in only for at in range(seeds)]
    # A process for each year, since Django reads its settings once.
    with multiprocessing.Pool(jobs, maxtasksperchild=1) as pool:
        results = iter([pool.apply_async(_live, arguments) for arguments in years])
        for name in only:
            counts = sum((next(results).get() for _ in range(seeds)), Counter())
            questions = counts["questions"]
            print_row(
                name,
                counts["first"] / questions,
                counts["first"] / counts["written"],
                counts["superseded"],
                counts["outdated"] / questions,
                counts["twice"] / questions,
                f"{counts['unwarned']} of {counts['traps']}",
                f"{counts['left_open']} of {counts['done']}",
                counts["closed_early"],
                counts["decisions"],
            )


if __name__ == "__main__":
    main()
