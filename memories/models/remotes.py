from django.db import models

from memories import limits


class RemoteName(models.Model):
    """The project name that a repository goes by when nobody chose one, so that namesakes stay apart."""

    # `owner/name`, in lower case.
    path = models.TextField(unique=True)
    name = models.CharField(max_length=limits.PROJECT_CHARS)
    key = models.TextField(db_index=True, editable=False)

    def __str__(self) -> str:
        return f"{self.path}: {self.name}"
