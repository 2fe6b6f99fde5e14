from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.http.request import split_domain_port, validate_host
from django.urls import is_valid_path
from django.views.decorators.csrf import csrf_exempt
from mcp.types import INVALID_REQUEST, PARSE_ERROR

from api import authentication, bodies
from api.mcp.server import answer
from memories.errors import Forbidden, Refusal

View = Callable[[HttpRequest], HttpResponse]

_CONNECTOR_HOSTS = ["claude.ai", "claude.com"]


def _check_origin(request: HttpRequest) -> None:
    """A page on another site must not reach a server on someone's laptop through their browser."""
    origin = request.headers.get("Origin")
    if not origin:
        return
    try:
        host = split_domain_port(urlsplit(origin).netloc)[0]
    except ValueError:
        host = ""
    allowed = [name for name in settings.ALLOWED_HOSTS if name != "*"]
    if not host or not validate_host(host, [*allowed, *_CONNECTOR_HOSTS]):
        raise Forbidden("This Origin may not call the server. Add its host to HIPPOCAMPUS_ALLOWED_HOSTS.")


def _answer(request: HttpRequest, secret: str) -> HttpResponse:
    _check_origin(request)
    actor = authentication.authenticate(request, "mcp", secret)
    if actor is None:
        challenge = {"WWW-Authenticate": authentication.challenge(request)}
        return HttpResponse("unauthorized", "text/plain", status=401, headers=challenge)
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    body = bodies.read_body(request)
    bodies.parse_json(body)
    reply = answer(actor, dict(request.headers), body)
    return HttpResponse(reply.body, status=reply.status, headers=reply.headers)


@csrf_exempt
def mcp(request: HttpRequest, secret: str = "") -> HttpResponse:
    """Stateless Streamable HTTP. A client that cannot send a header puts its token in the path."""
    try:
        return _answer(request, secret)
    except Refusal as refusal:
        error = {
            "code": PARSE_ERROR if refusal.code == "bad_json" else INVALID_REQUEST,
            "message": refusal.message,
        }
        return JsonResponse(
            {"jsonrpc": "2.0", "id": None, "error": error}, status=refusal.status, headers=refusal.headers
        )


def shortcut(get_response: View) -> View:
    """Middleware that takes an MCP request straight to its view. What is listed after it serves only browsers."""

    def middleware(request: HttpRequest) -> HttpResponse:
        match = request.path_info.startswith("/mcp") and is_valid_path(request.path_info)
        if not match or match.func is not mcp:
            return get_response(request)
        request.resolver_match = match
        return mcp(request, **match.kwargs)

    return middleware
