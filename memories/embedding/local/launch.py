"""Runs the `prepare` program for a model."""

import importlib.util
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from memories.embedding.base import EmbeddingError, SetupError

DEFAULTS = {"HF_HUB_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"}
NO_RUNTIME = (
    "onnxruntime is not installed, so search goes by words. Python 3.11 to 3.13 has it on every supported "
    "system: install Hippocampus with one of those, or use a hosted model"
)


def prepared_folder(name: str, stop: threading.Event) -> Path:
    """Download and convert the model if that was never done. Progress goes to standard error."""
    if not importlib.util.find_spec("onnxruntime"):
        raise SetupError(NO_RUNTIME)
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
