"""0.4's routes for one memory."""

from typing import Any

from api.tools.reading import path_of, read, summary, timestamp
from api.tools.saving import mark, save_fields
from memories.actor import Actor

__all__ = ["mark", "path_of", "read", "save", "save_fields", "summary", "timestamp"]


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
