import click

from hippocampus.cli.store import on_server, operator, user_named


@click.group("project")
def project_command() -> None:
    """Manage projects, on the server's machine."""


@project_command.command("list")
@on_server
def list_projects() -> None:
    """List the projects and their settings."""
    from memories import access

    for project in access.projects(operator()):
        visibility = "restricted" if project.restricted else "open"
        click.echo(f"{project}\t{visibility}{', auto-approve' if project.auto_approve else ''}")


@project_command.command("set")
@click.argument("name")
@click.option("--restricted/--open", default=None, help="Only members see it, or the whole team.")
@click.option("--auto-approve/--review", default=None, help="Writers' changes skip review, or wait for it.")
@click.option(
    "--half-life", "half_life_days", type=int, metavar="DAYS", help="How fast unused memories fade."
)
@click.option("--alias", "aliases", multiple=True, help="Another name for it, such as a second repository.")
@on_server
def set_project(
    name: str,
    restricted: bool | None,
    auto_approve: bool | None,
    half_life_days: int | None,
    aliases: tuple[str, ...],
) -> None:
    """Change a project's settings, making the project if need be.

    Example: hippocampus project set payroll --restricted
    """
    from memories import actions

    actor = operator()
    with actions.writing():
        project = actions.ensure_project(actor, name)
        actions.configure_project(
            actor, project, restricted=restricted, auto_approve=auto_approve, half_life_days=half_life_days
        )
        for alias in aliases:
            actions.add_alias(actor, project, alias)
    click.echo(f"Saved the project {project}.")


@project_command.command()
@click.argument("name")
@click.argument("user")
@click.argument("role", type=click.Choice(["reader", "writer", "reviewer", "none"], case_sensitive=False))
@on_server
def member(name: str, user: str, role: str) -> None:
    """Give a user a role in a project. `none` removes them."""
    from memories import access, actions

    actor = operator()
    actions.set_member(
        actor, access.get_project(actor, name), user_named(user), None if role == "none" else role
    )
    click.echo(f"Removed {user} from {name}." if role == "none" else f"{user} is a {role} of {name}.")
