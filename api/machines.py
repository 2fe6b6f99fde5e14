"""Keeping track of the machines that connect."""

import datetime as dt
from contextlib import suppress

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone

from api import tokens
from api.models.machines import DETAIL_CHARS, NAME_CHARS, Machine
from memories import access, actions, fields
from memories.actor import Actor

# CI runners come with a new name each time.
MACHINES_PER_USER = 50
_MOST_AGENTS = 8
_NOTE_CONTACT_EVERY = dt.timedelta(minutes=1)


def visible_machines(actor: Actor) -> QuerySet[Machine]:
    return access.own_unless_admin(actor, Machine.objects.select_related("user").order_by("-last_contact"))


def note_contact(
    actor: Actor,
    name: str,
    version: str = "",
    system: str = "",
    agent: str = "",
    *,
    secret: str = "",
    at_once: bool = False,
) -> None:
    """`secret` is that of the token with which it called. Unless `at_once`, a repeat within a minute is not noted."""
    name = fields.clean_text("name", name, limit=NAME_CHARS, one_line=True)
    version, system, agent = (
        fields.clean_text("machine", text, limit=DETAIL_CHARS, one_line=True)
        for text in (version, system, agent)
    )
    own, now = Machine.objects.filter(user=actor.user), timezone.now()
    known = own.filter(name=name).first()
    agents = sorted({*(known.agents if known else []), agent} - {""})[:_MOST_AGENTS]
    is_recent = known and not at_once and abs(now - known.last_contact) < _NOTE_CONTACT_EVERY
    if known and is_recent and (known.version, known.agents) == (version, agents):
        return
    # A full disk must not keep a session from starting.
    with suppress(DatabaseError), actions.writing():
        details = {"version": version, "system": system, "agents": agents, "last_contact": now}
        machine, is_new = own.update_or_create(user=actor.user, name=name, defaults=details)
        machine.tokens.add(*tokens.with_secret(secret))
        if is_new:
            oldest = own.order_by("-last_contact").values_list("pk", flat=True)[MACHINES_PER_USER:]
            own.filter(pk__in=list(oldest)).delete()
