from django.db import models

from memories.models.memory import Memory
from memories.models.projects import Project


class OtherName(models.Model):
    """What links may still call a memory: a name that it had before, or its imported file's."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="other_names")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    slug = models.TextField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "project", "slug"], name="one_other_name")]

    def __str__(self) -> str:
        return self.slug
