"""0.4's two lists, as text."""

import re

from django.db.models import Count, QuerySet
from django.db.models.functions import Coalesce

from memories import access, drafts, names
from memories.actions.judgements import looks_done
from memories.actor import Actor
from memories.models import Memory, Status

_LISTED = 500
_NOTE_HEADING = re.compile(r"^## Status [A-Z]+ on (\d{4}-\d{2}-\d{2})", re.MULTILINE)


def in_projects_like(actor: Actor, project: str) -> QuerySet[Memory]:
    """0.4's project filter matches any part of the name, in any case."""
    found = access.served(actor).filter(raw=False).select_related("project", "author")
    if not project.strip():
        return found
    matching = access.projects(actor).filter(key__contains=names.fold(project.strip())[:200])
    exact = access.find_project(actor, project)
    return found.filter(project__in=[*matching, *([exact] if exact else [])])


def pending_oldest_first(actor: Actor, project: str) -> QuerySet[Memory]:
    pending = in_projects_like(actor, project).filter(status=Status.PENDING)
    return pending.order_by(Coalesce("status_at", "modified"), "pk")


def last_note(memory: Memory) -> str | None:
    """The day of its latest status note."""
    noted = [f"{memory.status_at:%Y-%m-%d}"] if memory.status_note and memory.status_at else []
    return max(noted + _NOTE_HEADING.findall(memory.body), default=None)


def _brief(memory: Memory) -> str:
    return " ".join((memory.description or memory.body[:400]).split())[:160]


def _pending_line(memory: Memory, proof: str) -> str:
    dates = f"open since {memory.status_at or memory.modified:%Y-%m-%d}"
    if noted := last_note(memory):
        dates += f", last note {noted}"
    line = f"- [{memory.project.name}] {memory.name} ({dates}): {_brief(memory)}"
    return f'{line}\n  looks done: "{" ".join(proof.split())}"' if proof else line


def pending(actor: Actor, project: str, limit: int, offset: int) -> str:
    found = pending_oldest_first(actor, project)
    total = found.count()
    if not total:
        return "(no pending memories)"
    offset = min(max(offset, 0), total)
    shown = drafts.as_seen_by(actor, found[offset : offset + min(max(limit, 1), 200)])
    proofs = looks_done(actor, shown)
    lines = [
        f"{total} pending, oldest first.",
        *(_pending_line(one, proofs.get(one.pk, "")) for one in shown),
    ]
    if offset + len(shown) < total:
        lines.append(f"More: list_pending(offset={offset + len(shown)}).")
    return "\n".join(lines)


def memories(actor: Actor, project: str) -> str:
    found = in_projects_like(actor, project)
    if not project.strip():
        counts = (
            found.values_list("project__name").annotate(count=Count("pk")).order_by("-count", "project__name")
        )
        return "\n".join(f"- {name}: {count} memories" for name, count in counts) or "(empty)"
    newest = drafts.as_seen_by(actor, found.order_by("-modified", "-pk")[: _LISTED + 1])
    lines = [f"- {memory.name} ({memory.modified:%Y-%m-%d}): {_brief(memory)}" for memory in newest[:_LISTED]]
    if len(newest) > _LISTED:
        lines.append(f"Only the newest {_LISTED} are listed. Use search_memory for the rest.")
    return "\n".join(lines) or "(empty)"
