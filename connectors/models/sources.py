"""Outside services that feed projects: Slack workspaces, GitHub organisations."""

import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

from connectors.models.sealing import seal, unseal
from memories import limits
from memories.models import Memory, Project


class Connection(models.Model):
    """One webhook address, and the credentials that go with it."""

    service = models.CharField(max_length=30)
    name = models.CharField(max_length=limits.PROJECT_CHARS)
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    api_url = models.TextField()
    site_url = models.TextField(blank=True, help_text="Where permalinks lead, if the service sends none.")
    reaction = models.CharField(max_length=100, blank=True, help_text="It asks for a proposal.")
    sealed_secret = models.TextField(blank=True, editable=False)
    sealed_token = models.TextField(blank=True, editable=False)
    heard_at = models.DateTimeField(null=True, blank=True, help_text="Its last signed request.")

    class Meta:
        ordering = ["service", "name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/sources/{self.pk}/"

    @property
    def webhook_path(self) -> str:
        return f"/webhooks/{self.service}/{self.key}/"

    @property
    def secret(self) -> str:
        return unseal(self.sealed_secret)

    @secret.setter
    def secret(self, value: str) -> None:
        self.sealed_secret = seal(value)

    @property
    def token(self) -> str:
        return unseal(self.sealed_token)

    @token.setter
    def token(self, value: str) -> None:
        self.sealed_token = seal(value)


class Mapping(models.Model):
    """One place (a channel or a repository) and the project that it feeds."""

    class State(models.TextChoices):
        ACTIVE = "active"
        PAUSED = "paused"  # Only deletions are followed.
        ERASING = "erasing"

    connection = models.ForeignKey(Connection, models.PROTECT, related_name="mappings")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    # Names change hands, so the name counts only until the service has told the id.
    place_id = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    name = models.CharField(max_length=limits.LABEL_CHARS)
    private = models.BooleanField(default=True, help_text="Also while that is unknown.")
    prefix = models.CharField(max_length=limits.LABEL_CHARS, help_text="Of its memories' names.")
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["connection", "place_id"], condition=~Q(place_id=""), name="one_mapping_per_place"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def memory_name(self, key: str) -> str:
        return f"{self.prefix}-{key}"


class SourceItem(models.Model):
    """What is known of one message or comment, apart from its text. It outlives a deletion."""

    mapping = models.ForeignKey(Mapping, models.CASCADE, related_name="items", db_index=False)
    key = models.CharField(max_length=limits.LABEL_CHARS)
    part_of = models.CharField(
        max_length=limits.LABEL_CHARS, blank=True, help_text="Is deleted with that one."
    )
    memory = models.OneToOneField(Memory, models.SET_NULL, null=True, blank=True, related_name="+")
    version = models.FloatField(default=0, help_text="When the stored text was written, in epoch seconds.")
    digest = models.CharField(max_length=32, blank=True, editable=False)
    asked_by = models.CharField(
        max_length=limits.LABEL_CHARS, blank=True, help_text="For a proposal from it."
    )
    proposed = models.BooleanField(default=False)
    deleted_at = models.DateTimeField(null=True, blank=True)
    wiped = models.BooleanField(default=False, help_text="The database was rewritten since its deletion.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mapping", "key"], name="one_item_per_key")]
        indexes = [
            models.Index(fields=["mapping", "part_of"], name="item_parts"),
            models.Index(fields=["deleted_at"], condition=Q(deleted_at__isnull=False), name="item_deleted"),
        ]

    def __str__(self) -> str:
        return self.key


class WebhookDelivery(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    mapping = models.ForeignKey(Mapping, models.CASCADE, related_name="deliveries", db_index=False)
    external_id = models.CharField(max_length=limits.LABEL_CHARS)
    event = models.CharField(max_length=limits.LABEL_CHARS)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    received = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    changes = models.JSONField(null=True, editable=False, help_text="Masked, and dropped once it is done.")

    class Meta:
        verbose_name_plural = "webhook deliveries"
        constraints = [
            models.UniqueConstraint(fields=["mapping", "external_id"], name="one_webhook_delivery")
        ]

    def __str__(self) -> str:
        return self.external_id


class Backfill(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        STOPPED = "stopped"
        FAILED = "failed"
        DONE = "done"

    mapping = models.OneToOneField(Mapping, models.CASCADE, related_name="backfill")
    since = models.DateTimeField(null=True, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    # Each job carries the turn that it was queued for, so a job that runs twice or late does nothing.
    turn = models.PositiveIntegerField(default=0)
    cursor = models.JSONField(default=dict, blank=True, help_text="Where the connector goes on.")
    progress = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    read = models.PositiveIntegerField(default=0)
    stored = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    waits_until = models.DateTimeField(null=True, blank=True, help_text="The end of a rate limit.")
    updated = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Backfill of {self.mapping}"
