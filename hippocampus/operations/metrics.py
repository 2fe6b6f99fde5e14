"""Prometheus metrics. They name no project, person or memory."""

import datetime as dt
import os
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from django_q.models import Failure, OrmQ
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from api import authentication, tokens
from hippocampus.operations import backups
from memories import access, embedding, heartbeat
from memories.actor import READ
from memories.models import Memory, Proposal, Review
from memories.models.deliveries import Recall
from memories.search import index

REQUESTS = Counter("hippocampus_requests", "Requests answered.", ["route", "method", "status"], registry=None)
DURATIONS = Histogram(
    "hippocampus_request_seconds",
    "Time to answer a request.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.15, 0.5, 2, 10),
    registry=None,
)


class Store(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = timezone.now()
        live = Memory.objects.filter(archived_at=None, private=False)
        memories = GaugeMetricFamily(
            "hippocampus_memories", "Memories that are not private.", labels=["review"]
        )
        for review, count in live.values_list("review").annotate(Count("pk")):
            memories.add_metric([review], count)
        yield memories
        oldest = (
            live.filter(review=Review.PROPOSED, shelved_at=None).aggregate(at=Min("created"))["at"] or now
        )
        recalls = Recall.objects.filter(created__gt=now - dt.timedelta(days=1))
        gauges = {
            "open_proposals": (
                "Proposed revisions that wait.",
                Proposal.objects.filter(state="open").count(),
            ),
            "queue_age_seconds": ("Age of the oldest proposed memory.", (now - oldest).total_seconds()),
            "recalls_last_day": ("Recalls in the last 24 hours.", recalls.count()),
            "silent_recalls_last_day": ("Those that gave nothing.", recalls.filter(silent=True).count()),
            "unindexed": ("What waits for its vectors.", index.unindexed_count()),
            "vectors_ready": ("1 if the model answers.", embedding.status()["vectors"] == "ready"),
            "worker_up": ("1 if the background worker runs.", heartbeat.is_alive()),
            "jobs_waiting": ("Background jobs in the queue.", OrmQ.objects.count()),
            "jobs_failed": ("Background jobs that failed, within retention.", Failure.objects.count()),
            "last_backup_timestamp_seconds": (
                "When the newest backup was made; 0 for never.",
                max((path.stat().st_mtime for path in backups.existing()[-1:]), default=0),
            ),
        }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"hippocampus_{name}", meaning, float(value))


def _refusal(request: HttpRequest) -> HttpResponse | None:
    secret = authentication.bearer_secret(request)
    if settings.METRICS_TOKEN and constant_time_compare(secret, settings.METRICS_TOKEN):
        return None
    token = tokens.find_token(secret)
    if token is None:
        return HttpResponse("unauthorized", "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    actor = tokens.actor_for(token, "metrics")
    if not (access.is_admin(actor) and READ in actor.scopes and actor.projects is None):
        return HttpResponse(
            "This needs HIPPOCAMPUS_METRICS_TOKEN, or an admin's token.", "text/plain", status=403
        )
    return None


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if refusal := _refusal(request):
        return refusal
    registry = CollectorRegistry()
    registry.register(Store())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REQUESTS)
        registry.register(DURATIONS)
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_LATEST)
