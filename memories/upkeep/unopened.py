"""The notes that agents are often offered as one line, and never open."""

from django.db.models import Count, Exists, OuterRef, Q

from memories import access
from memories.actor import Actor
from memories.models import DeliveryMode, Memory, Status
from memories.models.deliveries import Delivery
from memories.models.upkeep import Outcome

OFTEN = 10


def often_unopened(actor: Actor, limit: int) -> list[tuple[Memory, int]]:
    """Of the memories that the actor reviews, those given most often as a line and never opened or found helpful."""
    helped = Outcome.objects.filter(memory=OuterRef("pk"), good=True)
    reviewed = (
        access.served(actor)
        .filter(project__in=access.reviewed_projects(actor), pinned=False)
        .exclude(Q(status=Status.SUPERSEDED) | Q(delivery=DeliveryMode.SEARCH) | Exists(helped))
    )
    counts = (
        Delivery.objects.filter(whole=False, memory__in=reviewed.values("pk"))
        .values("memory")
        .annotate(given=Count("pk"), opened=Count("opened_at"))
        .filter(given__gte=OFTEN, opened=0)
        .order_by("-given", "memory")
        .values_list("memory", "given")[:limit]
    )
    given = dict(counts)
    memories = Memory.objects.select_related("project").in_bulk(given)
    return [(memories[memory_id], count) for memory_id, count in given.items()]
