"""What was changed, and what waits to be."""

from collections.abc import Collection
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories import field_table, limits
from memories.models.audience import Audience
from memories.models.memory import Memory
from memories.models.projects import Project


class Batch(models.Model):
    """Writes that arrived together, which a reviewer approves or undoes as a whole."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="batches")
    source = models.CharField(max_length=30)
    label = models.CharField(max_length=limits.LABEL_CHARS)
    created = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return self.label


class Proposal(Audience):
    """A proposed revision of an approved memory. It never changes: a further edit replaces it."""

    class Kind(models.TextChoices):
        EDIT = "edit"
        SUPERSEDE = "supersede"
        ARCHIVE = "archive"

    class State(models.TextChoices):
        OPEN = "open"
        APPROVED = "approved"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"
        REPLACED = "replaced"

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="proposals")
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="proposals")
    source = models.CharField(max_length=30)
    agent = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, blank=True, related_name="proposals")
    created = models.DateTimeField(default=timezone.now)
    shelved_at = models.DateTimeField(null=True, blank=True)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    decided_at = models.DateTimeField(null=True, blank=True)
    digest = models.CharField(max_length=32, editable=False)
    reason = models.TextField(blank=True)
    review_note = models.TextField(blank=True)
    changes = models.JSONField(help_text="Field → proposed value.")
    base = models.JSONField(help_text="Field → the value that the proposer saw.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["author", "memory", "kind"], condition=Q(state="open"), name="one_open_proposal"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.memory}"


class Revision(Audience):
    """A memory as one change left it."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions")
    version = models.PositiveIntegerField()
    action = models.CharField(max_length=30)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="revisions")
    source = models.CharField(max_length=30)
    agent = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, blank=True, related_name="revisions")
    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, blank=True, related_name="revisions")
    created = models.DateTimeField(default=timezone.now, db_index=True)
    reason = models.TextField(blank=True)
    snapshot = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "version"], name="one_revision_per_version")]
        indexes = [
            models.Index(fields=["actor", "created"], name="revision_by_person"),
            models.Index(fields=["created"], condition=Q(action="approved"), name="revision_approvals"),
        ]

    def __str__(self) -> str:
        return f"{self.memory} v{self.version}"

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:
        revision = super().from_db(db, field_names, values)
        if "snapshot" in field_names:
            # A field that is newer than the revision had its default then.
            for name in field_table.FIELDS.keys() - revision.snapshot.keys():
                revision.snapshot[name] = field_table.plain(Memory.column(name).get_default())
        return revision


class Event(models.Model):
    """An audit entry for a change that is not to a memory: members, settings, tokens."""

    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="events")
    source = models.CharField(max_length=30)
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="events")
    created = models.DateTimeField(default=timezone.now, db_index=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text
