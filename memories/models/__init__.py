from memories.models import continuity, deliveries, index, upkeep
from memories.models.conflicts import Conflict
from memories.models.history import Batch, Event, Proposal, Revision
from memories.models.memory import Layer, Link, Memory, Review, Status, Tag, Trust, Type
from memories.models.projects import Membership, Project, ProjectAlias, Role
from memories.models.users import User

__all__ = [
    "Batch",
    "Conflict",
    "Event",
    "Layer",
    "Link",
    "Membership",
    "Memory",
    "Project",
    "ProjectAlias",
    "Proposal",
    "Review",
    "Revision",
    "Role",
    "Status",
    "Tag",
    "Trust",
    "Type",
    "User",
    "continuity",
    "deliveries",
    "index",
    "upkeep",
]
