"""What a folder's repository is called and where it stands, read from `.git` without starting git."""

from __future__ import annotations

import os

from hippocampus.client.files import AnyPath, read_text

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")


class Repository:
    """A working tree, or a plain folder (`is_git` is false, and it has no remote or branch).

    `main_root` is the first working tree, which differs from `root` in a linked worktree.
    """

    def __init__(self, root: str, git_dir: str = "") -> None:
        self.root = root
        self.is_git = bool(git_dir)
        self._git_dir = self._common_dir = git_dir
        self.main_root = root
        if git_dir and (shared := read_text(os.path.join(git_dir, "commondir")).strip()):
            self._common_dir = os.path.realpath(os.path.join(git_dir, shared))
            parent, name = os.path.split(self._common_dir)
            self.main_root = parent if name.startswith(".") else self._common_dir
        remotes = _values(self._shared_file("config"), "remote", "url")
        self._remote_name = "origin" if "origin" in remotes else next(iter(remotes), "")
        self.remote = normalise_remote(remotes.get(self._remote_name, ""))
        # A fork goes by the repository that it was forked from. A folder on this machine is not at a forge.
        address = remotes.get("upstream", "")
        if normalise_remote(address).rpartition("/")[2] != self.remote.rpartition("/")[2]:
            address = remotes.get(self._remote_name, "")
        is_folder = ":" not in address[2:] or address.startswith(("/", ".", "file:"))
        self.forge_remote = "" if is_folder or "/" not in self.remote else normalise_remote(address)

    @property
    def project(self) -> str:
        """Named after the remote, so that every clone and worktree agrees; else after the folder."""
        name = self.remote.rpartition("/")[2] or os.path.basename(self.main_root).removesuffix(".git")
        return name.strip(". ") or "general"

    @property
    def branch(self) -> str:
        """The branch that is checked out; empty on a detached head."""
        head = read_text(os.path.join(self._git_dir, "HEAD")).strip() if self.is_git else ""
        if head == "ref: refs/heads/.invalid":
            return self._ask_git("symbolic-ref", "--short", "-q", "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""

    @property
    def default_branch(self) -> str:
        """The remote's default branch, else the first usual name that exists, else the current one."""
        remote = f"refs/remotes/{self._remote_name}/"
        head = self._shared_file(remote + "HEAD").strip()
        if head.startswith(f"ref: {remote}"):
            return head.removeprefix(f"ref: {remote}")
        listed = self._shared_file("packed-refs")
        if self._shared_file("reftable/tables.list"):
            listed = self._ask_git("show-ref") + "\n"
        for name in _USUAL_DEFAULT_BRANCHES:
            for ref in (f"refs/heads/{name}", remote + name):
                if f" {ref}\n" in listed or self._shared_file(ref):
                    return name
        return self.branch

    @property
    def feature_branch(self) -> str:
        """The branch that a memory learnt here belongs to: none on the default branch."""
        branch = self.branch
        return "" if branch == self.default_branch else branch

    def superproject(self) -> Repository | None:
        """The repository that has this one as a submodule."""
        if not (self.is_git and (outer := locate(os.path.dirname(self.root))).is_git):
            return None
        path = os.path.relpath(self.root, outer.root).replace(os.sep, "/")
        listed = _values(read_text(os.path.join(outer.root, ".gitmodules")), "submodule", "path")
        return outer if path in listed.values() else None

    def _shared_file(self, name: str) -> str:
        return read_text(os.path.join(self._common_dir, name)) if self.is_git else ""

    def _ask_git(self, *arguments: str) -> str:
        """Only for the reftable format, whose references are not text files."""
        import subprocess

        try:
            done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, timeout=1)
        except (OSError, subprocess.TimeoutExpired):
            return ""
        return done.stdout.decode(errors="replace").strip()


def locate(folder: AnyPath = ".") -> Repository:
    """The repository that holds `folder`, or the folder itself when none does."""
    start = current = os.path.realpath(folder)
    while True:
        marker = os.path.join(current, ".git")
        # An empty `.git` is none: Codex's sandbox makes one in its folder for as long as a command runs.
        if os.path.lexists(os.path.join(marker, "HEAD")):
            return Repository(current, marker)
        pointer = read_text(marker).strip()
        if pointer.startswith("gitdir:"):
            return Repository(current, os.path.realpath(os.path.join(current, pointer[7:].strip())))
        parent = os.path.dirname(current)
        if parent == current:
            return Repository(start)
        current = parent


def normalise_remote(url: str) -> str:
    """`host/owner/name`, the same over SSH and HTTPS, without credentials or port."""
    url = url.strip().replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/")
    if "://" in url:
        authority, _, path = url.partition("://")[2].partition("/")
    elif ":" in url.partition("/")[0] and url[1:2] != ":":
        authority, _, path = url.partition(":")
    else:
        return url
    host = authority.rpartition("@")[2].partition(":")[0].lower()
    return f"{host}/{path.strip('/')}".rstrip("/")


def _values(config: str, section: str, key: str) -> dict[str, str]:
    """The first value of `key` in each `[section "name"]` of a git config file, by name."""
    values: dict[str, str] = {}
    name = ""
    for line in map(str.strip, config.splitlines()):
        if line.startswith("["):
            name = line.split('"')[1] if line.lower().startswith(f'[{section} "') else ""
        elif name:
            found, _, value = line.partition("=")
            if found.strip().lower() == key:
                values.setdefault(name, value.partition(" #")[0].partition(" ;")[0].strip().strip('"'))
    return values
