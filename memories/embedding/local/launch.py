"""Runs the `prepare` program for a model."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from memories.embedding.base import EmbeddingError, SetupError

DEFAULTS = {"HF_HUB_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"}


def prepared_folder(name: str, stop: threading.Event) -> Path:
    """Download and convert the model if that was never done. Progress goes to standard error."""
    command = [sys.executable, "-P", "-m", "memories.embedding.local.prepare", name]
    environment = {**DEFAULTS, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=environment
    ) as child:
        while child.poll() is None:
            if stop.wait(0.02):
                child.kill()
        lines = child.communicate()[0].splitlines()
    if child.returncode or not lines:
        raise EmbeddingError(f"preparing the model ended with status {child.returncode}")
    outcome = json.loads(lines[-1])
    if "error" in outcome:
        raise (SetupError if outcome["final"] else EmbeddingError)(outcome["error"])
    return Path(outcome["folder"])
