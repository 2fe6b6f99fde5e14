"""The released path of `api.tools.listings`."""

from api.tools.listings import in_projects_like, last_note, memories, pending, pending_oldest_first

__all__ = ["in_projects_like", "last_note", "memories", "pending", "pending_oldest_first"]
