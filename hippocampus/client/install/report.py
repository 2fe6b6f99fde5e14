"""Carrying out set-up steps and printing what each changed."""

from pathlib import Path

import click

from hippocampus.client.install.edits import Edit, EditError


class Report:
    def __init__(self, *, dry_run: bool = False) -> None:
        self.dry_run = dry_run
        self.changes = 0
        self.failures = 0

    def changed(self, what: str) -> None:
        self.changes += 1
        click.echo(f"{'Would change' if self.dry_run else 'Changed'}: {what}")

    def failed(self, why: str) -> None:
        self.failures += 1
        click.echo(f"Problem: {why}", err=True)

    def apply(self, edit: Edit, owner: str) -> bool:
        try:
            verb = "updated" if edit.is_present() else "added"
            changed = edit.apply(dry_run=self.dry_run)
        except EditError as error:
            self.failed(str(error))
            return False
        if changed:
            self.changed(f"{short(edit.path)}: {verb} {owner} {edit.what}")
        return changed

    def revert(self, edit: Edit, owner: str) -> None:
        try:
            if edit.revert(dry_run=self.dry_run):
                self.changed(f"{short(edit.path)}: removed {owner} {edit.what}")
        except EditError as error:
            self.failed(str(error))

    def finish(self) -> None:
        if self.failures:
            raise click.ClickException("Mend the files named above and run this again. The rest is done.")
        if not self.changes:
            click.echo("Nothing to change.")


def short(path: Path | str) -> str:
    path = Path(path)
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)
