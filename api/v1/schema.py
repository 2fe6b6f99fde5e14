"""The OpenAPI schema and its docs page."""

from functools import cache
from typing import Any

from django.urls import path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import inline_serializer
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework import serializers

from api.v1.base import BearerAuthentication, ErrorSerializer

_ERRORS = {
    "400": "The input is malformed or past a limit.",
    "401": "The token is missing or not valid.",
    "403": "The token's scopes or the user's role do not allow it.",
    "404": "It does not exist, or you may not see it.",
    "409": "A stale version, a name that is taken, or another clash with what is stored.",
    "413": "The request is too large.",
    "429": "Too many requests; see Retry-After.",
    "503": "The database is busy or its disk is full.",
}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearer"
    match_subclasses = True

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


@cache
def page_of(item: type[serializers.Serializer]) -> Any:
    """The schema of a list's reply."""
    name = item.__name__.removesuffix("Serializer")
    return inline_serializer(
        f"{name}Page", {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    )


def add_errors(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """Every route can refuse in the same ways, so no view repeats them."""
    names = list(ErrorSerializer().fields)
    shape = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    result["components"]["schemas"].setdefault("Error", shape)
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for status, meaning in _ERRORS.items():
                operation["responses"].setdefault(status, {"description": meaning, "content": content})
    return result


urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
]
