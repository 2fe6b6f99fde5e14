"""Limits on how often something is tried, counted in the database so that they hold across processes."""

import datetime as dt
from collections.abc import Mapping

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memories import actions
from memories.models.users import Attempt

WINDOW = dt.timedelta(minutes=5)


def _stored(key: str) -> str:
    # A key can hold what was typed as a user name, which is sometimes a password.
    return salted_hmac("hippocampus.throttle", key.encode(errors="replace"), algorithm="sha256").hexdigest()


@actions.writing()
def attempt(limits: Mapping[str, int]) -> QuerySet[Attempt] | None:
    """Count one try against each key, or return None if any is at its limit.

    Counting comes first, so that parallel tries cannot all slip under the limit. Delete the result to
    take back a try that succeeded.
    """
    now = timezone.now()
    # Those that a wrong clock dated ahead go too, or they would lock someone out until then.
    Attempt.objects.exclude(expires_at__gt=now, expires_at__lte=now + 2 * WINDOW).delete()
    if any(Attempt.objects.filter(key=_stored(key)).count() >= most for key, most in limits.items()):
        return None
    made = Attempt.objects.bulk_create(Attempt(key=_stored(key), expires_at=now + WINDOW) for key in limits)
    return Attempt.objects.filter(pk__in=[row.pk for row in made])
