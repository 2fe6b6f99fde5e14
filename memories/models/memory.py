import uuid
from typing import TYPE_CHECKING, Any, cast

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories import limits
from memories.models.projects import Project

if TYPE_CHECKING:
    from memories.models.history import Proposal


class Status(models.TextChoices):
    ACTIVE = "active"
    PENDING = "pending"
    RESOLVED = "resolved"
    SUPERSEDED = "superseded"


class Trust(models.TextChoices):
    VERIFIED = "verified"
    OBSERVED = "observed"
    INFERRED = "inferred"
    STALE = "stale"


class Review(models.TextChoices):
    PROPOSED = "proposed"
    APPROVED = "approved"
    REJECTED = "rejected"


class Type(models.TextChoices):
    PROJECT = "project"
    REFERENCE = "reference"
    FEEDBACK = "feedback"
    USER = "user"


class Layer(models.TextChoices):
    SEMANTIC = "semantic"
    EPISODIC = "episodic"


class DeliveryMode(models.TextChoices):
    AUTO = "auto", "A line, or whole when it is likely needed"
    LEAD = "lead", "A line: never whole unless asked for"
    SEARCH = "search", "Only when searched for"


_LIVE = Q(archived_at=None)
SHARED = Q(review=Review.APPROVED, private=False)


class Memory(models.Model):
    # Each column is also named in `memories.field_table`, which says where it goes.

    # Identity that outlives the database: the mirror's files carry it.
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    project = models.ForeignKey(Project, models.PROTECT, related_name="memories")
    name = models.CharField(max_length=limits.NAME_CHARS)
    type = models.CharField(max_length=10, choices=Type, default=Type.PROJECT)
    layer = models.CharField(max_length=10, choices=Layer, default=Layer.SEMANTIC)
    pinned = models.BooleanField(default=False)
    delivery = models.CharField(
        max_length=10, choices=DeliveryMode, default=DeliveryMode.AUTO, db_default=DeliveryMode.AUTO
    )
    private = models.BooleanField(default=False)
    raw = models.BooleanField(
        default=False, help_text="Copied from Slack or GitHub: searchable, never injected."
    )
    branch = models.CharField(max_length=limits.LABEL_CHARS, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    status_at = models.DateTimeField(null=True, blank=True)
    superseded_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="supersedes"
    )

    trust = models.CharField(max_length=10, choices=Trust, default=Trust.OBSERVED)
    trust_at = models.DateTimeField(null=True, blank=True)
    recheck_on = models.DateField(null=True, blank=True)

    review = models.CharField(max_length=10, choices=Review, default=Review.PROPOSED)
    shelved_at = models.DateTimeField(
        null=True, blank=True, help_text="Out of the queue, still its author's."
    )
    archived_at = models.DateTimeField(null=True, blank=True)

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memories")
    source = models.CharField(max_length=30, help_text="The way it came in.")
    agent = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    session = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    origin_key = models.CharField(
        max_length=limits.LABEL_CHARS,
        blank=True,
        help_text="Finds it again on a second import.",
    )
    batch = models.ForeignKey("Batch", models.SET_NULL, null=True, blank=True, related_name="memories")
    derived_from = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="derived")

    version = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    updated = models.DateTimeField(default=timezone.now, db_index=True, help_text="Its latest revision.")
    modified = models.DateTimeField(default=timezone.now, help_text="The date of the text.")

    strength = models.FloatField(default=0.0, help_text="What outcomes say of it, from -1 to 1.")
    wrong = models.BooleanField(default=False)
    last_useful_at = models.DateTimeField(null=True, blank=True)
    served_count = models.PositiveIntegerField(default=0)
    last_served_at = models.DateTimeField(null=True, blank=True)

    slug = models.TextField(editable=False)
    digest = models.CharField(max_length=32, editable=False)
    mirror_path = models.TextField(editable=False)
    mirror_key = models.TextField(unique=True, editable=False)

    description = models.TextField(blank=True)
    tags = models.JSONField(default=list, blank=True)
    triggers = models.JSONField(default=list, blank=True)
    origin = models.TextField(blank=True, help_text="The link, file or commit it came from.")
    status_note = models.TextField(blank=True)
    review_note = models.TextField(blank=True)
    evidence = models.TextField(blank=True, help_text="The words it rests on.")
    citations = models.JSONField(default=list, blank=True)
    body = models.TextField()

    # Set on a copy that shows a writer their own proposed revision. Such a copy is never saved.
    draft: "Proposal | None" = None

    class Meta:
        verbose_name_plural = "memories"
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=_LIVE & SHARED, name="one_shared_name"
            ),
            # Two rules rather than one: else a reviewer's rename would be refused for a note they may not see.
            models.UniqueConstraint(
                fields=["project", "author", "name"],
                condition=_LIVE & Q(review=Review.PROPOSED),
                name="one_proposed_name",
            ),
            models.UniqueConstraint(
                fields=["project", "author", "name"],
                condition=_LIVE & Q(private=True),
                name="one_private_name",
            ),
            models.CheckConstraint(
                condition=Q(private=False) | Q(review=Review.APPROVED), name="private_skips_review"
            ),
        ]
        indexes = [
            # With the project in them, or SQLite prefers the project's own index and scans it on every write.
            models.Index(fields=["slug", "project"], name="memory_by_name"),
            models.Index(fields=["digest", "project"], name="memory_by_text"),
            models.Index(fields=["origin_key", "project"], name="memory_by_origin"),
            # All that the access rule reads, so that counting by project or by day skips the wide rows.
            models.Index(
                fields=["project", "created", "review", "private", "author", "archived_at", "raw"],
                name="memory_counted",
            ),
            models.Index(fields=["created"], condition=Q(review=Review.PROPOSED), name="memory_waiting"),
            models.Index(fields=["project"], condition=Q(status=Status.PENDING), name="memory_pending"),
            models.Index(fields=["project"], condition=Q(pinned=True), name="memory_pinned"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/memories/{self.pk}/"

    @classmethod
    def column(cls, name: str) -> "models.Field[Any, Any]":
        return cast("models.Field[Any, Any]", cls._meta.get_field(name))

    @property
    def archived(self) -> bool:
        return self.archived_at is not None

    @property
    def is_shared(self) -> bool:
        """The team's, rather than its author's alone."""
        return self.review == Review.APPROVED and not self.private

    @property
    def is_live(self) -> bool:
        """Served to someone, and so holding its name."""
        return not self.archived and self.review != Review.REJECTED


class Tag(models.Model):
    """One of a memory's `tags`, as a row to filter by."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="tag_rows")
    name = models.CharField(max_length=limits.TAG_CHARS, db_index=True)

    def __str__(self) -> str:
        return self.name


class Link(models.Model):
    """A `[[link]]` as written. Its target depends on who reads it: see `memories.links`."""

    source = models.ForeignKey(Memory, models.CASCADE, related_name="links")
    text = models.TextField()
    slug = models.TextField(db_index=True, help_text="Of the whole text.")
    name_slug = models.TextField(db_index=True, help_text="Of the text without its project and its #anchor.")

    def __str__(self) -> str:
        return self.text
