"""What is deleted at its source goes here too, and stays away."""

from django.db.models import Q, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from connectors.models.sources import Mapping, WebhookDelivery
from connectors.sources import changes
from connectors.sources.changes import Change, Post, Remember
from connectors.sources.items import item_for
from memories import actions
from memories.actions.erase import erase_memories, wipe_leftovers
from memories.actor import Actor
from memories.models import Memory, Review

_CHUNK = 25
_CHUNKS_A_JOB = 100


def without_deleted(mapping: Mapping, found: list[Change]) -> list[Change]:
    """Leave out whatever carries the text of a deleted post, or of a part of one."""
    owners = {post.key: post.part_of for post in found if isinstance(post, Post)}
    keys = {change.key for change in found if isinstance(change, Post | Remember)} | set(owners.values())
    deleted = set(mapping.items.filter(key__in=keys).exclude(deleted_at=None).values_list("key", flat=True))
    return [
        change
        for change in found
        if not (isinstance(change, Post | Remember) and deleted & {change.key, owners.get(change.key)})
    ]


def scrub(deliveries: QuerySet[WebhookDelivery]) -> None:
    """Failed deliveries keep their text for a replay. Waiting ones lose theirs as soon as their turn comes."""
    for delivery in deliveries.filter(state=WebhookDelivery.State.FAILED).select_related("mapping"):
        held = changes.load(delivery.changes)
        kept = without_deleted(delivery.mapping, held)
        if not kept:
            delivery.state, delivery.changes, delivery.error = WebhookDelivery.State.DONE, None, ""
            delivery.save()
        elif kept != held:
            delivery.changes = changes.dump(kept)
            delivery.save()


def delete_post(actor: Actor, mapping: Mapping, key: str) -> None:
    item_for(mapping, key).save()
    items = mapping.items.filter(Q(key=key) | Q(part_of=key), deleted_at=None)
    memory_ids = list(items.exclude(memory=None).values_list("memory", flat=True))
    items.update(deleted_at=timezone.now(), digest="", asked_by="")
    _erase(actor, memory_ids, "What it was made from was deleted at its source.")
    scrub(mapping.deliveries.all())


def _erase(actor: Actor, memory_ids: list[int], reason: str) -> None:
    # What the server proposed from it is only a copy, and goes too. Once approved, it is flagged instead.
    copies = Memory.objects.filter(derived_from__in=memory_ids, author=actor.user)
    unadopted = copies.exclude(review=Review.APPROVED).values_list("pk", flat=True)
    erase_memories(actor, [*memory_ids, *unadopted], reason=reason, wipe=False)


def start_erasing(mapping: Mapping) -> None:
    mapping.state = Mapping.State.ERASING
    mapping.save(update_fields=["state"])
    async_task(f"{__name__}.erase_mapping", mapping.pk)


def erase_mapping(mapping_id: int) -> None:
    """A job: all that the place brought in, a little at a time, and then the mapping itself."""
    for _ in range(_CHUNKS_A_JOB):
        with actions.writing():
            mapping = Mapping.objects.filter(pk=mapping_id, state=Mapping.State.ERASING).first()
            if mapping is None:
                return
            memory_ids = list(mapping.items.exclude(memory=None).values_list("memory", flat=True)[:_CHUNK])
            if not memory_ids:
                mapping.delete()
                break
            reason = "The channel or repository that it was made from was removed."
            _erase(Actor.job(mapping.connection.service), memory_ids, reason)
    else:
        async_task(f"{__name__}.erase_mapping", mapping_id)
        return
    wipe_leftovers()
