from django.conf import settings
from django.db import models

from memories import limits
from memories.models import Batch, Memory, Project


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


class FollowedSource(models.Model):
    """A repository, or a part of one, whose documents are kept in step with its default branch."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="followed_sources")
    address = models.TextField()
    branch = models.CharField(max_length=limits.LABEL_CHARS)
    # The newest that was fed without review.
    commit = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    committed_at = models.DateTimeField(null=True, blank=True)
    fed_at = models.DateTimeField(null=True, blank=True)
    approved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    feeders = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="fed_sources")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "address"], name="one_followed_source")]

    def __str__(self) -> str:
        return self.address

    @property
    def is_approved(self) -> bool:
        return self.approved_by_id is not None


class ImportedEntry(models.Model):
    """Ties a note, a rule or a row in its source to the memory that it became."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="imported_entries")
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="+", help_text="That it was imported into."
    )
    followed = models.ForeignKey(
        FollowedSource, models.SET_NULL, null=True, blank=True, related_name="entries"
    )
    address = models.TextField(blank=True, db_index=True, help_text="Of its file.")
    document = models.CharField(max_length=30, blank=True, db_index=True, help_text="As in the origin key.")
    slot = models.CharField(max_length=16, help_text="As in the origin key.")
    digest = models.CharField(
        max_length=16, blank=True, db_index=True, help_text="Of its text in the source."
    )
    imprints = models.JSONField(default=dict, help_text="Origin key → hashes of what the source said then.")
    is_gone = models.BooleanField(default=False, help_text="Its source no longer has it.")

    class Meta:
        verbose_name_plural = "imported entries"

    def __str__(self) -> str:
        return self.address or self.document
