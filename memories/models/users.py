from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A person or a service account. An admin is a superuser."""

    # The account that jobs act as. The brackets keep it apart from every name a person can take.
    SERVER = "(hippocampus)"

    is_service = models.BooleanField(default=False, help_text="Holds tokens and never signs in.")
    reviews_all = models.BooleanField(default=False, help_text="Reviews every project they can see.")
    is_placeholder = models.BooleanField(
        default=False, editable=False, help_text="Known only as an author in the mirror's files."
    )

    @property
    def is_admin(self) -> bool:
        return self.is_superuser
