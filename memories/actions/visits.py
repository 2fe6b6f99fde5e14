"""Noting that a person read a project's handbook."""

import datetime as dt

from django.utils import timezone

from memories import access
from memories.actions import store
from memories.actor import READ, Actor
from memories.models import Visit

# Readings closer together than this are one visit, so neither a reload nor lunch empties the news.
PAUSE = dt.timedelta(hours=8)


@store.writing()
def record_visit(actor: Actor, project: str) -> dt.datetime | None:
    """Returns when the visit before this one ended, if there was one."""
    access.require(actor, READ)
    now = timezone.now()
    visit, _ = Visit.objects.get_or_create(
        user=actor.user, project=access.get_listed_project(actor, project), defaults={"latest": now}
    )
    if now - visit.latest > PAUSE:
        visit.previous = visit.latest
    visit.latest = now
    visit.save(update_fields=["latest", "previous"])
    return visit.previous
