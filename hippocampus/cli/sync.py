import click

from hippocampus.cli.store import on_server


@click.command("sync")
@click.option("--full", is_flag=True, help="Trust the files: rebuild every memory and index from them.")
@on_server
def sync_command(full: bool) -> None:
    """Take in edits made to the Markdown mirror, as proposals.

    Exits with 1 if a file could not be taken in. It is named, and left where it is.
    """
    from memories.sync.edits import sync
    from memories.sync.rebuild import rebuild_from_files

    report = rebuild_from_files() if full else sync()
    counts = ", ".join(f"{count} {result.replace('_', ' ')}" for result, count in report.counts.items())
    click.echo(f"Memories: {counts}." if counts else "No file has changed.")
    for problem in report.problems:
        click.echo(problem, err=True)
    if report.problems:
        raise SystemExit(1)
