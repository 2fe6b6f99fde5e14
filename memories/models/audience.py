from django.db import models


class Audience(models.Model):
    """A record of a memory's past, which keeps the readers that the memory had at the time."""

    class Meta:
        abstract = True
