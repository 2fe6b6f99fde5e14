import click

from hippocampus.cli.store import on_server, operator, user_named


@click.group("user")
def user_command() -> None:
    """Manage people and service accounts, on the server's machine."""


@user_command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Manages the team, and reviews every project.")
@click.option("--reviewer", is_flag=True, help="Reviews every project that they can see.")
@click.option("--guest", is_flag=True, help="Sees only the projects that they are a member of.")
@click.option("--service", is_flag=True, help="An account for CI: it holds tokens and never signs in.")
@click.option("--email", default="", help="For the daily digest and single sign-on.")
@on_server
def add(name: str, admin: bool, reviewer: bool, service: bool, email: str, guest: bool = False) -> None:
    """Add a user, and print a link with which they set their password.

    Example: hippocampus user add $USER --admin
    """
    from hippocampus.addresses import password_link
    from memories import actions

    user = actions.add_user(
        operator(),
        name,
        email=email,
        admin=admin,
        reviews_all=reviewer,
        service=service,
        reclaim=True,
        guest=guest,
    )
    click.echo(f"Added {user}." + ("" if service else f" They set their password at {password_link(user)}"))


@user_command.command("list")
@on_server
def list_users() -> None:
    """List the users and what they are."""
    from memories.actions.users import accounts

    for user in accounts():
        marks = {
            "admin": user.is_admin,
            "reviewer": user.reviews_all,
            "guest": user.is_guest,
            "service": user.is_service,
            "disabled": not user.is_active,
        }
        click.echo(f"{user}\t{', '.join(mark for mark, holds in marks.items() if holds) or 'writer'}")


@user_command.command("role")
@click.argument("name")
@click.argument("role", type=click.Choice(["guest", "writer", "reviewer", "admin"], case_sensitive=False))
@on_server
def set_role(name: str, role: str) -> None:
    """Set a user's role across the team.

    Example: hippocampus user role contractor guest
    """
    from memories import actions

    roles = {"admin": role == "admin", "reviews_all": role == "reviewer", "guest": role == "guest"}
    click.echo(f"The role of {actions.set_user_role(operator(), user_named(name), **roles)} is now {role}.")


@user_command.command()
@click.argument("name")
@on_server
def password(name: str) -> None:
    """Print a new link with which a user sets their password."""
    from hippocampus.addresses import password_link

    user = user_named(name)
    if not user.can_sign_in:
        raise click.ClickException(f"{user} cannot sign in: the account is a service account or disabled.")
    click.echo(password_link(user))


@user_command.command()
@click.argument("name")
@click.option("--hand-to", metavar="NAME", help="Who reviews in their place. Default: the admins.")
@on_server
def disable(name: str, hand_to: str | None) -> None:
    """End a user's tokens, sessions and grants. Their memories stay.

    Example: hippocampus user disable contractor --hand-to reviewer
    """
    from memories.actions.users import disable_user

    user = disable_user(operator(), user_named(name), successor=user_named(hand_to) if hand_to else None)
    click.echo(f"Disabled {user}. Their memories stay.")


@user_command.command()
@click.argument("name")
@on_server
def enable(name: str) -> None:
    """Let a disabled user sign in again. Their old tokens stay revoked."""
    from memories.actions.users import enable_user

    click.echo(f"Enabled {enable_user(operator(), user_named(name))}.")
