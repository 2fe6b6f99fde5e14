"""The lists of memories and of open work, as text in the shapes of Hippocampus 0.4."""

import re

from django.db.models import Count, QuerySet
from django.db.models.functions import Coalesce

from memories import access, drafts, lookup, names, recall
from memories.actions.judgements import looks_done
from memories.actor import Actor
from memories.errors import Invalid
from memories.models import Memory, Status

PAGE = 50
_LONGEST_PAGE = 200
_LINE_CHARS = 160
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
    return " ".join((memory.description or memory.body[:400]).split())[:_LINE_CHARS]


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
    shown = drafts.as_seen_by(actor, found[offset : offset + min(max(limit, 1), _LONGEST_PAGE)])
    proofs = looks_done(actor, shown)
    lines = [
        f"{total} pending, oldest first.",
        *(_pending_line(one, proofs.get(one.pk, "")) for one in shown),
    ]
    if offset + len(shown) < total:
        lines.append(f"More: list_pending(offset={offset + len(shown)}).")
    return "\n".join(lines)


def _nothing_in(actor: Actor, project: str) -> str:
    near = "" if access.find_project(actor, project) else lookup.near_project(actor, project)
    return f"(empty) Did you mean the project '{near}'?" if near else "(empty)"


def memories(actor: Actor, project: str, limit: int = PAGE, offset: int = 0) -> str:
    """A page of the project's memories, newest first. Without a project, a page of the projects."""
    found = in_projects_like(actor, project)
    offset = max(offset, 0)
    page = slice(offset, offset + min(max(limit, 1), _LONGEST_PAGE))
    if project.strip():
        total = found.count()
        shown = drafts.as_seen_by(actor, found.order_by("-modified", "-pk")[page]) if offset < total else []
        lines = [
            f"- {one.name} ({one.modified:%Y-%m-%d}): {_mark(one)}{recall.line_of(one)[:_LINE_CHARS]}"
            for one in shown
        ]
    else:
        counts = (
            found.values_list("project__name").annotate(count=Count("pk")).order_by("-count", "project__name")
        )
        total = len(counts)
        lines = [f"- {name}: {count} memories" for name, count in list(counts)[page]]
    if not total:
        return _nothing_in(actor, project)
    if (following := offset + len(lines)) < total:
        lines.append(
            f"More: {following:,} of {total:,} so far. Call again with offset={following}, or search."
        )
    return "\n".join(lines) or f"There are only {total:,}."


def _mark(memory: Memory) -> str:
    return "SUPERSEDED: " if memory.status == Status.SUPERSEDED else "REPORTED WRONG: " * memory.wrong


def briefing(actor: Actor, project: str, branch: str) -> str:
    """What a hook gives when a session starts, for an agent that has no hooks."""
    if not project.strip():
        raise Invalid("A briefing needs 'project': the repository's name.")
    told = recall.briefing(actor, project.strip(), branch=branch.strip(), record=True).context
    if near := not access.find_project(actor, project) and lookup.near_project(actor, project):
        return f"{told}\nThere is no such project. Did you mean '{near}'?".lstrip()
    return told or "(empty)"
