from typing import TYPE_CHECKING, Any

from django.db import models

from memories.models.projects import Project

if TYPE_CHECKING:
    from memories.models.memory import Memory


class Readers(models.TextChoices):
    AUTHOR = "author"
    REVIEWERS = "reviewers"
    TEAM = "team"


class Audience(models.Model):
    """A record of a memory's past, which keeps the readers that the memory had at the time.

    The defaults are the narrowest, so a row that was inserted without `save` is hidden rather than shown.
    """

    # Null once that project is gone.
    project_then = models.ForeignKey(
        Project, models.SET_NULL, null=True, editable=False, related_name="+", db_index=False
    )
    restricted_then = models.BooleanField(default=True, editable=False)
    readers_then = models.CharField(max_length=10, choices=Readers, default=Readers.AUTHOR, editable=False)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Here rather than in each action, so that no writer of history can forget it.
        if self._state.adding:
            memory: Memory = self.memory  # type: ignore[attr-defined]
            self.project_then, self.restricted_then = memory.project, memory.project.restricted
            unshared = Readers.AUTHOR if memory.private else Readers.REVIEWERS
            self.readers_then = Readers.TEAM if memory.is_shared else unshared
        super().save(*args, **kwargs)
