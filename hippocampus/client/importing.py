"""Reads files on this machine, and sends what they hold to the server. The files themselves never leave."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from connectors.formats.documents import Document, Unreadable
from connectors.formats.sources import open_tree
from connectors.importing import running
from connectors.importing.listing import Listing, Survey
from connectors.importing.reading import Reading
from connectors.importing.report import FAILED, SKIPPED, Outcome, Report, printable
from hippocampus.client import repository, tracked_files
from hippocampus.client.chats import ModelReader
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
    encoding: str = "",
) -> Report:
    """Returns once everything is stored. Pass a `report` to keep what was done should the server fail midway."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that tells its format)
    report = report or Report()
    folder = path if path.is_dir() and path.name != ".hippo" else path.parent
    with ExitStack() as stack:
        try:
            tree = open_tree(path, stack)
            for source in tree.sources.values():
                source.encoding = encoding
            tracked_files.describe(tree, repository.locate(folder))
            reading = Reading(
                tree,
                format=format,
                project=project,
                home_project=_home_project(path, folder),
                chats=ModelReader(dry_run),
            )
        except Unreadable as error:
            raise click.ClickException(printable(f"{error}.")) from None
        send(client, reading, report, {"label": tree.name, "dry_run": dry_run}, on_progress)
    return report


def send(
    client: Client,
    reading: Reading,
    report: Report,
    options: dict[str, Any],
    on_progress: Callable[[float], None],
) -> None:
    server = _Server(client, report, {**options, "label": printable(options["label"], 200)})
    running.run(reading, server, report, lambda: on_progress(reading.fraction))


def _home_project(path: Path, folder: Path) -> str:
    """That of the repository that holds the files, or else of the one where the command runs."""
    for place in (folder, Path()):
        if repository.locate(place).is_git:
            return Config.load().project_for(place)
    return folder.name if path.is_dir() and folder != Path.home() and folder.name[:1].isalnum() else "general"


class _Server:
    def __init__(self, client: Client, report: Report, options: dict[str, Any]) -> None:
        self._client, self._report, self._options = client, report, options

    def survey(self, listing: Listing) -> Survey:
        try:
            answer = self._client.post(
                "imports/survey/", {**vars(listing), "followed": self._options.get("followed")}
            )
        except ClientError as error:
            if error.status not in (404, 413):  # A server of release 1.0, or too many long paths.
                raise
            self._report.add(
                Outcome(printable(listing.root), SKIPPED, "renames and deletions were not followed")
            )
            return Survey()
        return Survey(**{field.name: answer[field.name] for field in fields(Survey)})

    def store(self, documents: Sequence[Document]) -> list[Outcome]:
        body = {**self._options, "batch": self._report.batch, "documents": list(map(_masked, documents))}
        try:
            answer = self._client.post("imports/documents/", body)
        except ClientError as error:
            if error.status not in (400, 413):
                raise
            if len(documents) == 1:
                return [Outcome(printable(documents[0].source), FAILED, error.message)]
            middle = len(documents) // 2
            return self.store(documents[:middle]) + self.store(documents[middle:])
        self._report.batch = answer["batch"]
        names = [field.name for field in fields(Outcome)]
        return [Outcome(**{name: result[name] for name in names}) for result in answer["results"]]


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
    # Masking could make two addresses one.
    places = {name: getattr(document, name) for name in ("address", "formerly", "perhaps")}
    sent = mask({**vars(document), "entries": [], "perhaps": None}, set())
    if document.successor:
        sent["successor"]["address"] = document.successor.get("address", "")
    return {**sent, **places, "entries": entries}
