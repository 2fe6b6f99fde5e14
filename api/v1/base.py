"""What every REST view shares: the caller, the body, pages, and one shape for errors."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent
from django.db import OperationalError
from django.db.models import QuerySet
from rest_framework import exceptions, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from api import authentication, bodies
from memories import limits
from memories.actor import Actor
from memories.errors import Invalid, Refusal
from memories.redaction import mask

logger = logging.getLogger(__name__)

UNAVAILABLE = "The database could not do this (it is busy, or the disk is full). Try again."
MAX_ID = 2**63 - 1


def optional_text(limit: int = limits.LABEL_CHARS, help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(max_length=limit, allow_blank=True, default="", help_text=help_text)


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        actor = authentication.authenticate(request._request, "rest")
        return (actor.user, actor) if actor else None

    def authenticate_header(self, request: Request) -> str:
        return authentication.challenge(request._request)


class AlwaysJSON(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="The cause, in words.")
    code = serializers.CharField()


class PageQuerySerializer(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=limits.BATCH, default=100)
    cursor = serializers.IntegerField(
        min_value=0, max_value=MAX_ID, required=False, help_text="Set by `next`."
    )


def _problems(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, nested in detail.items():
            yield from _problems(nested, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
    elif isinstance(detail, list):
        for position, nested in enumerate(detail):
            yield from _problems(nested, path if isinstance(nested, str) else f"{path}.{position}")
    else:
        yield path, mask(str(detail)).encode(errors="replace").decode()


def _invalid(errors: Any) -> Invalid:
    problems = dict(islice(_problems(errors), 20))
    return Invalid(
        " ".join(f"'{path}': {why}" if path else why for path, why in problems.items()), fields=problems
    )


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    if not checked.is_valid():
        raise _invalid(checked.errors)
    return dict(checked.validated_data)


class ApiView(APIView):
    """A REST view. It reads `self.actor` and `self.body`, calls one action or lookup, and responds."""

    authentication_classes: Any = (BearerAuthentication,)
    parser_classes: Any = (JSONParser,)
    renderer_classes = (JSONRenderer,)
    content_negotiation_class = AlwaysJSON
    metadata_class = None
    _body: dict[str, Any] | None = None

    @property
    def actor(self) -> Actor:
        assert isinstance(self.request.auth, Actor)
        return self.request.auth

    @property
    def body(self) -> dict[str, Any]:
        if self._body is None:
            self._body = bodies.read_object(self.request._request)
        return self._body

    def valid_body(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        return validated(serializer, self.body)

    def valid_query(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        return validated(serializer, self.request.query_params.dict())

    def page(self, rows: QuerySet, present: Callable[[Sequence[Any]], Any]) -> Response:
        """Newest first. Paging by id, unlike by offset, repeats and skips nothing while others write."""
        asked = self.valid_query(PageQuerySerializer)
        if "cursor" in asked:
            rows = rows.filter(pk__lt=asked["cursor"])
        found = list(rows.order_by("-pk")[: asked["limit"] + 1])
        shown, following = found[: asked["limit"]], None
        if len(found) > len(shown):
            here = self.request.get_full_path()
            url = settings.PUBLIC_URL + here if settings.PUBLIC_URL else self.request.build_absolute_uri(here)
            following = replace_query_param(url, "cursor", shown[-1].pk)
        return Response({"results": present(shown), "next": following})

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, TooManyFieldsSent):
            exc = Invalid("The request has too many parameters.")
        if isinstance(exc, exceptions.ValidationError):
            exc = _invalid(exc.detail)
        if isinstance(exc, Refusal):
            return Response(
                {"detail": exc.message, "code": exc.code, **exc.details}, exc.status, headers=exc.headers
            )
        if isinstance(exc, OperationalError):
            logger.error("The database refused a request: %s", exc)
            return Response({"detail": UNAVAILABLE, "code": "unavailable"}, 503, headers={"Retry-After": "5"})
        if isinstance(exc, exceptions.NotAuthenticated):
            exc = exceptions.NotAuthenticated("Send a valid token as 'Authorization: Bearer <token>'.")
        response = super().handle_exception(exc)
        response.data["code"] = getattr(exc, "default_code", "error")
        return response
