import datetime as dt

import click

from hippocampus.cli.store import on_server, operator, user_named


@click.group("token")
def token_command() -> None:
    """Manage agents' tokens, on the server's machine."""


@token_command.command()
@click.option("--user", "username", required=True, metavar="NAME", help="Whom it acts as.")
@click.option("--scopes", default="read,write", show_default=True, help="Any of read, write and review.")
@click.option("--name", default="", help="Shown as the agent that wrote a memory.")
@click.option(
    "--project", "--projects", "projects", multiple=True, help="Reach only these projects (comma-separated)."
)
@click.option("--days", type=click.IntRange(1, 36_500), help="Expire after this many days.")
@on_server
def create(username: str, scopes: str, name: str, projects: tuple[str, ...], days: int | None) -> None:
    """Make a token, and print it and nothing else. It cannot be shown again.

    Example: hippocampus token create --user $USER --scopes read,write
    """
    from api.tokens import create_token

    _, secret = create_token(
        operator(),
        user_named(username),
        scopes=scopes.split(","),
        name=name,
        projects=[project for given in projects for project in given.split(",")],
        expires_at=dt.datetime.now(dt.UTC) + dt.timedelta(days=days) if days else None,
    )
    click.echo(secret)


@token_command.command("list")
@click.option("--user", "username", metavar="NAME", help="Only this user's.")
@on_server
def list_tokens(username: str | None) -> None:
    """List tokens: id, user, first characters, scopes, state, last use and name."""
    from api.tokens import visible_tokens

    tokens = visible_tokens(operator())
    for token in tokens.filter(user=user_named(username)) if username else tokens:
        used = f"{token.last_used_at:%Y-%m-%d}" if token.last_used_at else "unused"
        columns = (
            token.pk,
            token.user,
            f"{token.prefix}…",
            ",".join(token.scopes),
            token.state,
            used,
            token.name,
        )
        click.echo("\t".join(map(str, columns)).rstrip())


@token_command.command()
@click.argument("token", metavar="ID_OR_TOKEN")
@on_server
def revoke(token: str) -> None:
    """End a token at once, by its id in `token list` or by the token itself."""
    from api.tokens import find_token, revoke_token

    found = find_token(token)
    if not found and not token.isdecimal():
        raise click.ClickException("That is neither an active token nor an id from `hippocampus token list`.")
    revoked = revoke_token(operator(), found.pk if found else int(token))
    click.echo(f"Revoked the token {revoked} of {revoked.user}.")
