"""People: their accounts, and the rows that let them in and reach them."""

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """A person or a service account. An admin is a superuser."""

    # The account that jobs act as. The brackets keep it apart from every name a person can take.
    SERVER = "(hippocampus)"

    is_service = models.BooleanField(default=False, help_text="Holds tokens and never signs in.")
    reviews_all = models.BooleanField(default=False, help_text="Reviews every project they can see.")
    is_guest = models.BooleanField(default=False, help_text="Sees only the projects they are a member of.")
    disabled_at = models.DateTimeField(
        null=True, editable=False, help_text="The last time. Set-password links from before it are dead."
    )
    is_placeholder = models.BooleanField(
        default=False, editable=False, help_text="Known only as an author in the mirror's files."
    )
    email_vouched = models.BooleanField(
        default=False,
        editable=False,
        help_text="An admin or a sign-in provider gave the address, so single sign-on may go by it.",
    )

    @property
    def is_admin(self) -> bool:
        return self.is_superuser

    @property
    def can_sign_in(self) -> bool:
        return self.is_active and not self.is_service

    @property
    def team_role(self) -> str:
        if self.is_admin:
            return "admin"
        return "guest" if self.is_guest else "reviewer" if self.reviews_all else "writer"


class Invitation(models.Model):
    """A link that makes an account with a role. Only its hash is stored."""

    ROLES = ("writer", "reviewer", "admin", "reader")

    digest = models.CharField(max_length=64, unique=True, editable=False)
    role = models.CharField(max_length=10, choices=[(role, role) for role in ROLES])
    project = models.ForeignKey(
        "memories.Project",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="invitations",
        help_text="Where the role holds; none for the whole team.",
    )
    guest = models.BooleanField(default=False, help_text="They see that project alone.")
    email = models.EmailField(blank=True)
    uses_left = models.PositiveIntegerField(default=1)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    created = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        role = f"{self.role} of {self.project}" if self.project else self.role
        return f"{role} (a guest)" if self.makes_guest else role

    @property
    def makes_guest(self) -> bool:
        return self.guest or self.role == "reader"


class Digest(models.Model):
    """Where someone asked to be told, once a day, what waits for their review."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="digest")
    by_email = models.BooleanField(default=False)
    webhook = models.TextField(blank=True, editable=False, help_text="A secret: whoever has it can post.")
    sent_on = models.DateField(null=True, blank=True)
    problem = models.TextField(blank=True, help_text="Why the last one did not arrive.")

    def __str__(self) -> str:
        return f"Digest of {self.user}"


class Attempt(models.Model):
    """One try at something that is throttled. It is a row so that every process counts it."""

    key = models.CharField(max_length=64, db_index=True, editable=False)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Attempt until {self.expires_at:%H:%M:%S}"
