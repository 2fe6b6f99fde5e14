"""What is known of each memory before any prompt. Each process keeps it, and reloads only what has changed."""

import datetime as dt
from typing import Any, NamedTuple

import numpy as np
from django.db.models import OuterRef, Subquery

from memories.models import DeliveryMode, Layer, Memory, Status, Trust, Type
from memories.models.deliveries import Recall
from memories.search import catalogue, texts

_RULE_TAGS = frozenset(("rule", "preference"))
# A note counts as learnt on the branch of its author's last prompt, if it is saved within this time.
_SAME_WORK = dt.timedelta(hours=12)


class Traits(NamedTuple):
    """Arrays indexed by memory id."""

    modified: np.ndarray
    author: np.ndarray
    # The branch on which it was learnt, as `texts.label` numbers it.
    branch: np.ndarray
    rule: np.ndarray
    imported: np.ndarray
    # A commit's own message, which no model has made into a lesson.
    commit: np.ndarray
    lead_only: np.ndarray
    search_only: np.ndarray
    superseded: np.ndarray
    resolved: np.ndarray
    stale: np.ndarray
    strength: np.ndarray


_table: tuple[catalogue.Mark, np.ndarray] = (None, np.zeros((len(Traits._fields), 1)))


def traits(size: int) -> Traits:
    """For at least the memory ids below `size`. The arrays are never changed in place."""
    global _table
    known_mark, table = _table
    mark = catalogue.latest_mark()
    if mark is None or mark != known_mark or table.shape[1] < size:
        changed = catalogue.changed_since(known_mark)
        rows = _rows(changed)
        grown = np.zeros((len(table), max(size, table.shape[1], max(rows, default=0) + 1)))
        if changed is not None:
            grown[:, : table.shape[1]] = table
        if rows:
            grown[:, list(rows)] = np.array(list(rows.values()), float).T
        table = grown
        _table = (mark, table)
    return Traits(*table)


def is_imported(batch_id: int | None, source: str) -> bool:
    """Past sessions are captured as a batch too, but what they left is the team's own learning."""
    return bool(batch_id) and source != "capture"


def _rows(changed: list[int] | None) -> dict[int, list[Any]]:
    worked_on = Recall.objects.filter(
        user=OuterRef("author"),
        project=OuterRef("project"),
        created__lte=OuterRef("created"),
        created__gte=OuterRef("created") - _SAME_WORK,
    )
    memories = Memory.objects.filter(raw=False, **({} if changed is None else {"pk__in": changed}))
    columns = memories.annotate(
        worked_on=Subquery(worked_on.order_by("-created").values("branch")[:1])
    ).values_list(
        *("pk", "modified", "author", "branch", "worked_on", "type", "tags", "batch", "source"),
        *("delivery", "status", "trust", "strength", "layer"),
        named=True,
    )
    return {row.pk: _row(row) for row in columns.iterator()}


def _row(row: Any) -> list[Any]:
    return [
        row.modified.timestamp(),
        row.author,
        texts.label(row.branch or (not row.batch and row.worked_on) or ""),
        row.type in (Type.FEEDBACK, Type.USER) or not _RULE_TAGS.isdisjoint(row.tags),
        is_imported(row.batch, row.source),
        row.source == "git" and row.layer == Layer.EPISODIC,
        row.delivery == DeliveryMode.LEAD,
        row.delivery == DeliveryMode.SEARCH,
        row.status == Status.SUPERSEDED,
        row.status == Status.RESOLVED,
        row.trust == Trust.STALE,
        row.strength,
    ]
