"""Keeping the review queue short. What is shelved leaves the queue, and still serves its author."""

import datetime as dt
from functools import partial

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories import access
from memories.actions import store
from memories.actions.batches import run_each
from memories.actor import Actor
from memories.models import Memory, Proposal
from memories.models.deliveries import Delivery

UNUSED_DAYS = 30
# A person typed these, or chose the files, and is owed an answer however long it takes.
PEOPLES_SOURCES = ("web", "admin", "import", "mirror")


def _unused_memories(actor: Actor, since: dt.datetime) -> QuerySet[Memory]:
    waiting = access.awaiting_review(actor).exclude(source__in=PEOPLES_SOURCES)
    return waiting.filter(Q(last_served_at=None) | Q(last_served_at__lt=since), updated__lt=since)


def _shelve_memory(actor: Actor, memory_id: int, since: dt.datetime) -> None:
    # Asked again under the write lock: it may have been decided or served since it was listed.
    if memory := _unused_memories(actor, since).filter(pk=memory_id).first():
        reason = f"It served nobody for {UNUSED_DAYS} days"
        store.apply(actor, memory, {"shelved_at": timezone.now()}, action="shelved", reason=reason)


@store.writing()
def _shelve_revisions(actor: Actor, since: dt.datetime) -> int:
    waiting = access.proposals_awaiting_review(actor).exclude(source__in=PEOPLES_SOURCES)
    # A line in a briefing is no use until it is opened.
    used = Delivery.objects.filter(Q(whole=True) | Q(opened_at__isnull=False), created__gte=since)
    unused = waiting.filter(created__lt=since).exclude(deliveries__in=used)
    successors = {pk: changes.get("superseded_by") for pk, changes in unused.values_list("pk", "changes")}
    # A proposed supersession counts as used when its successor was served.
    serving = Memory.objects.filter(pk__in=successors.values(), last_served_at__gte=since).in_bulk()
    ids = [pk for pk, successor in successors.items() if successor not in serving]
    return Proposal.objects.filter(pk__in=ids).update(shelved_at=timezone.now())


def shelve_unused() -> int:
    """The daily job: shelve each machine's proposal that has long served nobody. Returns how many."""
    actor = Actor.job("queue")
    since = timezone.now() - dt.timedelta(days=UNUSED_DAYS)
    unused = list(_unused_memories(actor, since).values_list("pk", "name"))
    report = run_each((name, partial(_shelve_memory, actor, pk, since)) for pk, name in unused)
    return report.done + _shelve_revisions(actor, since)
