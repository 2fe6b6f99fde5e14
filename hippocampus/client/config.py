"""This machine's settings: the login, what is enrolled, and what the developer has switched off."""

from __future__ import annotations

import os
import time

from hippocampus.client import files, quickjson
from hippocampus.client.repository import Repository, locate
from memories.limits import PROJECT_CHARS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
_SAVED_TYPES: dict[str, type] = {
    "url": str,
    "token": str,
    "paused_until": int,
    "options": dict,
    "folders": dict,
    "remotes": list,
    "excluded": list,
    "projects": dict,
    "named_by_server": list,
}

# What `hippocampus config` can set: name -> (default, meaning).
OPTIONS: dict[str, tuple[Any, str]] = {
    "private": (False, "Captured memories are private until you share them."),
    "capture": (True, "Capture from conversations at compaction and at session end."),
    "capture_after": (10, "Quiet minutes after which a chat that announces no end is captured."),
    "recall": (True, "Recall memories for each prompt."),
    "triggers": (True, "Warn before an edit or a command, and after an error."),
    "hold": (
        False,
        "Refuse the first try at a triggered action, so the agent reads the note before it acts.",
    ),
    "learn": (True, "The daily run learns from new commits."),
    "budget": (0, "Tokens that one recall may use; 0 leaves it to the server."),
    "llm": (
        "",
        "Who writes notes: agent, an agent by name (codex, gemini…), command:PROGRAM, anthropic:…, openai:…",
    ),
    "llm_daily_calls": (50, "The most calls to that model in a day."),
    "llm_url": ("", "The address of an OpenAI-compatible server."),
    "llm_daily_usd": ("", "The most that the model may cost a day; 1 when empty."),
    "llm_prices": ("", "Dollars per million tokens, as in,out; 5,25 when empty."),
}


def home() -> str:
    # Not the XDG folders: cron and desktop agents don't see the variables that a shell sets.
    return os.environ.get("HIPPOCAMPUS_HOME") or os.path.join(os.path.expanduser("~"), ".hippocampus")


def config_path() -> str:
    return os.path.join(home(), "config.json")


def state_path(*parts: str) -> str:
    """A path in the state folder. `files.write_json` makes the folders on the way."""
    return os.path.join(home(), "state", *parts)


def last_daily_run_path() -> str:
    return state_path("daily.json")


def project_names_path() -> str:
    """Remote -> the name that the server gave its project."""
    return state_path("projects.json")


def has_spooled_writes() -> bool:
    """Asked without importing the spool, which brings the HTTP library with it."""
    spool = state_path("spool")
    return os.path.isdir(spool) and any(name.endswith((".json", ".sending")) for name in os.listdir(spool))


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or (host.startswith("127.") and host.replace(".", "").isdecimal())


def normalise_url(url: str) -> str:
    url = url.strip().rstrip("/").removesuffix("/api/v1").removesuffix("/mcp")
    if not url or "://" in url:
        return url
    is_local = url.startswith("[::1]") or is_loopback(url.partition("/")[0].partition(":")[0])
    return f"{'http' if is_local else 'https'}://{url}"


