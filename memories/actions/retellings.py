"""Counting that a person had to tell an agent what a memory already says."""

import datetime as dt

from django.utils import timezone

from memories import access, fields
from memories.actions import store
from memories.actor import Actor
from memories.models import Retelling


@store.writing()
def record_retelling(actor: Actor, memory_id: int, session: str, at: dt.datetime | None = None) -> bool:
    """A session counts once for a memory, and not for one that it wrote. True if this one is news."""
    memory = access.writable_memory(actor, memory_id)
    session, now = fields.clean_field("session", session), timezone.now()
    if session and (memory.session, memory.author_id) == (session, actor.user.pk):
        return False
    _, is_new = Retelling.objects.get_or_create(
        memory=memory, user=actor.user, session=session, defaults={"created": min(at or now, now)}
    )
    return is_new
