"""How a 0.4 route takes a call, and how it refuses one."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from api import arguments, authentication, bodies
from api.v1.base import UNAVAILABLE
from memories.errors import Clash, Invalid, NotFound, Refusal

logger = logging.getLogger(__name__)


class Declined(Invalid):
    """One of 0.4's own errors, whose wording its scripts know."""


def is_domain_error(refusal: Refusal) -> bool:
    """0.4 answers these as an ordinary result that holds `error`."""
    return isinstance(refusal, Declined | NotFound | Clash)


def error_of(refusal: Refusal) -> dict[str, Any]:
    return {"error": refusal.message, **refusal.details}


def _answer(request: HttpRequest, handlers: Mapping[str, Callable[..., Any]]) -> HttpResponse:
    actor = authentication.authenticate(request, "api-0.4")
    if actor is None:
        return JsonResponse({"error": "unauthorized"}, status=401)
    handler = handlers.get(request.method or "")
    if handler is None:
        return JsonResponse(
            {"error": "method not allowed"}, status=405, headers={"Allow": ", ".join(handlers)}
        )
    given = request.GET.dict() if request.method == "GET" else bodies.read_object(request)
    result = handler(actor, **arguments.bind(handler, given))
    return result if isinstance(result, HttpResponse) else JsonResponse(result)


def route(**handlers: Callable[..., Any]) -> Callable[[HttpRequest], HttpResponse]:
    """A view from `GET=` and `POST=` functions, each taking an Actor and then the call's typed fields."""

    @csrf_exempt
    def view(request: HttpRequest) -> HttpResponse:
        try:
            return _answer(request, handlers)
        except Refusal as refusal:
            # Its sync hook takes any 2xx for "stored", so nothing else may get a 200.
            status = 200 if is_domain_error(refusal) else refusal.status
            return JsonResponse(error_of(refusal), status=status, headers=refusal.headers)
        except OperationalError as error:
            logger.error("The database refused a request: %s", error)
            return JsonResponse({"error": UNAVAILABLE}, status=503)

    return view
