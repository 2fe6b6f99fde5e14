"""Reads files on this machine, and sends what they hold to the server. The files themselves never leave."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from connectors.formats.documents import Document, Unreadable
from connectors.formats.sources import open_tree
from connectors.importing.reading import Reading, in_chunks
from connectors.importing.report import FAILED, Outcome, Report, printable
from hippocampus.client import repository, tracked_files
from hippocampus.client.config import Config
from hippocampus.client.http import Client, ClientError
from memories.redaction import redact

TIMEOUT_SECONDS = 300


def import_path(
    client: Client,
    path: Path,
    *,
    project: str = "",
    format: str = "",
    dry_run: bool = False,
    report: Report | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Report:
    """Returns once everything is stored. Pass a `report` to keep what was done should the server fail midway."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that tells its format)
    report = report or Report()
    folder = path if path.is_dir() and path.name != ".hippo" else path.parent
    with ExitStack() as stack:
        try:
            tree = open_tree(path, stack)
            tracked_files.describe(tree, repository.locate(folder))
            reading = Reading(tree, format=format, project=project, home_project=_home_project(path, folder))
        except Unreadable as error:
            raise click.ClickException(printable(f"{error}.")) from None
        for documents in in_chunks(reading, report):
            if documents:
                _send(client, documents, report, {"label": printable(tree.name, 200), "dry_run": dry_run})
            on_progress(reading.fraction)
    return report


def _home_project(path: Path, folder: Path) -> str:
    """That of the repository that holds the files, or else of the one where the command runs."""
    for place in (folder, Path()):
        if repository.locate(place).is_git:
            return Config.load().project_for(place)
    return folder.name if path.is_dir() and folder != Path.home() and folder.name[:1].isalnum() else "general"


def _send(client: Client, documents: list[Document], report: Report, options: dict[str, Any]) -> None:
    try:
        answer = client.post(
            "imports/documents/",
            {**options, "batch": report.batch, "documents": list(map(_masked, documents))},
        )
    except ClientError as error:
        if error.status not in (400, 413):
            raise
        if len(documents) == 1:
            report.add(Outcome(printable(documents[0].source), FAILED, error.message))
            return
        for half in (documents[: len(documents) // 2], documents[len(documents) // 2 :]):
            _send(client, half, report, options)
        return
    report.batch = answer["batch"]
    for result in answer["results"]:
        report.add(Outcome(**{field.name: result[field.name] for field in fields(Outcome)}))


def _masked(document: Document) -> dict[str, Any]:
    def mask(value: Any, kinds: set[str], depth: int = 0) -> Any:
        if isinstance(value, str):
            redacted = redact(value)
            kinds.update(redacted.kinds)
            return redacted.text
        if isinstance(value, dict) and depth < 8:
            return {key: mask(item, kinds, depth + 1) for key, item in value.items()}
        if isinstance(value, list) and depth < 8:
            return [mask(item, kinds, depth + 1) for item in value]
        return value if isinstance(value, int) else None

    entries = []
    for entry in document.entries:
        kinds: set[str] = set()
        sent = mask(vars(entry), kinds)
        if kinds:
            sent["warnings"].append(f"masked: {', '.join(sorted(kinds))}")
        entries.append(sent)
    return {**mask({**vars(document), "entries": []}, set()), "entries": entries}
