"""`{% told_again memory %}`: how often teammates had to repeat a memory."""

from typing import Any

from django import template

from memories.models import Memory, Status

register = template.Library()

# Once may be chance.
_OFTEN = 2


@register.inclusion_tag("parts/told_again.html")
def told_again(memory: Memory) -> dict[str, Any]:
    """In a list, prefetch `retellings__user`."""
    told = sorted(memory.retellings.all(), key=lambda retelling: retelling.created)
    is_current = memory.is_live and memory.status != Status.SUPERSEDED
    return {
        "memory": memory,
        "count": len(told),
        "people": sorted({retelling.user.username for retelling in told}),
        "last": told[-1].created if told else None,
        "suggests_pin": len(told) >= _OFTEN and is_current and not memory.pinned,
    }
