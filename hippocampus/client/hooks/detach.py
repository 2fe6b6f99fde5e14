"""Starting work that outlives the hook."""

import os
import sys

from hippocampus.client.hooks import NESTED_VARIABLE


def start(task: str, *arguments: str) -> None:
    """Run a task of `hippocampus.client.background`, holding none of the pipes that the agent waits on."""
    # -P keeps the repository's own `api` or `memories` folder off the import path.
    command = [sys.executable, "-P", "-m", "hippocampus.client.background", task, *arguments]
    environment = {**os.environ, NESTED_VARIABLE: "1"}
    try:
        # Spares the import of `subprocess`, where the platform has it.
        silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        os.posix_spawn(command[0], command, environment, file_actions=silence, setsid=True)
    except (AttributeError, NotImplementedError):
        import subprocess

        subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
