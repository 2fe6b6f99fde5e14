import sys

import click

from hippocampus.cli.store import on_server, operator, user_named

_confirmed = click.confirmation_option("--yes", prompt="This cannot be undone. Go on?", help="Do not ask.")


@click.group("purge")
def purge_command() -> None:
    """Remove a secret, a memory or a person's data from the store, its history, index and mirror. There is no undo."""


def _report(done: str) -> None:
    from hippocampus.operations import backups

    click.echo(done)
    if older := backups.existing():
        click.echo(
            f"{len(older)} backups in {backups.folder()} may still hold it, as may the mirror's git history."
        )


@purge_command.command()
@on_server
def secret() -> None:
    """Replace a leaked text with [purged] everywhere. It is read from standard input, to stay out of shell history.

    Example: hippocampus purge secret < leaked.txt
    """
    from memories.actions.purge import purge_secret
    from memories.frontmatter import decode

    try:
        text = (
            click.prompt("The secret", hide_input=True)
            if sys.stdin.isatty()
            else decode(sys.stdin.buffer.read())
        )
    except ValueError as error:
        raise click.ClickException(f"Cannot read the secret: {error}") from None
    records = purge_secret(operator(), text.replace("\r\n", "\n"))
    _report(f"Purged it from {records} records.")


@purge_command.command()
@click.argument("ids", nargs=-1, required=True, type=int)
@_confirmed
@on_server
def memory(ids: tuple[int, ...]) -> None:
    """Erase memories, by id, with their whole history."""
    from memories import access
    from memories.actions.erase import erase_memories

    actor = operator()
    found = [access.get_memory(actor, memory_id).pk for memory_id in ids]
    _report(f"Erased {erase_memories(actor, found, reason='Its source was purged').memories} memories.")


@purge_command.command()
@click.argument("name")
@click.option(
    "--keep-approved", is_flag=True, help="Keep the team's approved memories, without the author's name."
)
@_confirmed
@on_server
def user(name: str, keep_approved: bool) -> None:
    """Erase a person's memories, proposals, trails, tokens and identity."""
    from memories.actions.purge import purge_user

    erased = purge_user(operator(), user_named(name), keep_approved=keep_approved)
    _report(f"Purged {name}, and erased {erased} memories.")
