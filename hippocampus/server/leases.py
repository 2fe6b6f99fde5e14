"""A job queue for several clusters, in which the jobs of one that has died soon pass to another."""

import datetime as dt
import logging
import threading
import time
from typing import Any

from django.db import DatabaseError, InterfaceError, close_old_connections
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ

logger = logging.getLogger(__name__)

LEASE_SECONDS = 30
_RENEW_SECONDS = 5
_RETRY_SECONDS = 1


class LeasingBroker(ORM):
    """django-q2 claims a job for the hour that it may take. This claims it briefly, again and again."""

    def __init__(self) -> None:
        super().__init__()
        # A job's id -> when it was claimed.
        self._claimed: dict[int, float] = {}
        self._renewer: threading.Thread | None = None

    def timeout(self, task: Any) -> dt.datetime:
        return timezone.now() + dt.timedelta(seconds=LEASE_SECONDS)

    def dequeue(self) -> list[tuple[int, str]]:
        try:
            jobs = super().dequeue() or []
        except (DatabaseError, InterfaceError) as error:
            logger.warning("Jobs wait for the database: %s", error)
            time.sleep(_RETRY_SECONDS)
            return []
        self._claimed.update({job_id: time.monotonic() for job_id, _ in jobs})
        # Not in `__init__`: this runs in a fork, which would not have the thread.
        if jobs and not self._renewer:
            self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)
            self._renewer.start()
        return jobs

    def renew(self) -> None:
        claimed = self._claimed.copy()
        recent = [job_id for job_id, when in claimed.items() if time.monotonic() - when < Conf.RETRY]
        unfinished = OrmQ.objects.filter(pk__in=recent)
        unfinished.update(lock=self.timeout(None))
        for job_id in claimed.keys() - set(unfinished.values_list("pk", flat=True)):
            del self._claimed[job_id]

    def _keep_renewing(self) -> None:
        while True:
            time.sleep(_RENEW_SECONDS)
            try:
                close_old_connections()
                self.renew()
            except (DatabaseError, InterfaceError) as error:
                logger.warning("The claims on running jobs could not be renewed: %s", error)
