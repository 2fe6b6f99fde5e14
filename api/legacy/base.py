"""How a 0.4 route takes a call, and how it refuses one."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from api import arguments, authentication, bodies
from api.tools.refusals import error_of, is_domain_error
from api.v1.base import UNAVAILABLE
from memories import limits
from memories.errors import Refusal

logger = logging.getLogger(__name__)


def _answer(
    request: HttpRequest, handlers: Mapping[str, Callable[..., Any]], most_bytes: int
) -> HttpResponse:
    actor = authentication.authenticate(request, "api-0.4")
    if actor is None:
        return JsonResponse({"error": "unauthorized"}, status=401)
    handler = handlers.get(request.method or "")
    if handler is None:
        return JsonResponse(
            {"error": "method not allowed"}, status=405, headers={"Allow": ", ".join(handlers)}
        )
    given = request.GET.dict() if request.method == "GET" else bodies.read_object(request, most_bytes)
    result = handler(actor, **arguments.bind(handler, given))
    return result if isinstance(result, HttpResponse) else JsonResponse(result)


def route(
    *, most_bytes: int = limits.REQUEST_BYTES, **handlers: Callable[..., Any]
) -> Callable[[HttpRequest], HttpResponse]:
    """A view from `GET=` and `POST=` functions, each taking an Actor and then the call's typed fields."""

    @csrf_exempt
    def view(request: HttpRequest) -> HttpResponse:
        try:
            return _answer(request, handlers, most_bytes)
        except Refusal as refusal:
            # Its sync hook takes any 2xx for "stored", so nothing else may get a 200.
            status = 200 if is_domain_error(refusal) else refusal.status
            return JsonResponse(error_of(refusal), status=status, headers=refusal.headers)
        except OperationalError as error:
            logger.error("The database refused a request: %s", error)
            return JsonResponse({"error": UNAVAILABLE}, status=503)

    return view
