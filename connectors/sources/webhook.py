"""The address that services post to: verify, store, answer. The work follows in a job."""

import datetime as dt
import uuid

from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from connectors.models.sources import Connection
from connectors.sources import deliveries
from connectors.sources.service import service_named
from memories import actions
from memories.errors import Invalid, Refusal, TooLarge, or_not_found

_HEARD_EVERY = dt.timedelta(minutes=1)


class Unsigned(Refusal):
    status = 401
    code = "bad_signature"


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, service: str, key: uuid.UUID) -> JsonResponse:
    try:
        return JsonResponse(_answer(request, service, key))
    except Refusal as refusal:
        return JsonResponse({"code": refusal.code, "detail": refusal.message}, status=refusal.status)


def _answer(request: HttpRequest, name: str, key: uuid.UUID) -> dict[str, str]:
    connection = or_not_found(Connection.objects.filter(service=name, key=key).first(), "webhook")
    service = service_named(name)
    body = _body(request, service.request_bytes)
    secret = connection.secret
    if not secret or not service.is_signed(secret, request.headers, body):
        raise Unsigned("The signature is missing, wrong or too old. Check the secret at both ends.")
    event = service.read(connection, request.headers, body)
    now = timezone.now()
    if not connection.heard_at or now - connection.heard_at > _HEARD_EVERY:
        with actions.writing():
            Connection.objects.filter(pk=connection.pk).update(heard_at=now)
    return event.reply or {"result": deliveries.accept(connection, event)}


def _body(request: HttpRequest, limit: int) -> bytes:
    # Not `request.body`, whose limit is the one for our own API.
    declared = request.headers.get("Content-Length", "")
    if declared.isdecimal() and (len(declared) > 15 or int(declared) > limit):
        raise TooLarge(f"The request is larger than the limit of {limit:,} bytes.")
    try:
        return request.read(limit)
    except OSError:
        raise Invalid("The request body was cut short.") from None
