from typing import Any

from django import template

from memories import access
from memories.models import Batch

register = template.Library()

_LISTED = 200


@register.inclusion_tag("imports/batch_memories.html", takes_context=True)
def batch_memories(context: template.Context, batch: Batch) -> dict[str, Any]:
    """What a batch created, changed or asked to change, whether or not any of it still waits."""
    touched = batch.revisions.values("memory").union(batch.proposals.values("memory"))
    memories = access.visible(context["request"].actor).filter(pk__in=touched)
    listed = memories.select_related("project").defer("body").order_by("pk")[:_LISTED]
    return {"memories": listed, "total": memories.count()}
