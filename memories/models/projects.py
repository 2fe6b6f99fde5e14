from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone

from memories import limits


class Role(models.TextChoices):
    READER = "reader"
    WRITER = "writer"
    REVIEWER = "reviewer"


class Verbosity(models.TextChoices):
    QUIET = "quiet"
    NORMAL = "normal"
    GENEROUS = "generous"


class Project(models.Model):
    name = models.CharField(max_length=limits.PROJECT_CHARS)
    # The name with its case folded: `Shop` and `shop` are one project, as they are one folder on a Mac.
    key = models.TextField(unique=True, editable=False)
    restricted = models.BooleanField(default=False, help_text="Only members see it.")
    auto_approve = models.BooleanField(default=False, help_text="Writers' changes skip review.")
    half_life_days = models.PositiveIntegerField(default=365, validators=[MinValueValidator(1)])
    verbosity = models.CharField(
        max_length=10,
        choices=Verbosity,
        default=Verbosity.NORMAL,
        db_default=Verbosity.NORMAL,
        help_text="How much agents are told without asking.",
    )
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name


class ProjectAlias(models.Model):
    """Another name for a project, so that several repositories can share it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="aliases")
    name = models.CharField(max_length=limits.PROJECT_CHARS)
    key = models.TextField(unique=True, editable=False)

    class Meta:
        verbose_name_plural = "project aliases"

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.WRITER)
    joined_while_open = models.BooleanField(
        default=False, editable=False, help_text="So the history from when it was restricted is not theirs."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_role_per_project")]

    def __str__(self) -> str:
        return f"{self.user}: {self.role} of {self.project}"
