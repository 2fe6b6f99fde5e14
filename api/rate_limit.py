"""A bucket of requests for each token, which refills at a steady rate. Each web process keeps its own."""

import math
import threading
import time

from django.conf import settings

from memories.errors import TooMany

_TRACKED = 10_000

# A caller -> the requests left, and when that was counted.
_buckets: dict[str, tuple[float, float]] = {}
_lock = threading.Lock()


def spend(caller: str) -> None:
    size, seconds = settings.RATE_LIMIT
    if not size:
        return
    now, refill = time.monotonic(), size / seconds
    with _lock:
        left, counted = _buckets.pop(caller, (size, now))
        left = min(size, left + (now - counted) * refill)
        _buckets[caller] = (left - 1 if left >= 1 else left, now)
        if len(_buckets) > _TRACKED:
            del _buckets[next(iter(_buckets))]  # The one that has been quiet longest.
    if left < 1:
        raise TooMany(
            f"This token is past the limit of {size:,} requests in {seconds:,} seconds.",
            retry_after=math.ceil((1 - left) / refill),
        )
