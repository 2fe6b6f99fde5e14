"""From a request's credentials to an `Actor`, for REST, MCP and the 0.4 routes alike."""

from django.http import HttpRequest

from api import rate_limit, tokens
from memories.actor import Actor


def bearer_secret(request: HttpRequest) -> str:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def authenticate(request: HttpRequest, source: str, secret: str = "") -> Actor | None:
    """`secret` is for a token that came in the URL instead of a header. Raises TooMany past the rate limit."""
    secret = secret or bearer_secret(request)
    token = tokens.find_token(secret) if secret else None
    if token is None:
        return None
    rate_limit.spend(f"token {token.pk}")
    return tokens.actor_for(token, source)


def challenge(request: HttpRequest) -> str:
    """The WWW-Authenticate header of a 401."""
    return "Bearer"
