"""People and projects that only the mirror's files still know, after the database was lost."""

from typing import Any

from memories import fields, names
from memories.mirror.project_files import Described
from memories.models import Membership, Project, ProjectAlias, User


def user_named(username: Any, *, guest: bool = False) -> User:
    """Authors and members come back disabled: a file is no reason to let anyone in."""
    name = fields.clean_text("author", username, limit=150, one_line=True) or User.SERVER
    defaults = {"is_active": False, "is_placeholder": True, "password": "!", "is_guest": guest}
    return User.objects.filter(username__iexact=name).first() or User.objects.create(
        username=name, **defaults
    )


def bring_back(described: Described) -> Project:
    """Make a project that the database lacks, as its file describes it."""
    project = Project.objects.create(
        name=described.name,
        key=names.fold(described.name),
        restricted=described.restricted,
        auto_approve=described.auto_approve,
        half_life_days=described.half_life_days,
        verbosity=described.verbosity,
    )
    for alias in described.aliases:
        if not Project.objects.filter(key=names.fold(alias)).exists():
            ProjectAlias.objects.get_or_create(
                key=names.fold(alias), defaults={"name": alias, "project": project}
            )
    for username, role, guest in described.members:
        user = user_named(username, guest=guest)
        Membership.objects.update_or_create(project=project, user=user, defaults={"role": role})
    return project
