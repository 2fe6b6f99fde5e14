from django.conf import settings
from django.db import models
from django.utils import timezone

from memories.models.memory import Memory


class Conflict(models.Model):
    """Two live memories that disagree. It is open until `settled_at` is set."""

    first = models.ForeignKey(Memory, models.CASCADE, related_name="conflicts_as_first")
    second = models.ForeignKey(Memory, models.CASCADE, related_name="conflicts_as_second")
    reason = models.TextField(blank=True)
    # Each was approved in place of one memory, so they conflict whatever their words.
    replace_same = models.BooleanField(default=False, db_default=False)
    created = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True, blank=True)
    settled_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    settlement = models.CharField(max_length=20, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_conflict_per_pair")]

    def __str__(self) -> str:
        return f"{self.first} / {self.second}"
