from django.conf import settings
from django.db import models


class Visit(models.Model):
    """When a person last read a project's handbook."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    project = models.ForeignKey("memories.Project", models.CASCADE, related_name="+")
    latest = models.DateTimeField()
    previous = models.DateTimeField(null=True, blank=True, help_text="The end of the visit before.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_visit")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
