"""The nightly run. It needs no model, deletes nothing, and running it twice changes nothing more."""

import fcntl
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from django.conf import settings
from django.utils import timezone

from memories.actions import pacing
from memories.actions.reports import Report
from memories.actions.shelving import shelve_unused
from memories.actor import Actor
from memories.models import Memory
from memories.models.upkeep import Run
from memories.search.weights import is_on
from memories.upkeep import staleness
from memories.upkeep.conflicts.finding import examine_overnight
from memories.upkeep.pending import review_pending
from memories.upkeep.sleep import consolidate
from memories.upkeep.suggestions import Adviser, Ask

logger = logging.getLogger(__name__)

Step = Callable[[Report], object]


def nightly(ask: Ask | None = None) -> Run:
    adviser = Adviser(ask)
    steps: dict[str, Step] = {
        "trust": staleness.expire_checks,
        "decay": staleness.expire_unused,
        "proof": partial(review_pending, adviser=adviser),
        "conflicts": _find_conflicts,
        "sleep": partial(consolidate, adviser=adviser),
        "shelving": lambda _: shelve_unused(),
    }
    return _run(Run.Kind.NIGHTLY, {name: step for name, step in steps.items() if is_on(name)})


def sleep(ask: Ask | None = None) -> Run:
    return _run(Run.Kind.SLEEP, {"sleep": partial(consolidate, adviser=Adviser(ask))})


def _find_conflicts(report: Report) -> None:
    for chunk in pacing.chunks(Memory.objects.filter(raw=False)):
        examine_overnight(chunk, report)


@contextmanager
def _alone() -> Iterator[None]:
    with (settings.DATA_DIR / "upkeep.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _run(kind: str, steps: Mapping[str, Step]) -> Run:
    with _alone():
        report = Report(Actor.job("upkeep"), kind)
        run = report.run
        for name, step in steps.items():
            try:
                step(report)
            except Exception:  # One step that fails must not cost the others their night.
                logger.exception("The upkeep step '%s' failed", name)
                run.problems.append(f"The step '{name}' failed. The server's log has the cause.")
        run.finished = timezone.now()
        run.save()
    return run
