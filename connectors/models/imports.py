from django.conf import settings
from django.db import models

from memories import limits
from memories.models import Batch


class Upload(models.Model):
    """An uploaded file's way through an import, and its report. The file itself goes once it is read."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    # The job has no token, so it acts within what the uploader's token allowed.
    scopes = models.JSONField(default=list)
    reach = models.TextField(help_text="'all', or the ids of the only projects that it may touch.")

    name = models.CharField(max_length=limits.LABEL_CHARS)
    project = models.CharField(max_length=limits.PROJECT_CHARS, blank=True)
    format = models.CharField(max_length=20, blank=True, help_text="As asked for; empty to detect it.")
    dry_run = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0.0, help_text="From 0 to 1.")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, blank=True, related_name="uploads")
    formats = models.JSONField(default=list, help_text="As found.")
    counts = models.JSONField(default=dict)
    waiting = models.PositiveIntegerField(default=0, help_text="How many of its writes went to review.")
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)
    error = models.TextField(blank=True)
    items = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name

    @property
    def is_open(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)
