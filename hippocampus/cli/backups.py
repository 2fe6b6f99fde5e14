from pathlib import Path

import click

from hippocampus.cli.store import on_server, server_errors, sole_use


@click.command("backup")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@on_server
def backup_command(path: Path | None) -> None:
    """Write the whole store to one file, and print its path. The server may go on writing.

    PATH is a new file or a folder; by default, backups/ in the data folder.
    """
    from hippocampus.operations import backups

    click.echo(backups.make(path and path.resolve()))


@click.command("restore")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--keep-newer", is_flag=True, help="Also take in what the mirror's files gained since the backup."
)
def restore_command(path: Path | None, keep_newer: bool) -> None:
    """Replace the store with a backup: users, tokens, memories, history and all. Stop the server first.

    PATH is a backup, or a folder whose newest one is taken; by default, backups/ in the data folder.
    The store that it replaces is backed up first.
    """
    with server_errors(), sole_use("Stop it before you restore."):
        from hippocampus.operations import backups, restoring

        chosen = path if path and path.is_file() else backups.newest(path)
        restored = restoring.restore(chosen, keep_newer=keep_newer)
    click.echo(f"Restored {chosen}.")
    if restored.replaced:
        click.echo(f"The store that it replaced is in {restored.replaced}.")
    if restored.newer_files:
        click.echo(
            f"{restored.newer_files} mirror files were newer than the backup, and are in {restored.newer_folder}."
        )
