"""Who is acting. Each way in builds one, so nothing below it knows a token or a request."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from django.db.models import BooleanField

from memories.models import Batch, User

READ, WRITE, REVIEW = "read", "write", "review"
SCOPES = (READ, WRITE, REVIEW)

_USER_FLAGS = [field.name for field in User._meta.get_fields() if isinstance(field, BooleanField)]
_Built = TypeVar("_Built")


@dataclass(frozen=True)
class Actor:
    user: User
    scopes: frozenset[str] = frozenset(SCOPES)
    # The ids of the only projects it may touch; None for no such limit.
    projects: frozenset[int] | None = None
    source: str = "web"
    agent: str = ""
    batch: Batch | None = None
    # A job on the server: it reaches every project and every author's own memories.
    is_job: bool = False

    @classmethod
    def job(cls, source: str, *, proposing: bool = False) -> Self:
        """The server itself. With `proposing`, what it changes in the team's memories waits for review."""
        user, _ = User.objects.get_or_create(
            username=User.SERVER, defaults={"is_service": True, "is_active": False, "password": "!"}
        )
        actor = cls(user, source=source, is_job=True)
        return actor.proposing() if proposing else actor

    def proposing(self) -> Self:
        return replace(self, scopes=self.scopes - {REVIEW})

    def via(self, source: str, agent: str = "") -> Self:
        return replace(self, source=source, agent=agent or self.agent)

    def within(self, batch: Batch) -> Self:
        return replace(self, batch=batch)


def once_per_actor(build: Callable[[Actor], _Built]) -> Callable[[Actor], _Built]:
    """Keeps SQL that was built for an actor, until their role changes. Memberships are for that SQL to read."""

    @functools.lru_cache(maxsize=256)
    def kept(actor: Actor, *flags: bool) -> _Built:
        return build(actor)

    # Users compare by id alone, so their flags go into the key.
    return lambda actor: kept(actor, *(getattr(actor.user, flag) for flag in _USER_FLAGS))
