"""Working state that carries over from one session to the next. None of it is a memory, and none is reviewed."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from memories import limits
from memories.models.projects import Project

TEXT_CHARS = 4_000
FILES = 50
EVENTS_A_REQUEST = 500
EVENTS_IN_A_TRAIL = 1_000
TRAIL_DAYS = 90
EVENT_KIND_CHARS = 30
SCRATCH_ITEMS = 20


class Note(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class TaskNote(Note):
    summary = models.TextField(blank=True)
    next_step = models.TextField(blank=True)
    branch = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    session = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    agent = models.CharField(max_length=limits.LABEL_CHARS, blank=True)

    class Meta:
        abstract = True


class Snapshot(TaskNote):
    """What a person is working on. They have one for each project and branch."""

    task = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["author", "project", "branch"], name="one_snapshot")]

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"


class Handoff(TaskNote):
    files = models.JSONField(default=list, blank=True)
    shared = models.BooleanField(default=False, help_text="Everyone in the project can read and resume it.")
    resumed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    resumed_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Handoff {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/handoffs/{self.pk}/"


class Resumption(models.Model):
    """Someone has taken up a handoff. Several people can, and it opens the sessions of each."""

    handoff = models.ForeignKey(Handoff, models.CASCADE, related_name="resumptions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    event = models.ForeignKey("Event", models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["handoff", "user"], name="one_resumption")]

    def __str__(self) -> str:
        return f"Resumption {self.pk}"


class TrailEvent(Note):
    session = models.CharField(max_length=limits.LABEL_CHARS)
    agent = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    kind = models.CharField(max_length=EVENT_KIND_CHARS)
    text = models.TextField()
    at = models.DateTimeField()
    digest = models.CharField(max_length=32, editable=False)

    class Meta:
        # A spooled request may arrive twice.
        constraints = [
            models.UniqueConstraint(fields=["author", "session", "digest"], name="one_trail_event")
        ]
        indexes = [models.Index(fields=["author", "created"], name="trail_age")]

    def __str__(self) -> str:
        return f"Trail event {self.pk}"


class ScratchItem(Note):
    scope = models.CharField(max_length=limits.LABEL_CHARS)
    text = models.TextField()
    importance = models.FloatField(default=0.5)

    def __str__(self) -> str:
        return f"Scratchpad item {self.pk}"


class SpentKey(models.Model):
    """An origin key that must not become a memory: a commit already weighed, or words since taken back."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # Null for a commit, which is learnt once for the whole team.
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    key = models.CharField(max_length=limits.LABEL_CHARS)

    class Meta:
        indexes = [models.Index(fields=["project", "key"], name="spent_key")]

    def __str__(self) -> str:
        return self.key
