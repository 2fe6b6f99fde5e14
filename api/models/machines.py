from django.conf import settings
from django.db import models
from django.utils import timezone

NAME_CHARS = 100
DETAIL_CHARS = 40


class Machine(models.Model):
    """A laptop or a CI runner, as it last described itself."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="machines")
    name = models.CharField(max_length=NAME_CHARS)
    system = models.CharField(max_length=DETAIL_CHARS, blank=True)
    version = models.CharField(max_length=DETAIL_CHARS, blank=True)
    agents = models.JSONField(default=list, blank=True, help_text="Those whose hooks have called from it.")
    tokens = models.ManyToManyField("api.Token", blank=True, editable=False, related_name="machines")
    last_contact = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="one_machine_per_name")]

    def __str__(self) -> str:
        return f"{self.name} ({self.user})"

    @property
    def is_quiet(self) -> bool:
        """Silent for longer than a weekend or a short holiday explains."""
        return (timezone.now() - self.last_contact).days >= 7


class LoginDecision(models.Model):
    """A person's answer to `hippocampus login`, kept until the waiting machine collects it."""

    code = models.CharField(max_length=20, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="login_decisions")
    approved = models.BooleanField()
    collected = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{'Approved' if self.approved else 'Denied'} by {self.user}"
