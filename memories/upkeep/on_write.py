"""What follows a write: its conflicts are found, and doubts about the text that it replaced are dropped."""

from django.db.models import Exists, OuterRef
from django_q.tasks import async_task

from memories import reputation
from memories.actions import doubts, outcomes, pacing, store
from memories.actor import Actor
from memories.models import Memory
from memories.models.upkeep import Doubt
from memories.search.weights import is_on
from memories.upkeep.conflicts.finding import examine_written

# More than this many at once is an import, which must not wait.
_WHILE_WAITING = 20


def after_write(memory_ids: list[int], **signal: object) -> None:
    if len(memory_ids) > _WHILE_WAITING:
        async_task("memories.upkeep.on_write.follow_up", memory_ids, save=False)
    else:
        _follow_up(list(Memory.objects.filter(pk__in=memory_ids).select_related("project").order_by("pk")))


def follow_up(memory_ids: list[int]) -> None:
    for start in range(0, len(memory_ids), 1_000):
        for chunk in pacing.chunks(Memory.objects.filter(pk__in=memory_ids[start : start + 1_000])):
            _follow_up(chunk)


def _follow_up(memories: list[Memory]) -> None:
    if is_on("conflicts"):
        examine_written(memories)
    if edited := [memory.pk for memory in memories if memory.version > 1]:
        doubted = Exists(Doubt.objects.filter(memory=OuterRef("pk"), settled_at=None))
        for memory in Memory.objects.filter(doubted, pk__in=edited):
            if memory.doubts.filter(settled_at=None).exclude(digest=reputation.digest_of(memory)).exists():
                _drop_outdated_doubts(memory.pk)


@store.writing()
def _drop_outdated_doubts(memory_id: int) -> None:
    memory = Memory.objects.select_related("project").get(pk=memory_id)
    actor = Actor.job("upkeep")
    outdated = memory.doubts.filter(settled_at=None).exclude(digest=reputation.digest_of(memory))
    doubts.lapse(actor, memory, outdated.order_by("pk"), "Its text was revised", same_text=False)
    if memory.outcomes.exists():
        outcomes.restate(actor, memory, "Its text was revised")
