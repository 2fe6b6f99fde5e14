"""0.4's route for saving a memory."""

from typing import Any

from api.tools.saving import save_fields
from memories.actor import Actor


def save(
    actor: Actor,
    name: str = "",
    body: str = "",
    description: str = "",
    type: str = "",
    project: str = "",
    status: str = "",
    tags: list[str] | None = None,
) -> dict[str, Any]:
    given = {"name": name, "body": body, "description": description, "type": type}
    return save_fields(actor, given | {"project": project, "status": status, "tags": tags})
