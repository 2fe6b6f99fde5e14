"""A developer's machine for tests and benchmarks: a scratch home, a bare environment, a stand-in crontab."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

EXECUTABLE = str(Path(sys.executable).with_name("hippocampus"))

_CRONTAB = """#!/bin/sh
table="$(dirname "$0")/table"
if [ "$1" != -l ]; then cat > "$table"
elif [ -f "$table" ]; then cat "$table"
else echo "no crontab for developer" >&2; exit 1
fi
"""


class Laptop:
    def __init__(self, folder):
        # A space and an accent, because real home folders have them.
        self.home = Path(folder).resolve() / "home é"
        self.tools = Path(folder).resolve() / "tools"
        self.crontab = self.tools / "table"
        self.home.mkdir(parents=True)
        self.tools.mkdir()
        for name, script in (("crontab", _CRONTAB), ("launchctl", "#!/bin/sh\n")):
            (self.tools / name).write_text(script)
            (self.tools / name).chmod(0o755)
        path = f"{self.tools}:{Path(shutil.which('git')).parent}:/usr/bin:/bin"
        self.env = {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def git(self, folder, *arguments):
        identity = ["-c", "user.name=developer", "-c", "user.email=developer@example.com"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=folder, env=self.env, check=True, capture_output=True
        )

    def repository(self, name="shop", remote="git@example.com:acme/shop.git"):
        folder = self.home / name
        folder.mkdir(parents=True, exist_ok=True)
        self.git(folder, "init", "-b", "main")
        self.git(folder, "commit", "--allow-empty", "-m", "Start")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder

    def connect(self, url, token, *folders, **saved):
        """The settings that `login` and `enrol` would leave."""
        settings = {"url": url, "token": token, "folders": {str(folder): "" for folder in folders}}
        self.write(".hippocampus/config.json", json.dumps(settings | saved))

    def run(self, *arguments, cwd=None, given="", env=None):
        return subprocess.run(
            [EXECUTABLE, *map(str, arguments)],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=given,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def hook(self, event, folder, agent="claude-code", env=None, **fields):
        """The hook's reply. It must exit 0 and say nothing on standard error, whatever happens."""
        given = json.dumps({"hook_event_name": event, "cwd": str(folder), "session_id": "one", **fields})
        done = self.run("hook", agent, given=given, env=env)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def context(self, event, folder, **fields):
        return self.hook(event, folder, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def snapshot(self):
        paths = (path for path in self.home.rglob("*") if ".git" not in path.parts)
        return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def eventually(condition, seconds=30):
    """What `condition` returns once it is true, for work that a hook leaves running."""
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result
