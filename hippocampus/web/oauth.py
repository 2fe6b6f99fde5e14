"""OAuth 2.1 on django-oauth-toolkit: discovery, registration, consent, tokens, and disconnecting an app."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import parse_qs, urlsplit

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
from oauth2_provider.cimd import is_cimd_client_id
from oauth2_provider.settings import oauth2_settings
from oauthlib.common import add_params_to_uri
from oauthlib.oauth2 import InvalidClientIdError

from api import bodies, client_metadata, grants
from hippocampus import throttle
from hippocampus.web.middleware import PageRequest
from memories import actions
from memories.actor import READ, WRITE
from memories.errors import NotFound, Refusal

_REGISTRATIONS_PER_ADDRESS = 50
_REGISTRATION_BYTES = 16_384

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
        asked["scope"] = _known_scopes(asked.get("scope", "")) or f"{READ} {WRITE}"
        asked.pop("approval_prompt", None)
        request.GET, request.META["QUERY_STRING"] = asked, asked.urlencode()  # type: ignore[assignment]
        if is_cimd_client_id(asked.get("client_id")) and _may_register(request):
            request.META[client_metadata.MAY_FETCH] = True
        return super().get(request, *args, **kwargs)

    def redirect(self, redirect_to: str, application: Any) -> HttpResponse:
        # RFC 9207 wants the issuer in every answer. The library leaves it out of a denial or an error.
        if "iss" not in parse_qs(urlsplit(redirect_to).query):
            issuer = oauth2_settings.oauth2_authorization_server_issuer(self.request)
            redirect_to = add_params_to_uri(redirect_to, [("iss", issuer)])
        return super().redirect(redirect_to, application)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        # An app chooses its own name, so the page also says where the answer goes.
        target = urlsplit(kwargs.get("redirect_uri", ""))
        is_remote = target.scheme == "https" and target.hostname not in client_metadata.LOOPBACK
        client_id = kwargs.get("client_id", "")
        publisher = urlsplit(client_id).hostname if is_cimd_client_id(client_id) else ""
        return super().get_context_data(
            site=target.hostname if is_remote else "", publisher=publisher, **kwargs
        )

    def error_response(self, error: Any, application: Any, **kwargs: Any) -> HttpResponse:
        refusal = error.oauthlib_error
        if isinstance(refusal, InvalidClientIdError) and is_cimd_client_id(self.request.GET.get("client_id")):
            refusal.description = (
                "This server could not fetch the app's description, or cannot use it. If it cannot reach "
                "the internet, its operator can set HIPPOCAMPUS_OAUTH_CLIENT_DOCUMENTS=0."
            )
        return super().error_response(error, application, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        try:
            response = super().form_valid(form)
        except ObjectDoesNotExist:
            raise NotFound("This app is no longer registered. Connect it again.") from None
        if "code=" in response.get("Location", ""):
            where = urlsplit(form.cleaned_data["redirect_uri"])
            actions.log_event(self.request.actor, f"connected an app at {where.scheme}://{where.hostname}")
        return response


class TokenView(views.TokenView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        asked = request.POST.copy()
        if known := _known_scopes(asked.pop("scope", [""])[-1]):
            asked["scope"] = known
        request.POST = asked  # type: ignore[assignment]
        return super().post(request, *args, **kwargs)


def _known_scopes(asked: str) -> str:
    """Clients also ask for scopes of their own, such as `offline_access`. Those are ignored."""
    return " ".join(scope for scope in (READ, WRITE) if scope in asked.split())


def _may_register(request: HttpRequest) -> bool:
    address = get_adapter(request).get_client_ip(request)
    return throttle.attempt({f"register an app from {address}": _REGISTRATIONS_PER_ADDRESS}) is not None


@csrf_exempt
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    try:
        request._body = bodies.read_body(request, _REGISTRATION_BYTES)
        client = bodies.parse_json(request.body)
        client_metadata.check(client)
    except Refusal as refusal:
        return JsonResponse(
            {"error": "invalid_client_metadata", "error_description": refusal.message}, status=400
        )
    if not _may_register(request):
        refused = {"error": "temporarily_unavailable", "error_description": "Too many registrations."}
        return JsonResponse(refused, status=429, headers={"Retry-After": str(throttle.WINDOW.seconds)})
    response = views.DynamicClientRegistrationView.as_view()(request)
    registered = json.loads(response.content)
    if "client_secret" in registered:
        # The token endpoint takes a secret either way, but the library always answers client_secret_basic.
        method = client.get("token_endpoint_auth_method", "client_secret_basic")
        # RFC 7591 requires an expiry beside a secret, and 0 means none.
        registered |= {"token_endpoint_auth_method": method, "client_secret_expires_at": 0}
    return JsonResponse(registered, status=response.status_code, headers={"Cache-Control": "no-store"})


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
    path("oauth/token/", _plain_form(TokenView.as_view()), name="token"),
    path("oauth/revoke/", _plain_form(views.RevokeTokenView.as_view()), name="revoke-token"),
    path("tokens/apps/<int:id>/disconnect/", disconnect, name="disconnect"),
]
