"""Text reaches more people only when someone means it to."""

from collections.abc import Callable

from memories import access
from memories.actor import Actor
from memories.errors import Clash
from memories.models import Memory, Project

_NAMED = 5

Widens = Callable[[Project, Project], bool]


def unconfirmed(consequence: str) -> Clash:
    message = f"{consequence} Nothing was changed: that must be confirmed first."
    return Clash(message, code="widens", consequence=consequence, confirm_with="widen")


def consequence(memory: Memory, project: Project, private: bool, widens: Widens = access.widens) -> str:
    """Who gains the memory's text once it is in `project`, private or not. Empty if nobody does."""
    if private or not (memory.private or widens(memory.project, project)):
        return ""
    if memory.private:
        readers = f"the members of '{project.name}'" if project.restricted else "the whole team"
        return f"'{memory.name}' is private, and would be shared with {readers}."
    if memory.project.restricted and not project.restricted:
        return (
            f"'{memory.name}' would leave the restricted project '{memory.project.name}' "
            f"for '{project.name}', which the whole team reads."
        )
    newcomers = [user.username for user in access.newcomers(memory.project, project)[: _NAMED + 1]]
    who = ", ".join(newcomers[:_NAMED]) + (" and others" if newcomers[_NAMED:] else "")
    return f"In '{project.name}', '{memory.name}' would also be read by {who}."


def require_meant(memory: Memory, project: Project, private: bool, meant: bool) -> None:
    if not meant and (gain := consequence(memory, project, private)):
        raise unconfirmed(gain)


def is_meant(actor: Actor, widen: bool | None, fingerprint: str, project_name: str | None = None) -> bool:
    """An older client sends neither `widen` nor a fingerprint. Its move counts as meant if the project exists."""
    if widen is not None:
        return widen
    return not (fingerprint or actor.is_job or (project_name and not access.project_named(project_name)))
