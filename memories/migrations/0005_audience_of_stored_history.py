"""Works out, for the history that is already stored, who could see each memory at the time."""

import datetime as dt
from collections import defaultdict
from itertools import groupby
from typing import Any

from django.apps.registry import Apps
from django.db import migrations

from memories.names import fold

_NEVER = dt.datetime.max.replace(tzinfo=dt.UTC)
_CHUNK = 500


class _Restrictions:
    """When each project was restricted, as the audit log tells it."""

    def __init__(self, apps: Apps) -> None:
        self.now = dict(apps.get_model("memories", "Project").objects.values_list("pk", "restricted"))
        self.switches = defaultdict(list)
        events = apps.get_model("memories", "Event").objects.filter(text__startswith="set restricted to ")
        for project, at, text in events.order_by("created", "pk").values_list("project", "created", "text"):
            self.switches[project].append((at, text.endswith("true")))

    def throughout(self, project: int | None, start: dt.datetime, end: dt.datetime) -> bool:
        """Whether it was restricted from the start to the end of that time."""
        if project is None:
            return True
        switches = self.switches[project]
        earlier = [restricted for at, restricted in switches if at <= start]
        at_start = earlier[-1] if earlier else not switches[0][1] if switches else self.now[project]
        if end is _NEVER and not self.now[project]:
            return False
        return at_start and all(restricted for at, restricted in switches if start < at <= end)

    def last_opened(self, project: int) -> dt.datetime | None:
        return None if self.now[project] or not self.switches[project] else self.switches[project][-1][0]


def _stamp(model: Any, ids_by_audience: dict[Any, list[int]]) -> None:
    for (project, restricted, readers), ids in ids_by_audience.items():
        for start in range(0, len(ids), _CHUNK):
            model.objects.filter(pk__in=ids[start : start + _CHUNK]).update(
                project_then=project, restricted_then=restricted, readers_then=readers
            )


def _readers(snapshot: dict[str, Any]) -> str:
    return (
        "author"
        if snapshot.get("private")
        else "team"
        if snapshot.get("review") == "approved"
        else "reviewers"
    )


def _history(apps: Apps, restrictions: _Restrictions) -> None:
    Revision, Proposal = (apps.get_model("memories", name) for name in ("Revision", "Proposal"))
    by_key = dict(apps.get_model("memories", "Project").objects.values_list("key", "pk"))
    proposed = defaultdict(list)
    for memory, *proposal in Proposal.objects.values_list("memory", "pk", "created", "decided_at"):
        proposed[memory].append(proposal)
    revisions, proposals = defaultdict(list), defaultdict(list)
    rows = Revision.objects.order_by("memory", "version").values_list(
        "memory", "memory__project", "pk", "created", "snapshot"
    )
    for (memory, home), group in groupby(rows.iterator(100), key=lambda row: row[:2]):
        steps = [
            (pk, at, by_key.get(fold(str(state.get("project")))), _readers(state))
            for _, _, pk, at, state in group
        ]
        steps[-1] = (*steps[-1][:2], home, steps[-1][3])
        for (pk, at, project, readers), until in zip(
            steps, [*(step[1] for step in steps[1:]), _NEVER], strict=True
        ):
            revisions[project, restrictions.throughout(project, at, until), readers].append(pk)
        for pk, at, decided in proposed[memory]:
            project = next((step for step in reversed(steps) if step[1] <= at), steps[0])[2]
            proposals[project, restrictions.throughout(project, at, decided or _NEVER), "team"].append(pk)
    _stamp(Revision, revisions)
    _stamp(Proposal, proposals)


def _memberships(apps: Apps, restrictions: _Restrictions) -> None:
    events = apps.get_model("memories", "Event").objects
    for member in apps.get_model("memories", "Membership").objects.select_related("user"):
        if opened := restrictions.last_opened(member.project_id):
            joined = events.filter(
                project=member.project_id, text__startswith=f"made {member.user.username} a "
            )
            member.joined_while_open = not joined.filter(created__lt=opened).exists()
            member.save(update_fields=["joined_while_open"])


def _resumptions(apps: Apps) -> None:
    Resumption = apps.get_model("memories", "Resumption")
    resumed = apps.get_model("memories", "Handoff").objects.exclude(resumed_by=None).exclude(resumed_at=None)
    Resumption.objects.bulk_create(
        Resumption(handoff_id=pk, user_id=user, at=at)
        for pk, user, at in resumed.values_list("pk", "resumed_by", "resumed_at")
    )


def fill(apps: Apps, schema_editor: Any) -> None:
    restrictions = _Restrictions(apps)
    _history(apps, restrictions)
    _memberships(apps, restrictions)
    _resumptions(apps)


class Migration(migrations.Migration):
    dependencies = [("memories", "0004_audience_and_guests")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
