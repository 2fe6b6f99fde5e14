"""The program that downloads and converts one model, and prints the prepared folder or the error as JSON.

It is a process of its own so that the server never holds the Hub's client or the conversion's memory.
"""

import hashlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path

from memories.embedding import config
from memories.embedding.base import EmbeddingError, SetupError
from memories.embedding.local.manifest import FORMAT

COMPLETE = "sizes.json"


def prepare(name: str) -> Path:
    folder = Path(name).expanduser().resolve() if config.is_folder(name) else None
    if folder and not folder.is_dir():
        raise SetupError("the model's folder does not exist")
    identity = [str(folder), _file_states(folder)] if folder else name
    version = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
    label = "".join(letter if letter.isalnum() else "-" for letter in Path(name).name)[:60]
    target = cached_assets_path("hippocampus", "models", f"format-{FORMAT}") / f"{label}-{version}"
    if not _is_complete(target):
        with FileLock(f"{target}.lock"):
            if not _is_complete(target):
                _build(name, folder, target)
    return target


def _file_states(folder: Path) -> list[tuple[str, int, int]]:
    files = sorted(
        path for pattern in ("[!.]*", "[!.]*/*") for path in folder.glob(pattern) if path.is_file()
    )
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def _sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.iterdir() if path.name != COMPLETE}


def _is_complete(target: Path) -> bool:
    """Caches get tidied and disks fill up, so a folder that lost a file is built again."""
    try:
        return json.loads((target / COMPLETE).read_bytes()).items() <= _sizes(target).items()
    except (OSError, ValueError):
        return False


def _build(name: str, folder: Path | None, target: Path) -> None:
    # Imported late because every start runs this program, and only the first one converts.
    from memories.embedding.local.source import download

    if folder is None:
        print(f"Fetching the model {name} (once)", file=sys.stderr)
        folder = download(name)
    print(f"Converting the model {name} (once)", file=sys.stderr)
    from memories.embedding.local.convert import convert

    draft = target.with_name(f"{target.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        convert(name, folder, draft)
        (draft / COMPLETE).write_text(json.dumps(_sizes(draft)))
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def main(name: str) -> None:
    try:
        outcome: dict[str, object] = {"folder": str(prepare(name))}
    except EmbeddingError as error:
        outcome = {"error": str(error), "final": isinstance(error, SetupError)}
    except OSError as error:
        print(error, file=sys.stderr)
        outcome = {"error": f"the model's files or cache cannot be used: {error.strerror}", "final": False}
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        print(repr(error), file=sys.stderr)
        outcome = {"error": "the model's configuration is not that of a BERT-type model", "final": True}
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # The server may have gone meanwhile.
    print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches the whole group, and needs no traceback.
    main(sys.argv[1])
