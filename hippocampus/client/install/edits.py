"""A reversible change to a file that belongs to someone else."""

import codecs
import contextlib
import hashlib
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hippocampus.client import files
from hippocampus.client.config import state_path

FORMAT = 1
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class EditError(Exception):
    """The file could not be understood or written, and was left as it was."""


@dataclass(frozen=True)
class Edit:
    """`add` and `remove` map the file's text to its new text, and raise ValueError if it is broken."""

    path: Path
    what: str
    add: Callable[[str], str]
    remove: Callable[[str], str]
    holds_token: bool = False
    # Another edit of ours comes first in this file, and has the file's usual receipt.
    is_second: bool = False
    # It is never taken back, so it leaves no receipt.
    is_final: bool = False

    def is_current(self) -> bool:
        text = self.read()
        return self._try(self.add, text) == text

    def is_present(self) -> bool:
        text = self.read()
        return self._try(self.remove, text) != text

    def apply(self, *, dry_run: bool = False) -> bool:
        """Make the change, and say whether there was one to make."""
        before = self.read()
        after = self._try(self.add, before)
        if after == before or dry_run:
            return after != before
        if not (self.is_final or self.is_present()):
            self._keep_receipt(before, bare=self.remove(after))
        self._write(after, 0o600 if self.holds_token else self._mode() or 0o644)
        return True

    def revert(self, *, dry_run: bool = False) -> bool:
        before = self.read()
        after = self._try(self.remove, before)
        if after == before or dry_run:
            return after != before
        receipt = files.read_json(self._receipt_path)
        is_as_found = receipt.get("bare") == _digest(after)
        if is_as_found:
            after = receipt.get("original", after)
        if (is_as_found and receipt["mode"] is None) or not (after or receipt):
            self.path.unlink()
            for folder in receipt.get("new_folders", []):
                with contextlib.suppress(OSError):
                    Path(folder).rmdir()
        else:
            self._write(after, receipt.get("mode") or self._mode() or 0o600)
        files.remove(self._receipt_path)
        return True

    def read(self) -> str:
        mark, encoding = self._encoding()
        return self._try(
            lambda raw: raw.removeprefix(mark).decode(encoding, "surrogateescape"), self._bytes()
        )

    def _keep_receipt(self, original: str, bare: str) -> None:
        """Note what removal alone cannot give back: an empty section, the file's mode, its absence."""
        receipt: dict[str, Any] = {"format": FORMAT, "bare": _digest(bare), "mode": self._mode()}
        receipt["new_folders"] = [str(folder) for folder in self.path.parents if not folder.exists()]
        if bare != original:
            receipt["original"] = original
        files.write_json(self._receipt_path, receipt)

    @property
    def _receipt_path(self) -> str:
        return state_path("receipts", f"{_digest(str(self.path.resolve()))[:16]}{'-2' * self.is_second}.json")

    def _bytes(self) -> bytes:
        return self._try(lambda path: path.read_bytes() if path.exists() else b"", self.path)

    def _encoding(self) -> tuple[bytes, str]:
        raw = self._bytes()
        return next(((mark, name) for mark, name in _MARKS.items() if raw.startswith(mark)), (b"", "utf-8"))

    def _mode(self) -> int | None:
        return stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else None

    def _write(self, text: str, mode: int) -> None:
        if not (self._mode() or stat.S_IWUSR) & stat.S_IWUSR:
            raise EditError(f"{self.path} was left alone: it is read-only")
        mark, encoding = self._encoding()
        content = mark + text.encode(encoding, "surrogateescape")
        self._try(lambda path: files.write_bytes(path, content, mode), self.path)

    def _try(self, step: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return step(argument)
        except (ValueError, OSError) as error:
            raise EditError(f"{self.path} was left alone: {error}") from error


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
