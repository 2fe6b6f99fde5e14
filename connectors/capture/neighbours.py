"""On the server: the stored notes that a machine's model reads before it drafts, and before it places a draft."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Left

from memories import access, names, search
from memories.actor import Actor
from memories.models import DeliveryMode, Memory, Status

from .placing import NEAREST

NEWEST = 2_000
OPENING_CHARS = 350


def _current(actor: Actor, project_name: str) -> QuerySet[Memory]:
    projects = filter(None, (access.find_project(actor, name) for name in (project_name, names.TEAM_PROJECT)))
    return access.served(actor).filter(project__in=projects, status=Status.ACTIVE, raw=False)


def newest(actor: Actor, project_name: str) -> list[Mapping[str, Any]]:
    """The start of each current note that a session could outdate. A document follows its own source."""
    notes = _current(actor, project_name).filter(delivery=DeliveryMode.AUTO).order_by("-modified", "-pk")
    return list(notes.values("id", "description", opening=Left("body", OPENING_CHARS))[:NEWEST])


def nearest(actor: Actor, project_name: str, text: str, first: Sequence[int] = ()) -> list[Memory]:
    """The current notes of the project, and of the whole team, that are most like a draft, after `first`."""
    named = _current(actor, project_name).filter(pk__in=first).select_related("project", "author")
    projects = [project_name, names.TEAM_PROJECT]
    found = search.similar(actor, text, limit=NEAREST, projects=projects, status=Status.ACTIVE)
    return list(dict.fromkeys([*named.order_by("pk"), *(one.memory for one in found)]))[:NEAREST]
