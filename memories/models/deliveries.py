"""What agents were given. No prompt is kept."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from memories import limits


class Recall(models.Model):
    """One time that an agent's hook asked for memories, whether or not it got any."""

    class Kind(models.TextChoices):
        PROMPT = "prompt"
        START = "start"
        TRIGGER = "trigger"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="recalls")
    agent = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    session = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PROMPT)
    silent = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    # Where the agent worked. A note that its user saves next was learnt there.
    project = models.ForeignKey(
        "memories.Project", models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )
    branch = models.CharField(max_length=limits.LABEL_CHARS, blank=True, db_default="")
    briefing = models.BooleanField(default=False, db_default=False, help_text="It held the briefing.")
    tokens = models.PositiveIntegerField(
        default=0, db_default=0, help_text="Taken from the session's budget."
    )
    forgotten = models.BooleanField(
        default=False, db_default=False, help_text="The agent's context was cleared since."
    )
    request = models.CharField(
        max_length=limits.LABEL_CHARS, blank=True, db_default="", help_text="The hook's name for its request."
    )

    class Meta:
        indexes = [
            models.Index(fields=["user", "session"], name="recall_session"),
            models.Index(fields=["user", "project", "created"], name="recall_place"),
        ]

    def __str__(self) -> str:
        return f"Recall for {self.user} at {self.created:%Y-%m-%d %H:%M}"


class Delivery(models.Model):
    recall = models.ForeignKey(Recall, models.CASCADE, related_name="deliveries")
    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="deliveries")
    proposal = models.ForeignKey(
        "memories.Proposal",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="deliveries",
        help_text="Set when its author was given their own proposed text.",
    )
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="deliveries", db_index=False
    )
    agent = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    session = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    via = models.CharField(max_length=30, blank=True, help_text="Why it was given, such as `pinned`.")
    digest = models.CharField(max_length=32, blank=True, editable=False)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    forgotten = models.BooleanField(default=False, help_text="The agent's context was cleared since.")
    corrected_at = models.DateTimeField(null=True, blank=True, help_text="When it was taken back.")
    whole = models.BooleanField(default=True, db_default=True, help_text="False if it was given as one line.")
    opened_at = models.DateTimeField(null=True, blank=True, help_text="When the agent opened that line.")

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["user", "session"], name="delivery_session"),
            models.Index(
                fields=["memory"], condition=models.Q(opened_at__isnull=False), name="delivery_opened"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.memory} to {self.user}"
