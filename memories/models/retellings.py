from django.conf import settings
from django.db import models
from django.utils import timezone

from memories import limits


class Retelling(models.Model):
    """A session in which someone had to say what a memory already says. Their words are not kept."""

    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="retellings", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="retellings")
    session = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory", "user", "session"], name="one_retelling_per_session")
        ]

    def __str__(self) -> str:
        return f"{self.memory}, told again by {self.user}"
