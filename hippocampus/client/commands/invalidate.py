import click

from hippocampus.client.config import Config
from hippocampus.client.http import Client
from memories.redaction import mask


@click.command("invalidate")
@click.argument("pattern")
@click.option("--project", default="", help="Default: this repository's.")
@click.option("--all-projects", is_flag=True, help="Every project that you write to.")
@click.option("--reason", default="", help="Shown to each memory's author.")
@click.option("--dry-run", is_flag=True, help="List the memories, and change nothing.")
def invalidate_command(pattern: str, project: str, all_projects: bool, reason: str, dry_run: bool) -> None:
    """Mark stale the memories that mention PATTERN: whole words, in any case, with * as a wildcard.

    Example: hippocampus invalidate webpack --reason "We build with Vite" --dry-run
    """
    if project and all_projects:
        raise click.UsageError("Give --project or --all-projects, not both.")
    config = Config.load()
    project = "" if all_projects else project or config.project_for()
    asked = {"pattern": pattern, "project": project, "reason": mask(reason), "dry_run": dry_run}
    stale = Client.from_config(config).post("invalidate/", asked)["stale"]
    for memory in stale:
        click.echo(f"{memory['id']}\t{memory['project']}/{memory['name']}")
    counted = f"{len(stale)} {'memory' if len(stale) == 1 else 'memories'}"
    if dry_run or not stale:
        click.echo(f"{counted} would go stale. Nothing was changed.")
    else:
        click.echo(f"Marked {counted} stale. A reviewer can undo it under Upkeep in the web app.")
