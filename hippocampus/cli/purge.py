import sys

import click

from hippocampus.cli.store import on_server, operator, user_named

_PLACES_NAMED = 8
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
@click.option("--reveal", is_flag=True, help="Print each secret too, to tell which must be changed.")
@on_server
def scan(reveal: bool) -> None:
    """List the secrets that today's masking finds in what is already stored. It changes nothing.

    Exits with 1 if there are any.
    """
    from memories import leaks

    found = leaks.find(operator())
    for leak in found:
        secret = leak.secret if reveal else f"<{len(leak.secret)} characters>"
        more = len(leak.places) - _PLACES_NAMED
        click.echo(f"{leak.id}  {leak.kind}: {_printable(f'{leak.context} {secret}')}")
        click.echo(
            f"          in {', '.join(leak.places[:_PLACES_NAMED])}" + f" and {more:,} more" * (more > 0)
        )
    if not found:
        click.echo("The masking finds no secret in the store.")
        return
    click.echo("Change each real one where it is used. Then: hippocampus purge found ID..., or --all")
    sys.exit(1)


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text).strip()


@purge_command.command("found")
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="All that `purge scan` lists.")
@_confirmed
@on_server
def purge_found(ids: tuple[str, ...], everything: bool) -> None:
    """Purge secrets that `purge scan` listed, by their ids.

    Example: hippocampus purge found 3f9a01bc
    """
    from memories import leaks
    from memories.actions.purge import purge_leaks

    if bool(ids) == everything:
        raise click.UsageError("Give ids from `hippocampus purge scan`, or --all.")
    actor = operator()
    found = {leak.id: leak for leak in leaks.find(actor)}
    wanted = {one.lower() for one in ids} or set(found)
    if unknown := wanted - found.keys():
        raise click.ClickException(
            f"The scan does not list {', '.join(sorted(unknown))}. Nothing was purged."
        )
    records = purge_leaks(actor, [found[one] for one in wanted]) if wanted else 0
    _report(f"Purged {len(wanted)} of {len(found)} found, from {records} records.")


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
