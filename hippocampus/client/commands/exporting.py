import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from connectors.importing import exporting
from connectors.importing.exporting import Record
from hippocampus.client.config import Config
from hippocampus.client.http import Client
from memories import frontmatter, limits

_FORMATS = ("markdown", "jsonl", "agents")
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".md": "agents"}


@click.command("export")
@click.argument("path", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--format", "format_", type=click.Choice(_FORMATS, case_sensitive=False), help="Default: by PATH."
)
@click.option("--project", default="", help="Only this project. For rules, the default is this repository's.")
@click.option("--shared-only", is_flag=True, help="Leave out your private and proposed memories.")
def export_command(path: Path | None, format_: str | None, project: str, shared_only: bool) -> None:
    """Write memories as Markdown, JSON Lines, or a block of rules for AGENTS.md.

    A folder gets Markdown, a .jsonl file JSON Lines, and a .md file the project's approved rules, in a
    marked block that leaves the rest of the file alone. Without PATH, it prints.

    \b
      hippocampus export notes/ --shared-only
      hippocampus export memories.jsonl
      hippocampus export AGENTS.md --project shop
    """
    path = None if path == Path("-") else path
    format_ = format_ or (_BY_SUFFIX.get(path.suffix.lower(), "markdown") if path else "jsonl")
    if format_ == "markdown" and path is None:
        raise click.UsageError("Markdown needs a folder to write to: give its PATH.")
    if format_ == "agents":
        project = project or Config.load().project_for(path.parent if path else ".")
    memories = _memories(project, shared_only or format_ == "agents")
    try:
        if format_ == "agents":
            memories = list(filter(exporting.is_rule, memories))
            _write_rules(path, exporting.rules_block(project, memories))
        elif format_ == "markdown" and path:
            _write_folder(path, memories)
        else:
            _write(path, map(exporting.json_line, memories))
    except (OSError, ValueError) as error:
        raise click.ClickException(
            f"Cannot write {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
    private = sum(memory["private"] for memory in memories)
    noun = "rules" if format_ == "agents" else "memories"
    click.echo(
        f"Exported {len(memories):,} {noun}" + (f", {private:,} of them private." if private else "."),
        err=True,
    )


def _memories(project: str, shared_only: bool) -> list[Record]:
    """The team's first, and oldest first, so that two exports differ only by what changed."""
    client = Client.from_config()
    listed = client.pages("memories/", project=project or None, limit=limits.BATCH)
    memories = [
        memory
        for memory in listed
        if not memory.get("raw")
        and not (shared_only and (memory["private"] or memory["review"] != "approved"))
    ]
    if project and not memories:
        raise click.ClickException(f"The project '{project}' has no memories to export, or does not exist.")
    for memory in memories:
        # It shows the caller's own unreviewed edit, and the export would pass for approved.
        if memory["proposal"]:
            memory |= client.get(f"memories/{memory['id']}/revisions/", limit=1)["results"][0]["snapshot"]
    return sorted(memories, key=lambda memory: (memory["private"], memory["id"]))


def _write(path: Path | None, texts: Iterable[str]) -> None:
    if path is None:
        sys.stdout.buffer.writelines(text.encode() for text in texts)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # AGENTS.md is often a link, and a failed write must leave the old file whole.
    with click.open_file(os.path.realpath(path), "wb", atomic=True) as file:
        file.write("".join(texts).encode())


def _write_rules(path: Path | None, block: str) -> None:
    existing = frontmatter.decode(path.read_bytes()) if path and path.exists() else ""
    _write(path, [exporting.with_rules_block(existing, block)])


def _write_folder(folder: Path, memories: list[Record]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / name: text for name, text in exporting.markdown_files(memories)}
    for file in files:
        if (
            file.exists()
            and "format_version" not in frontmatter.split(frontmatter.decode(file.read_bytes()))[0]
        ):
            raise click.ClickException(
                f"{file} is not from an export, and would be overwritten. Pick another folder."
            )
    for file, text in files.items():
        _write(file, [text])
