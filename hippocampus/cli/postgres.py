import os

import click

from hippocampus.cli.store import server_errors, sole_use

_SHOWN = {
    "memories": "memories_memory",
    "revisions": "memories_revision",
    "sections": "memories_section",
    "users": "memories_user",
    "tokens": "api_token",
}


@click.command("move-to-postgres")
@click.argument("url", envvar="HIPPOCAMPUS_DATABASE_URL", required=False)
def move_to_postgres_command(url: str | None) -> None:
    """Copy the data folder's SQLite store into an empty PostgreSQL database, whole. Stop the server first.

    URL is postgres://USER:PASSWORD@HOST/DATABASE; by default, HIPPOCAMPUS_DATABASE_URL.
    """
    if not url or not url.strip():
        raise click.UsageError(
            "Name the PostgreSQL database in HIPPOCAMPUS_DATABASE_URL, or as the argument."
        )
    os.environ["HIPPOCAMPUS_DATABASE_URL"] = url
    with server_errors(), sole_use("Stop it before you move the store."):
        from django.conf import settings

        from hippocampus.operations.moving import move

        counts = move()
    click.echo(f"Moved {sum(counts.values()):,} rows, and the counts of all {len(counts)} tables match.")
    click.echo(", ".join(f"{name}: {counts[table]:,}" for name, table in _SHOWN.items()))
    click.echo(
        "From now on, set HIPPOCAMPUS_DATABASE_URL for every command, and keep the same data folder. "
        f"Once all is well, delete {settings.DATA_DIR / 'hippocampus.sqlite3'}."
    )
