"""Following `superseded_by`. Each walk ends, even on a circle that an earlier release stored."""

from collections.abc import Iterator

from memories.models import Memory


def line_from(memory_id: int | None) -> Iterator[int]:
    """This id, then its successor's, and so on."""
    passed = set()
    while memory_id and memory_id not in passed:
        yield memory_id
        passed.add(memory_id)
        memory_id = Memory.objects.filter(pk=memory_id).values_list("superseded_by", flat=True).first()


def leads_to(memory_id: int | None, other_id: int) -> bool:
    return other_id in line_from(memory_id)
