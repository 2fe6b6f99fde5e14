"""A real `hippocampus serve` on a scratch folder, for benchmarks and end-to-end tests.

Under `scripts/postgres COMMAND`, each folder's server gets a PostgreSQL database of its own.
"""

import hashlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import httpx
import psutil

T = TypeVar("T")

EXECUTABLE = str(Path(sys.executable).with_name("hippocampus"))


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition: Callable[[], T], seconds: float = 120, what: str = "the condition") -> T:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"Gave up waiting for {what} after {seconds} s.")


def postgres_database(folder: Path) -> str:
    """The URL of this folder's database, which is made on first use. Empty unless the run is on PostgreSQL."""
    cluster = os.environ.get("HIPPOCAMPUS_TEST_POSTGRES")
    if not cluster:
        return ""
    import psycopg

    name = f"server_{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]}"
    with psycopg.connect(cluster, autocommit=True) as database, suppress(psycopg.errors.DuplicateDatabase):
        database.execute(f"CREATE DATABASE {name}".encode())
    return urlsplit(cluster)._replace(path=name).geturl()


def pss_megabytes(processes: list[psutil.Process] | None = None) -> float:
    """By default, of all that this process has started: a server, and the commands beside it."""
    total = 0
    for process in processes or psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


class Server:
    """Use it as a context manager. `embedder=None` runs the default model; keywords set variables."""

    def __init__(
        self, folder: Path, *, embedder: str | None = "none", executable: str = EXECUTABLE, **env: str
    ) -> None:
        self.folder, self.executable = Path(folder), executable
        self.data, self.log = self.folder / "data", self.folder / "server.log"
        self.bind = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.bind}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HIPPOCAMPUS_")}
        self.env = {**inherited, "HIPPOCAMPUS_DATA": str(self.data), **env}
        if "HIPPOCAMPUS_DATABASE_URL" not in env and (database := postgres_database(self.folder)):
            self.env["HIPPOCAMPUS_DATABASE_URL"] = database
        if embedder:
            self.env["HIPPOCAMPUS_EMBEDDER"] = embedder
        self._tokens: dict[tuple[str, str], str] = {}

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [self.executable, "serve", "--bind", self.bind],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            wait_for(lambda: self.process.poll() is not None or self.health(), 300, "the server to start")
        except BaseException:
            self.kill()
            raise
        if self.process.poll() is not None:
            raise RuntimeError(f"The server exited:\n{self.log.read_text()}")
        return self

    def stop(self) -> int:
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.kill()

    def kill(self) -> None:
        """SIGKILL the whole process group."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def run(
        self, *arguments: str, check: bool = True, executable: str = "", **env: str
    ) -> subprocess.CompletedProcess[str]:
        """Run a `hippocampus` command on the server's data folder."""
        command = [executable or self.executable, *arguments]
        done = subprocess.run(
            command,
            env=self.env | env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if check and done.returncode:
            raise RuntimeError(f"{' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
        return done

    def token(self, user: str = "admin", scopes: str = "") -> str:
        """A token, and its user on first use. The user `admin` is one, and gets every scope by default."""
        scopes = scopes or ("read,write,review" if user == "admin" else "read,write")
        if not any(known == user for known, _ in self._tokens):
            # Unchecked: a folder that is used again has the user already.
            self.run("user", "add", user, *(["--admin"] if user == "admin" else []), check=False)
        if (user, scopes) not in self._tokens:
            self._tokens[user, scopes] = self.run(
                "token", "create", "--user", user, "--scopes", scopes
            ).stdout.strip()
        return self._tokens[user, scopes]

    def client(self, user: str = "admin", scopes: str = "") -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.token(user, scopes)}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=300, trust_env=False)

    def health(self) -> dict[str, Any]:
        return httpx.get(f"{self.url}/health", timeout=60, trust_env=False, verify=False).json()

    def wait_for_vectors(self, seconds: float = 1800) -> None:
        def indexed() -> bool:
            health = self.health()
            if health["vectors"] == "off":
                raise RuntimeError(f"The model is off: {health}")
            return health["vectors"] == "ready" and not health["unindexed"]

        wait_for(indexed, seconds, "the vectors")

    def processes(self) -> list[psutil.Process]:
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def pss_megabytes(self) -> float:
        """The whole process group, with each shared page counted once."""
        return pss_megabytes(self.processes())
