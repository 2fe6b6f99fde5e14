"""`learn`: lessons from a repository's fixes and reverts."""

from pathlib import Path

import click

from connectors.capture import commits
from hippocampus.client import lessons
from hippocampus.client.commands.captured import say_stored
from hippocampus.client.commands.printing import say
from hippocampus.client.config import Config
from hippocampus.client.repository import locate


@click.command("learn")
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--project", help="Default: the repository's.")
@click.option(
    "--days", default=365, show_default=True, type=click.IntRange(1, 36_500), help="How far back to read."
)
@click.option("--dry-run", is_flag=True, help="Print the lessons, best first, and send nothing.")
def learn_command(folder: Path, project: str | None, days: int, dry_run: bool) -> None:
    """Learn from the fixes and reverts on the default branch, and promote the memories of merged branches.

    Each commit is learnt once for the whole team. One run stores at most 30 lessons, as one batch.

    Example: hippocampus learn --days 90
    """
    repository = locate(folder)
    if dry_run:
        candidates = commits.lessons(lessons.history(repository, days))
        ranked = [commit for commit, _ in lessons.still_in_code(repository, candidates)]
        for commit in ranked:
            say(f"{commit.sha[:12]}  {commit.title}")
        click.echo(f"{len(ranked)} commit(s) hold a lesson.")
        return
    project = project or Config.load().project_for(folder)
    answer = lessons.send_lessons(repository, project, days)
    say_stored(answer)
    notes = {"learnt before": answer["known"], "left out, as weaker or outdated": answer["left_out"]}
    rest = "".join(f"; {count} {note}" for note, count in notes.items() if count)
    click.echo(f"Learnt {len(answer['results'])} lesson(s) in {project}{rest}.")
    if promoted := lessons.promote_merged(folder, project):
        click.echo(f"Promoted {promoted} from merged branches.")
