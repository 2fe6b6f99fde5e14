from django.conf import settings
from django.db import models
from django.utils import timezone

from memories import limits


class Token(models.Model):
    """What an agent signs in with. Only its hash is stored."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(
        max_length=limits.LABEL_CHARS, blank=True, help_text="Shown as the agent that wrote."
    )
    prefix = models.CharField(
        max_length=12, editable=False, help_text="Its first characters, to tell tokens apart."
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scopes = models.JSONField()
    project_ids = models.JSONField(
        null=True, blank=True, help_text="The only projects it reaches; null for all."
    )
    by_login = models.BooleanField(
        default=False, editable=False, help_text="`hippocampus login` made it, so one machine alone holds it."
    )
    created = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name or f"{self.prefix}…"

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "active"