class Config:
    """The saved settings under the environment's overrides. Change `saved`, then call `save`."""

    def __init__(self, saved: dict[str, Any], damage: str = "") -> None:
        self.saved = saved
        # Why the file could not be read. It may have held a pause, so nothing counts as enrolled.
        self.damage = damage

    @classmethod
    def load(cls) -> Config:
        text = files.read_text(config_path())
        try:
            return cls(_checked(quickjson.loads(text.strip() or "{}")))
        except (ValueError, RecursionError) as error:
            return cls({}, f"{config_path()} cannot be read: {error}. Mend it, or delete it and log in again")

    def save(self) -> None:
        import json

        from click import ClickException

        if self.damage:
            raise ClickException(f"{self.damage}.")
        kept = {"format": FORMAT} | {key: value for key, value in self.saved.items() if value}
        try:
            # Some people keep their whole home folder in git.
            files.write_bytes(os.path.join(home(), ".gitignore"), b"*\n")
            files.write_bytes(config_path(), json.dumps(kept, indent=2, sort_keys=True).encode() + b"\n")
        except OSError as error:
            raise ClickException(f"Cannot write {config_path()}: {error.strerror}.") from error

    @property
    def url(self) -> str:
        return normalise_url(os.environ.get("HIPPOCAMPUS_URL") or self.saved.get("url", ""))

    @property
    def token(self) -> str:
        # The saved token goes only to the server that issued it.
        saved = self.saved.get("token", "") if self.url == self.saved.get("url") else ""
        return (os.environ.get("HIPPOCAMPUS_TOKEN") or saved).strip()

    @property
    def connected(self) -> bool:
        return bool(self.url and self.token)

    @property
    def paused(self) -> bool:
        return time.time() < self.saved.get("paused_until", 0)

    @property
    def private(self) -> bool:
        return bool(self.option("private"))

    def option(self, name: str) -> Any:
        return self.saved.get("options", {}).get(name, OPTIONS[name][0])

    @property
    def folders(self) -> dict[str, str]:
        """Enrolled folder -> the project chosen for it, or "" to go by the remote."""
        return self.saved.setdefault("folders", {})

    @property
    def remotes(self) -> list[str]:
        """Enrolled remotes (`host/owner/name`) and owners (`host/owner`)."""
        return self.saved.setdefault("remotes", [])

    @property
    def excluded(self) -> list[str]:
        """Folders kept out even though a parent folder or their remote is enrolled."""
        return self.saved.setdefault("excluded", [])

    @property
    def projects(self) -> dict[str, str]:
        """Remote -> the project chosen for all its clones."""
        return self.saved.setdefault("projects", {})

    @property
    def named_by_server(self) -> list[str]:
        """The entries of `folders` and `remotes` under which the server names a project. 1.0.0 made none."""
        return self.saved.setdefault("named_by_server", [])

    def lets_server_name(self, repository: Repository) -> bool:
        """Not under an entry from 1.0.0: its notes are in the project named by the remote's last part."""
        places = (repository.root, repository.main_root)
        entries = [folder for folder in self.folders if _deepest([folder], places)]
        entries += self._remotes_covering(repository)
        return bool(entries) and all(entry in self.named_by_server for entry in entries)

    def _remotes_covering(self, repository: Repository) -> list[str]:
        remote = repository.remote.lower() + "/"
        return [entry for entry in self.remotes if remote.startswith(entry.lower() + "/")]

    def is_enrolled(self, folder: files.AnyPath, repository: Repository | None = None) -> bool:
        """For a folder that is gone, give the `repository` that it was in."""
        repository = repository or locate(folder)
        places = (os.path.realpath(folder), repository.main_root)
        enrolled, excluded = _deepest(self.folders, places), _deepest(self.excluded, places)
        if self.damage or (excluded and len(excluded) >= len(enrolled)):
            return False
        if enrolled or (os.environ.get("HIPPOCAMPUS_URL") and os.environ.get("HIPPOCAMPUS_TOKEN")):
            return True
        if self._remotes_covering(repository):
            return True
        outer = repository.superproject()
        return outer is not None and self.is_enrolled(outer.root)

    def session_folder(self, folder: str) -> str:
        """Where a session in `folder` counts as held: in a submodule's parent, unless it is enrolled itself."""
        repository = locate(folder)
        outer = repository.superproject()
        is_own = repository.root in self.folders or repository.remote in self.remotes
        if outer is None or is_own or not self.is_enrolled(outer.root):
            return folder
        return self.session_folder(outer.root)

    def may_send_from(self, folder: files.AnyPath) -> bool:
        """Whether anything that the developer did not ask for may leave this folder now."""
        return self.connected and not self.paused and self.is_enrolled(folder)

    def project_for(self, folder: files.AnyPath = ".") -> str:
        repository = locate(folder)
        if not repository.is_git:
            repository = Repository(_deepest(self.folders, (repository.root,)) or repository.root)
        named = self.chosen_project(repository) or files.read_json(project_names_path()).get(
            repository.remote
        )
        return named or repository.project[:PROJECT_CHARS]

    def chosen_project(self, repository: Repository) -> str:
        here = self.folders.get(repository.root) or self.folders.get(repository.main_root)
        return here or self.projects.get(repository.remote, "")


def _checked(saved: Any) -> dict[str, Any]:
    if not isinstance(saved, dict):
        raise ValueError("it does not hold a JSON object")
    for key, kind in _SAVED_TYPES.items():
        value = saved.get(key, kind())
        names = value if isinstance(value, list) else []
        if not isinstance(value, kind) or not all(isinstance(name, str) for name in names):
            raise ValueError(f"{key!r} holds something unexpected")
    return saved


def _deepest(folders: list[str] | dict[str, str], places: tuple[str, ...]) -> str:
    holding = [folder for folder in folders if any(files.is_inside(place, folder) for place in places)]
    return max(holding, key=len, default="")
