"""Imports of uploaded files. A small one is done within its request; a long one runs on django-q2."""

import datetime as dt
import logging
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from connectors.formats import detection, notes
from connectors.formats.documents import PastLimit, Unreadable
from connectors.formats.sources import MIB, open_tree
from connectors.importing import running
from connectors.importing.reading import Reading
from connectors.importing.report import FAILED, Report, printable
from connectors.importing.storing import SOURCE, Importer
from connectors.models.imports import Upload
from memories import access, actions, fields, limits, names
from memories.actor import READ, WRITE, Actor
from memories.errors import Clash, Invalid, NotFound, TooLarge

logger = logging.getLogger(__name__)

UPLOAD_BYTES = 1024 * MIB
WAITING_UPLOADS = 5
_AT_ONCE_BYTES = 256 * 1024
_KEPT_OUTCOMES = 500
_KEPT_FOR = dt.timedelta(days=30)
_GIVEN_UP_AFTER = dt.timedelta(days=1)
_OPEN = (Upload.State.QUEUED, Upload.State.RUNNING)


def own(actor: Actor) -> QuerySet[Upload]:
    """A report names private memories, so it is its author's alone, and never reaches past a token's projects."""
    uploads = Upload.objects.filter(author=actor.user.pk)
    uploads = uploads.filter(Q(batch=None) | Q(batch__in=access.batches(actor).values("pk")))
    return uploads if actor.projects is None else uploads.filter(reach=_reach(actor))


def under_way(actor: Actor) -> QuerySet[Upload]:
    return own(actor).filter(state__in=_OPEN).order_by("pk")


def get(actor: Actor, upload_id: int) -> Upload:
    if upload := own(actor).filter(pk=upload_id).first():
        upload.items = _still_visible(actor, upload.items)
        return upload
    raise NotFound("There is no such import.")


def _still_visible(actor: Actor, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Without the memories that have since gone out of the author's sight, such as into a restricted project."""
    ids = [item["id"] for item in items if item["id"]]
    reading = replace(actor, scopes=actor.scopes | {READ})
    seen = set(access.visible(reading).filter(pk__in=ids).values_list("pk", flat=True))
    hidden = {name for name in {item["project"] for item in items} if _is_hidden(actor, name)}
    return [
        item
        for item in items
        if item["result"] == FAILED
        or (item["project"] not in hidden and (item["id"] is None or item["id"] in seen))
    ]


def _is_hidden(actor: Actor, project: str) -> bool:
    return bool(project and access.project_named(project) and not access.find_project(actor, project))


def check_size(size: int) -> None:
    if size > UPLOAD_BYTES:
        raise TooLarge(
            f"The upload is past the limit of {UPLOAD_BYTES // MIB:,} MB. Use `hippocampus import`."
        )


def pasted_name(text: str) -> str:
    """Each paste is a document of its own: a second one is no edit of the first."""
    return f"pasted-{names.text_digest(printable(text, len(text)))[:8]}.txt"


def start(
    actor: Actor,
    name: str,
    chunks: Iterable[bytes],
    *,
    project: str = "",
    format: str = "",
    dry_run: bool = False,
) -> Upload:
    """Raises for what can be told at once: access, limits, and a file that is no format at all."""
    access.require(actor, WRITE)
    if format and format not in detection.FORMATS:
        raise Invalid(f"'format' must be one of: {', '.join(detection.FORMATS)}.")
    if project:
        with actions.writing():
            project = actions.ensure_project(actor, fields.clean_field("project", project)).name
            transaction.set_rollback(True)  # Only a check: the first memory makes the project.
    _tidy()
    if Upload.objects.filter(author=actor.user, state__in=_OPEN).count() >= WAITING_UPLOADS:
        raise Clash(f"You have {WAITING_UPLOADS} imports under way, which is the limit. Wait for one to end.")
    upload = Upload.objects.create(
        author=actor.user,
        name=printable(PureWindowsPath(name).name, limits.LABEL_CHARS) or "upload",
        project=project,
        format=format,
        dry_run=dry_run,
        scopes=sorted(actor.scopes),
        reach=_reach(actor),
    )
    try:
        is_small = _receive(upload, chunks) <= _AT_ONCE_BYTES
    except BaseException:
        _discard(upload)
        upload.delete()
        raise
    if is_small:
        run(upload.pk)
    else:
        async_task("connectors.importing.uploads.run", upload.pk)
    upload.refresh_from_db()
    return upload


def _reach(actor: Actor) -> str:
    return "all" if actor.projects is None else " ".join(map(str, sorted(actor.projects)))


def _file(upload: Upload) -> Path:
    return Path(settings.DATA_DIR) / "uploads" / str(upload.pk)


def _discard(upload: Upload) -> None:
    _file(upload).unlink(missing_ok=True)


def _reading(upload: Upload, stack: ExitStack) -> Reading:
    tree = open_tree(_file(upload), stack, upload_name=upload.name)
    return Reading(tree, format=upload.format, project=upload.project, home_project=notes.DEFAULT_PROJECT)


def _receive(upload: Upload, chunks: Iterable[bytes]) -> int:
    """Keep the file for its job, and say how many bytes there are to read in it."""
    _file(upload).parent.mkdir(mode=0o700, exist_ok=True)
    with _file(upload).open("wb") as file:
        for chunk in chunks:
            check_size(file.tell() + len(chunk))
            if len(chunk) + 64 * MIB > shutil.disk_usage(file.name).free:
                raise TooLarge("The server's disk has no room for this upload. Use `hippocampus import`.")
            file.write(chunk)
    try:
        with ExitStack() as stack:
            return _reading(upload, stack).total_bytes
    except Unreadable as error:
        raise (TooLarge if isinstance(error, PastLimit) else Invalid)(f"{error}.") from None


def run(upload_id: int) -> None:
    """The job. After a crash django-q2 runs it again, and what was stored by then counts as duplicates."""
    upload = Upload.objects.filter(pk=upload_id, state__in=_OPEN).first()
    if upload is None:
        return
    try:
        _import(upload)
        upload.state, upload.progress = Upload.State.DONE, 1.0
    except Exception as error:
        logger.exception("Import %s stopped", upload.pk)
        upload.state, upload.error = Upload.State.FAILED, printable(f"The import stopped: {error}")
    _discard(upload)
    upload.save()


def _import(upload: Upload) -> None:
    projects = None if upload.reach == "all" else frozenset(map(int, upload.reach.split()))
    scopes = frozenset(upload.scopes if upload.author.is_active else ())
    actor = Actor(upload.author, scopes, projects, SOURCE)
    importer = Importer(actor, upload.name, dry_run=upload.dry_run, batch=upload.batch)
    report = Report(limit=_KEPT_OUTCOMES)
    with ExitStack() as stack:
        reading = _reading(upload, stack)
        upload.state, upload.formats, upload.counts = Upload.State.RUNNING, reading.formats, report.counts

        def note_progress() -> None:
            upload.progress, upload.batch, upload.waiting = reading.fraction, importer.batch, report.waiting
            upload.save()

        try:
            running.run(reading, importer, report, note_progress)
        finally:
            upload.batch, upload.items = importer.batch, [asdict(outcome) for outcome in report.outcomes]


def _tidy() -> None:
    now = timezone.now()
    for upload in Upload.objects.filter(state__in=_OPEN, updated__lt=now - _GIVEN_UP_AFTER):
        _discard(upload)
        upload.state, upload.error = Upload.State.FAILED, "The import was interrupted. Upload the file again."
        upload.save()
    Upload.objects.filter(updated__lt=now - _KEPT_FOR).delete()
