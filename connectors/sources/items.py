"""From a post's key to its memory."""

from connectors.models.sources import Mapping, SourceItem
from memories import names
from memories.models import Memory


def item_for(mapping: Mapping, key: str) -> SourceItem:
    """A new one is not saved yet."""
    if item := mapping.items.select_related("memory").filter(key=key).first():
        return item
    # `sync --full` brings raw memories back without their items.
    name = mapping.memory_name(key)
    orphans = Memory.objects.filter(slug=names.slug(name), name=name, project=mapping.project, raw=True)
    unclaimed = orphans.exclude(pk__in=SourceItem.objects.filter(memory__in=orphans).values("memory"))
    return SourceItem(mapping=mapping, key=key, memory=unclaimed.first())
