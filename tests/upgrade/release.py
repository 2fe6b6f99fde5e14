"""The released code and today's, side by side. Each runs in processes of its own, on today's dependencies."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from benchmarks.harness import EXECUTABLE, Server, postgres_database

RELEASE = "a1ec6b5"
CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).with_name("programs")


class NoHistory(Exception):
    pass


@dataclass(frozen=True)
class Code:
    root: Path

    @property
    def executable(self):
        return EXECUTABLE if self.root == CHECKOUT else str(self.root / "bin" / "hippocampus")

    def server(self, folder, **options):
        return Server(folder, executable=self.executable, **options)

    def run(self, program, folder, given=None, **options):
        """Run one of `programs/` with this code, on the store in `folder`, and return the JSON that it prints."""
        folder.mkdir(parents=True, exist_ok=True)
        env = self.server(folder, **options).env | {
            "PYTHONPATH": str(self.root),
            "DJANGO_SETTINGS_MODULE": "hippocampus.settings",
            "HIPPOCAMPUS_ALLOWED_HOSTS": "testserver",
        }
        done = subprocess.run(
            [sys.executable, PROGRAMS / f"{program}.py"],
            input=json.dumps(given),
            env=env,
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )
        assert done.returncode == 0, f"{program}.py failed with the code in {self.root}:\n{done.stderr}"
        return json.loads(done.stdout)


TODAY = Code(CHECKOUT)


def install(folder, repository=CHECKOUT):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=repository, capture_output=True)
    if archive.returncode:
        raise NoHistory(
            f"The upgrade tests need the commit {RELEASE}, and this checkout does not have it. "
            "In a shallow clone, run `git fetch --unshallow`."
        )
    (folder / "bin").mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    code = Code(folder)
    launch = (
        f'PYTHONPATH={shlex.quote(str(folder))} exec {shlex.quote(sys.executable)} -P -m hippocampus "$@"'
    )
    Path(code.executable).write_text(f"#!/bin/sh\n{launch}\n")
    Path(code.executable).chmod(0o755)
    return code


def copy_store(source, target):
    """The data folder and, on PostgreSQL, the database."""
    shutil.copytree(source / "data", target / "data")
    if original := postgres_database(source):
        old, new = (urlsplit(url).path.lstrip("/") for url in (original, postgres_database(target)))
        with psycopg.connect(os.environ["HIPPOCAMPUS_TEST_POSTGRES"], autocommit=True) as cluster:
            cluster.execute(f"DROP DATABASE {new}")
            cluster.execute(f"CREATE DATABASE {new} TEMPLATE {old}")
    return target
