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
        marks = [
            visibility,
            "auto-approve" * project.auto_approve,
            project.verbosity * (project.verbosity != "normal"),
        ]
        click.echo(f"{project}\t{', '.join(filter(None, marks))}")


@project_command.command("set")
@click.argument("name")
@click.option("--restricted/--open", default=None, help="Only members see it, or the whole team.")
@click.option("--auto-approve/--review", default=None, help="Writers' changes skip review, or wait for it.")
@click.option(
    "--half-life", "half_life_days", type=int, metavar="DAYS", help="How fast unused memories fade."
)
@click.option(
    "--verbosity",
    type=click.Choice(["quiet", "normal", "generous"], case_sensitive=False),
    help="How much agents are told unasked.",
)
@click.option("--alias", "aliases", multiple=True, help="Another name for it, such as a second repository.")
@on_server
def set_project(
    name: str,
    restricted: bool | None,
    auto_approve: bool | None,
    half_life_days: int | None,
    aliases: tuple[str, ...],
    verbosity: str | None = None,
) -> None:
    """Change a project's settings, making the project if need be.

    Example: hippocampus project set payroll --restricted
    """
    from memories import access, actions
    from memories.actions.projects import create_project

    actor = operator()
    with actions.writing():
        existing = access.project_named(name)
        project = existing or create_project(actor, name)
        actions.configure_project(
            actor,
            project,
            restricted=restricted,
            auto_approve=auto_approve,
            half_life_days=half_life_days,
            verbosity=verbosity,
        )
        for alias in aliases:
            actions.add_alias(actor, project, alias)
    click.echo(f"Saved the project {project}." + ("" if existing else " It is new."))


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


@project_command.command()
@click.argument("name")
@click.argument("new_name")
@on_server
def rename(name: str, new_name: str) -> None:
    """Rename a project. Its old name stays as an alias."""
    from memories import access
    from memories.actions.reorganise import rename_project

    actor = operator()
    project = rename_project(actor, access.get_project(actor, name), new_name)
    click.echo(f"The project is named {project}. {name} still leads there.")


@project_command.command()
@click.argument("name")
@click.argument("into")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--widen", is_flag=True, help="With --yes: go on even if more people will read its memories.")
@on_server
def merge(name: str, into: str, yes: bool, widen: bool) -> None:
    """Move all that is in a project into another, which keeps its own settings and members. There is no undo.

    Example: hippocampus project merge shop-old shop
    """
    from memories import access
    from memories.actions.reorganise import merge_projects, plan_merge

    actor = operator()
    source, target = access.get_project(actor, name), access.get_project(actor, into)
    plan = plan_merge(actor, source, target)
    if not yes:
        click.confirm("\n".join([*plan.consequences, "This cannot be undone. Go on?"]), abort=True)
    click.echo(
        merge_projects(actor, source, target, fingerprint=plan.fingerprint, widen=widen or not yes).notice
    )


@project_command.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
@on_server
def delete(name: str, yes: bool) -> None:
    """Delete an empty project, with its aliases, members and invitations."""
    from memories import access, names
    from memories.actions.reorganise import delete_project
    from memories.models import Project

    actor = operator()
    # By its own name first: an alias may hide an emptied project.
    project = Project.objects.filter(key=names.fold(name)).first() or access.get_project(actor, name)
    if not yes:
        click.confirm(
            f"Delete the project {project}? A later write to its name makes an open one.", abort=True
        )
    delete_project(actor, project)
    click.echo(f"Deleted the project {project}.")
