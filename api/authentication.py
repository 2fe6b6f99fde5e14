"""From a request's credentials to an `Actor`, for REST, MCP and the 0.4 routes alike."""

from django.http import HttpRequest

from api import grants, rate_limit, tokens
from memories.actor import Actor


def bearer_secret(request: HttpRequest) -> str:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def authenticate(request: HttpRequest, source: str, secret: str = "") -> Actor | None:
    """`secret` is for a token that came in the URL instead of a header. Raises TooMany past the rate limit."""
    secret = secret or bearer_secret(request)
    if not secret:
        return None
    if token := tokens.find_token(secret):
        rate_limit.spend(f"token {token.pk}")
        return tokens.actor_for(token, source)
    if granted := grants.find_access_token(secret, request):
        rate_limit.spend(f"app {granted.application_id} of {granted.user_id}")
        return grants.actor_for(granted, source)
    return None


def challenge(request: HttpRequest) -> str:
    """The WWW-Authenticate header of a 401. It leads an MCP client to OAuth."""
    return f'Bearer resource_metadata="{request.build_absolute_uri("/.well-known/oauth-protected-resource")}"'
