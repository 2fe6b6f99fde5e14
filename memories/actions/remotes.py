"""Which project name a repository goes by. The first `backend` keeps that name, and the next is `blue-backend`."""

from collections.abc import Iterator
from itertools import count

from memories import access, fields, limits, names
from memories.actions import store
from memories.actor import WRITE, Actor
from memories.errors import Invalid
from memories.models.remotes import RemoteName


@store.writing()
def name_remote(actor: Actor, remote: str, *, is_in_use: bool = False) -> str:
    """The name for `host/owner/name`. One that `is_in_use` under its last part keeps that, taken or not."""
    parts = _path_of(fields.clean_text("remote", remote, limit=limits.REMOTE_CHARS, one_line=True))
    path = "/".join(parts).lower()
    if known := RemoteName.objects.filter(path=path).first():
        return known.name
    if WRITE not in actor.scopes or not access.may_make_projects(actor):
        # Nor do they learn which names are taken.
        return next(_candidates(parts))
    name = next(
        name
        for name in _candidates(parts)
        if is_in_use or not RemoteName.objects.filter(key=names.fold(name))
    )
    RemoteName.objects.create(path=path, name=name, key=names.fold(name))
    return name


def _path_of(remote: str) -> list[str]:
    """Without the host, which an SSH alias or a mirror changes, and what differs between SSH and HTTPS."""
    parts = [name for part in remote.split("/")[1:] if (name := part.strip(". "))]
    if not parts:
        raise Invalid("'remote' must be a host and a path, such as github.com/acme/shop.")
    # Azure DevOps has `v3/` over SSH and `/_git/` over HTTPS, and Bitbucket Server `scm/` over HTTPS.
    start = 1 if parts[0] in ("v3", "scm") and len(parts) > 2 else 0
    return [part for part in parts[start:-1] if part != "_git"] + parts[-1:]


def _candidates(parts: list[str]) -> Iterator[str]:
    for length in range(1, len(parts) + 1):
        yield "-".join(parts[-length:])[: limits.PROJECT_CHARS]
    for number in count(2):
        yield f"{parts[-1][: limits.PROJECT_CHARS - 10]}-{number}"
