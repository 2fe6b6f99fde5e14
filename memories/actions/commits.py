"""Commits of a default branch: proof for pending work, and news of what the project no longer uses."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Q
from django.utils import timezone

from memories import access, fields, limits
from memories.actions import pacing, store
from memories.actions.doubts import mark_all_stale
from memories.actions.projects import project_for_write
from memories.actions.reports import Report
from memories.actor import Actor
from memories.evidence import CLOCK_SLACK
from memories.models import Memory, Project, Status
from memories.models.upkeep import Commit, Doubt, Run
from memories.progress.replacements import read_replacement
from memories.search.weights import is_on


def record_commits(
    actor: Actor, project_name: str, given: Iterable[Mapping[str, Any]]
) -> tuple[int, list[Memory]]:
    """Each has a `sha`, a `message` and maybe a `date`. Returns how many were new, and what they made stale."""
    with store.writing():
        project = project_for_write(actor, fields.clean_field("project", project_name))
        commits = {commit.sha: commit for commit in (_commit(actor, project, one) for one in given)}
        known = set(project.commits.filter(sha__in=commits).values_list("sha", flat=True))
        new = Commit.objects.bulk_create(commit for sha, commit in commits.items() if sha not in known)
    report = Report(actor, Run.Kind.COMMITS)
    stale: list[Memory] = []
    for commit in new if is_on("migrations") else []:
        stale += _apply_migration(report, commit)
    return len(new), stale


def _commit(actor: Actor, project: Project, given: Mapping[str, Any]) -> Commit:
    now = timezone.now()
    message = fields.clean_text("message", given["message"], limit=limits.BODY_CHARS)[: limits.NOTE_CHARS]
    date = min(fields.clean_field("modified", given.get("date")) or now, now)
    return Commit(project=project, sha=given["sha"].lower(), message=message, date=date, sent_by=actor.user)


def is_reverted(commit: Commit) -> bool:
    undoing = Q(message__contains=f"reverts commit {commit.sha}") | Q(
        message__startswith=f'Revert "{commit.subject}"'
    )
    return Commit.objects.filter(undoing, project=commit.project_id, date__gte=commit.date).exists()


def _apply_migration(report: Report, commit: Commit) -> list[Memory]:
    replacement = read_replacement(commit.subject)
    if replacement is None or is_reverted(commit):
        return []
    # Its start is enough to narrow the search, and is the same in each spelling.
    needle = max(replacement.old, key=len)[:4]
    earlier = access.current(access.name_holders(report.actor, commit.project)).filter(
        Q(body__icontains=needle) | Q(description__icontains=needle),
        status=Status.ACTIVE,
        raw=False,
        modified__lte=commit.date + CLOCK_SLACK,
    )
    relying = [
        memory
        for chunk in pacing.chunks(earlier)
        for memory in chunk
        # A lesson learnt from this very commit is not outdated by it.
        if commit.sha[:7] not in memory.origin
        and replacement.is_relied_on(f"{memory.description}\n{memory.body}")
    ]
    reason = f"It relies on {' '.join(replacement.old)}, and {commit} says: “{commit.subject[:300]}”"
    return mark_all_stale(report, relying, Doubt.Kind.MIGRATION, commit.sha, reason)
