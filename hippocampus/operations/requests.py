"""Counting and logging requests, by the route's pattern: a path can hold a token, and a query a prompt."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from hippocampus.operations.metrics import DURATIONS, REQUESTS

logger = logging.getLogger(__name__)

_SLOW_SECONDS = 5
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")

View = Callable[[HttpRequest], HttpResponse]


def observe(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds, status = time.perf_counter() - started, response.status_code
        route = request.resolver_match.route if request.resolver_match else "other"
        method = request.method if request.method in _METHODS else "other"
        REQUESTS.labels(route, method, status).inc()
        DURATIONS.labels(route).observe(seconds)
        if settings.LOG_REQUESTS or status >= 500 or seconds > _SLOW_SECONDS:
            fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
            logger.info("request", extra={"fields": fields})
        return response

    return middleware
