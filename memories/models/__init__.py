from memories.models import continuity, deliveries, index, remotes, upkeep
from memories.models.conflicts import Conflict
from memories.models.history import Batch, Event, Proposal, Revision
from memories.models.memory import DeliveryMode, Layer, Link, Memory, Review, Status, Tag, Trust, Type
from memories.models.other_names import OtherName
from memories.models.projects import Membership, Project, ProjectAlias, Role, Verbosity
from memories.models.retellings import Retelling
from memories.models.users import User
from memories.models.visits import Visit

__all__ = [
    "Batch",
    "Conflict",
    "DeliveryMode",
    "Event",
    "Layer",
    "Link",
    "Membership",
    "Memory",
    "OtherName",
    "Project",
    "ProjectAlias",
    "Proposal",
    "Retelling",
    "Review",
    "Revision",
    "Role",
    "Status",
    "Tag",
    "Trust",
    "Type",
    "User",
    "Verbosity",
    "Visit",
    "continuity",
    "deliveries",
    "index",
    "remotes",
    "upkeep",
]
