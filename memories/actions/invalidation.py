"""Marking memories stale on a client's word: cited code has changed, or a pattern is out of date."""

import re
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import QuerySet

from memories import access, fields, limits, names
from memories.actions import doubts, pacing, store
from memories.actions.reports import Report
from memories.actor import WRITE, Actor
from memories.errors import Invalid
from memories.models import Memory, Status, Trust
from memories.models.upkeep import Doubt, Run
from memories.search.weights import is_on
from memories.text import prose


def _current(actor: Actor, project: str) -> QuerySet[Memory]:
    found = access.current(access.served(actor)).filter(raw=False).exclude(status=Status.RESOLVED)
    return found.filter(project=access.find_project(actor, project)) if project else found


def citing(actor: Actor, project: str) -> QuerySet[Memory]:
    """The memories whose citations are worth checking."""
    return _current(actor, project).exclude(citations=[]).select_related("project", "author")


def citing_or_triggered(actor: Actor, project: str) -> QuerySet[Memory]:
    """Also the memories with a trigger. Those of `team` fire in every repository."""
    triggered = (_current(actor, project) | _current(actor, names.TEAM_PROJECT)).exclude(triggers=[])
    return citing(actor, project) | triggered.exclude(wrong=True)


@store.writing()
def report_changed_code(
    actor: Actor, project: str, commit: str, changed: Iterable[Mapping[str, Any]], intact: Iterable[int] = ()
) -> list[Memory]:
    """`changed` names citations by `memory`, `path` and `line`. Returns the memories that went stale.

    An `intact` memory that was stale only for an edit which was never committed is trusted again.
    """
    access.require_writer(actor, access.get_project(actor, project))
    changed = list(changed) if is_on("citations") else []
    memories = citing(actor, project).in_bulk([*(one["memory"] for one in changed), *intact])
    report = Report(actor, Run.Kind.CHECK)
    stale = {
        one["memory"]: memories[one["memory"]]
        for one in changed
        if one["memory"] in memories and _mark(report, memories[one["memory"]], one, commit)
    }
    for memory in filter(None, map(memories.get, intact)):
        found = memory.doubts.filter(kind=Doubt.Kind.CODE, settled_at=None).order_by("pk")
        unfounded = [doubt for doubt in found if not doubt.details["committed"]]
        doubts.lapse(actor, memory, unfounded, "The cited code is as it was")
    return list(stale.values())


def _mark(report: Report, memory: Memory, change: Mapping[str, Any], commit: str) -> bool:
    place = (change["path"], change["line"])
    cited = next((one for one in memory.citations if (one["path"], one["line"]) == place), None)
    if cited is None:
        return False
    now = fields.clean_field("citations", [change["now"]])[0] if change.get("now") else None
    committed = change.get("committed", True)
    when = f" as of commit {commit[:12]}" if commit and committed else ""
    reason = f"The code that it cites at {cited['path']}:{cited['line']} has changed{when}."
    cause = f"{place} {cited['text']}"
    details = {"cited": cited, "now": now, "committed": committed}
    return doubts.mark_stale(report, memory, Doubt.Kind.CODE, cause, reason, **details)


def _matches(pieces: list[re.Pattern[str]], memory: Memory) -> bool:
    paths = [citation["path"] for citation in memory.citations]
    text = prose.fold("\n".join([memory.name, memory.description, memory.body, *memory.tags, *paths]))
    if not pieces[0].search(text):
        return False
    # Piece by piece, since one expression with several `.*` can take for ever.
    for line in text.splitlines():
        at = 0
        if all((found := piece.search(line, at)) and (at := found.end()) for piece in pieces):
            return True
    return False


def _pieces(pattern: str) -> list[re.Pattern[str]]:
    """Whole words in any letter case, where `*` stands for any part of a line."""
    folded = prose.fold(pattern)
    if sum(map(str.isalnum, folded)) < 2:
        raise Invalid("'pattern' needs at least two letters or digits.")
    pieces = [r"\s+".join(map(re.escape, piece.split(" "))) for piece in prose.one_line(folded).split("*")]
    pieces[0] = pieces[0] and rf"(?<![a-z0-9]){pieces[0]}"
    pieces[-1] = pieces[-1] and rf"{pieces[-1]}(?![a-z0-9])"
    return [re.compile(piece) for piece in pieces if piece]


def invalidate(
    actor: Actor, pattern: str, *, project: str = "", reason: str = "", dry_run: bool = False
) -> list[Memory]:
    """Mark stale what mentions `pattern`, in one project or in all that the actor writes to."""
    pattern = fields.clean_text("pattern", pattern, limit=limits.LABEL_CHARS, one_line=True)
    reason = fields.clean_text("reason", reason, limit=limits.LABEL_CHARS, one_line=True)
    pieces = _pieces(pattern)
    access.require(actor, WRITE)
    if project:
        access.require_writer(actor, access.get_project(actor, project))
    writable = [one for one in access.projects(actor) if access.can_write(actor, one)]
    trusted = _current(actor, project).filter(project__in=writable).exclude(trust=Trust.STALE)
    found = [memory for chunk in pacing.chunks(trusted) for memory in chunk if _matches(pieces, memory)]
    if dry_run:
        return found
    text = f"{actor.user} invalidated “{pattern}”" + (f": {reason}" if reason else ".")
    report = Report(actor, Run.Kind.INVALIDATE)
    return doubts.mark_all_stale(report, found, Doubt.Kind.INVALIDATED, str(uuid.uuid4()), text)
