"""OAuth 2.1 on django-oauth-toolkit: discovery, registration, consent, tokens, and disconnecting an app."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import get_adapter
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from oauth2_provider import views

from api import bodies, grants
from hippocampus import throttle
from hippocampus.web.middleware import PageRequest
from memories import actions, fields, limits
from memories.actor import READ, WRITE
from memories.errors import Invalid, NotFound, Refusal

_REGISTRATIONS_PER_ADDRESS = 50
_REGISTRATION_BYTES = 16_384
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

View = Callable[..., HttpResponse]


class ResourceMetadataView(views.OAuthProtectedResourceMetadataView):
    def get_resource(self, request: HttpRequest) -> str:
        return request.build_absolute_uri("/mcp")

    def get_authorization_servers(self, request: HttpRequest) -> list[str]:
        return [request.build_absolute_uri("/").rstrip("/")]


class ConsentView(views.AuthorizationView):
    template_name = "oauth/consent.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        asked = request.GET.copy()
        # Clients ask for scopes of their own, such as `offline_access`. They get the two that there are.
        known = [scope for scope in (READ, WRITE) if scope in request.GET.get("scope", "").split()]
        asked["scope"] = " ".join(known or (READ, WRITE))
        asked.pop("approval_prompt", None)
        request.GET, request.META["QUERY_STRING"] = asked, asked.urlencode()  # type: ignore[assignment]
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        # An app chooses its own name, so the page also says where the answer goes.
        target = urlsplit(kwargs.get("redirect_uri", ""))
        is_remote = target.scheme == "https" and target.hostname not in _LOOPBACK
        return super().get_context_data(site=target.hostname if is_remote else "", **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        try:
            response = super().form_valid(form)
        except ObjectDoesNotExist:
            raise NotFound("This app is no longer registered. Connect it again.") from None
        if "code=" in response.get("Location", ""):
            where = urlsplit(form.cleaned_data["redirect_uri"])
            actions.log_event(self.request.actor, f"connected an app at {where.scheme}://{where.hostname}")
        return response


def _check_registration(request: HttpRequest) -> None:
    request._body = bodies.read_body(request, _REGISTRATION_BYTES)
    client = bodies.parse_json(request.body)
    if not isinstance(client, dict):
        raise Invalid("The request body must be a JSON object.")
    if client.get("client_name", "") is None:
        raise Invalid("'client_name' must be text.")
    fields.clean_text("client_name", client.get("client_name", ""), limit=limits.LABEL_CHARS, one_line=True)
    grant_types, redirects = client.get("grant_types", []), client.get("redirect_uris")
    if not isinstance(grant_types, list) or any(
        one not in ("authorization_code", "refresh_token") for one in grant_types
    ):
        raise Invalid("'grant_types' may hold only authorization_code and refresh_token.")
    for uri in redirects if isinstance(redirects, list) else ():
        uri = fields.clean_text("redirect_uris", uri, limit=limits.ORIGIN_CHARS, one_line=True)
        try:
            target = urlsplit(uri)
        except ValueError:
            raise Invalid("A redirect URI is malformed.") from None
        if len(uri.split()) != 1 or (target.scheme == "http" and target.hostname not in _LOOPBACK):
            raise Invalid("A redirect URI must be https, or http on this computer's loopback address.")


@csrf_exempt
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    try:
        _check_registration(request)
    except Refusal as refusal:
        return JsonResponse(
            {"error": "invalid_client_metadata", "error_description": refusal.message}, status=400
        )
    address = get_adapter(request).get_client_ip(request)
    if throttle.attempt({f"register an app from {address}": _REGISTRATIONS_PER_ADDRESS}) is None:
        refused = {"error": "temporarily_unavailable", "error_description": "Too many registrations."}
        return JsonResponse(refused, status=429, headers={"Retry-After": str(throttle.WINDOW.seconds)})
    return views.DynamicClientRegistrationView.as_view()(request)


def _plain_form(view: View) -> View:
    """oauthlib raises on parameters that it cannot decode, and PostgreSQL on a NUL."""

    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        sent = "".join(
            value for form in (request.GET, request.POST) for _, values in form.lists() for value in values
        )
        try:
            if "\x00" not in sent:
                return view(request, **kwargs)
        except ValueError:
            pass
        return JsonResponse(
            {"error": "invalid_request", "error_description": "A parameter is malformed."}, status=400
        )

    return checked


@login_required
@require_POST
def disconnect(request: PageRequest, id: int) -> HttpResponse:
    application = grants.revoke(request.actor, id)
    messages.success(request, f"Disconnected {application.name or 'the app'}.")
    return redirect("/tokens/")


# The library finds its own views by these names.
app_name = "oauth2_provider"
urlpatterns = [
    path(
        ".well-known/oauth-authorization-server",
        views.OAuthServerMetadataView.as_view(),
        name="oauth-server-metadata",
    ),
    path(
        ".well-known/oauth-protected-resource", ResourceMetadataView.as_view(), name="oauth-resource-metadata"
    ),
    path(".well-known/oauth-protected-resource/mcp", ResourceMetadataView.as_view()),
    path("oauth/register/", register, name="dcr-register"),
    path(
        "oauth/register/<slug:client_id>/",
        views.DynamicClientRegistrationManagementView.as_view(http_method_names=["get", "delete"]),
        name="dcr-register-management",
    ),
    path("oauth/authorize/", _plain_form(ConsentView.as_view()), name="authorize"),
    path("oauth/token/", _plain_form(views.TokenView.as_view()), name="token"),
    path("oauth/revoke/", _plain_form(views.RevokeTokenView.as_view()), name="revoke-token"),
    path("tokens/apps/<int:id>/disconnect/", disconnect, name="disconnect"),
]
