"""What every page shares: the actor, the security policy, and how a refusal looks."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.middleware import get_user
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render, resolve_url
from django.utils.cache import patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from memories.actor import Actor
from memories.errors import Refusal
from memories.models import User

_NOT_PAGES = ("/api/", "/mcp", "/health")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# Browsers hold a form's redirects to `form-action` too, and signing in or granting access may end on another site.
_FORMS_THAT_LEAVE = ("/accounts/", "/oauth/")
_TITLES = {403: "Not allowed", 404: "Not found", 409: "That clashes with another change", 413: "Too large"}


class PageRequest(HttpRequest):
    """The request of a page behind `login_required`. Signed out, `actor` is None."""

    user: User
    actor: Actor
    htmx: HtmxDetails


class PageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: PageRequest) -> HttpResponse:
        if request.path.startswith(_NOT_PAGES):
            return self.get_response(request)
        user = get_user(request)
        request.actor = Actor(user) if isinstance(user, User) else None  # type: ignore[assignment]
        response = self.get_response(request)
        if request.htmx and response.get("Location", "").startswith(resolve_url(settings.LOGIN_URL)):
            response = _sign_in_again(request)
        forms = "" if request.path.startswith(_FORMS_THAT_LEAVE) else "; form-action 'self'"
        response.setdefault("Content-Security-Policy", _POLICY + forms)
        response.setdefault("Cache-Control", "private, no-cache")
        patch_vary_headers(response, ["HX-Request"])
        return response

    def process_exception(self, request: PageRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal) or request.path.startswith(_NOT_PAGES):
            return None
        if request.htmx:
            # app.js shows it as a toast, and leaves the page as it is.
            return HttpResponse(exception.message, "text/plain; charset=utf-8", exception.status)
        context = {"title": _TITLES.get(exception.status, "That did not work"), "message": exception.message}
        return render(request, "refused.html", context, status=exception.status)


def _sign_in_again(request: PageRequest) -> HttpResponse:
    """The whole window goes to the sign-in page, which would otherwise be swapped into a part of it."""
    shown = urlsplit(request.htmx.current_url_abs_path or "/")
    return HttpResponseClientRedirect(redirect_to_login(shown.geturl())["Location"])
