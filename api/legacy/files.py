"""`/api/import` and `/api/sync`."""

import logging
import re
from typing import Any

from django.http import JsonResponse

from connectors.formats.notes import read_note
from memories import access, actions, limits, links
from memories.actions import Result
from memories.actor import READ, WRITE, Actor
from memories.errors import Invalid, Refusal
from memories.models import Status, Trust
from memories.models.index import Section
from memories.redaction import mask
from memories.sync.edits import sync

logger = logging.getLogger(__name__)

_INDEX_FILES = ("MEMORY.md", "README.md")
# 0.4's hook cannot split a batch, so one huge note must not keep the others out. This is read into memory whole.
BATCH_BYTES = 32 * 1024 * 1024


def _totals(actor: Actor, changed: int) -> dict[str, int]:
    """Counts of what the caller is served. Nothing is ever pruned: a missing file deletes no memory."""
    totals = dict.fromkeys(("pruned", "memories", "chunks", "links", "broken_links", "pending"), 0)
    if READ in actor.scopes:
        served = access.served(actor)
        edges = links.edges_from(actor, served)
        broken = sum(edge.target_id is None for edge in edges)
        totals |= {
            "memories": served.count(),
            "chunks": Section.objects.filter(document__memory__in=served, document__proposal=None).count(),
            "links": len(edges) - broken,
            "broken_links": broken,
            "pending": served.filter(status=Status.PENDING).count(),
        }
    return {"changed": changed, **totals}


def _is_note_path(path: Any) -> bool:
    if not isinstance(path, str) or not path.isprintable() or re.match(r"[/\\]|[A-Za-z]:", path):
        return False
    return path.lower().endswith(".md") and ".." not in re.split(r"[/\\]", path)


def _import_file(actor: Actor, path: str, content: Any) -> dict[str, Any]:
    if not isinstance(content, str):
        raise Invalid("'content' must be text.")
    if re.split(r"[/\\]", path)[-1] in _INDEX_FILES:
        return {"result": "skipped"}
    if len(content) > limits.REQUEST_BYTES:  # Too long even to parse while the write lock is held.
        raise Invalid(f"The note has {len(content):,} characters; the limit is {limits.BODY_CHARS:,}.")
    try:
        given = read_note(path, content)
    except ValueError:  # An empty note: there is nothing to store, and nothing to send again.
        return {"result": "skipped"}
    dropped = [name for name in ("review", "trust") if name == "review" or given.get(name) == Trust.VERIFIED]
    dropped = [name for name in dropped if given.pop(name, None)]
    written = actions.save_memory(actor, given, reason=mask(f"Imported from {path}")[:200], slug_name=True)
    return {"result": written.result.value, "notice": written.notice} | (
        {"dropped": dropped} if dropped else {}
    )


def import_files(actor: Actor, files: list[dict[str, Any]] | None = None) -> Any:
    access.require(actor, WRITE)
    if len(files or ()) > limits.BATCH:
        raise Invalid(f"'files' has more than the limit of {limits.BATCH} items.")
    results: list[dict[str, Any]] = []
    failure: Refusal | None = None
    unfit: dict[Any, Refusal] = {}
    with actions.writing():
        for file in files or ():
            path = file.get("path")
            if not _is_note_path(path):
                failure = Invalid("invalid path in batch")
                results.append({"error": mask(f"invalid path: {path!a}")})
                continue
            try:
                results.append(
                    {"ok": True, "path": path, **_import_file(actor, str(path), file.get("content"))}
                )
            except Refusal as refusal:
                results.append({"error": refusal.message, "path": path, "result": "failed"})
                if isinstance(refusal, Invalid) and isinstance(file.get("content"), str):
                    unfit[path] = refusal
                else:
                    failure = failure or refusal
    if len(unfit) == len(results):
        failure = next(iter(unfit.values()), None)
    if failure:
        return JsonResponse({"error": failure.message, "results": results}, status=failure.status)
    # A bad note is logged, not refused: 0.4's hook would silently resend that batch for ever, and no later one.
    for path, cause in unfit.items():
        text = f"could not sync the note {path:.300}: {cause.message}"
        logger.warning("%s %s", actor.user, mask(text))
        actions.log_event(actor, text)
    changed = sum(result["result"] in (Result.CREATED, Result.REVISED, Result.PROPOSED) for result in results)
    return {"ok": True, "sync": _totals(actor, changed), "results": results}


def sync_route(actor: Actor) -> dict[str, int]:
    access.require(actor, WRITE)
    # The files are the operator's, and they hold memories that other callers may not see.
    counts = sync().counts if access.is_admin(actor) else {}
    return _totals(actor, sum(count for result, count in counts.items() if result != Result.UNCHANGED))
