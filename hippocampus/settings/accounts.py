"""Signing in, and the mail and webhooks that reach people. See docs/team.md."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from hippocampus.settings.environment import PUBLIC_URL, env

ACCOUNT_APPS = [
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "allauth.socialaccount.providers.openid_connect",
]

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"

ACCOUNT_ADAPTER = "hippocampus.web.team.signin.AccountAdapter"
ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https" if PUBLIC_URL.startswith("https://") else "http"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGOUT_REDIRECT_URL = LOGIN_URL
ACCOUNT_SESSION_REMEMBER = True
# allauth counts in each process's own cache, so failures are counted in the database instead.
ACCOUNT_RATE_LIMITS = {"login_failed": None}
# The server speaks plain HTTP, so an https address means that a proxy stands before it.
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("PROXIES", int(ACCOUNT_DEFAULT_HTTP_PROTOCOL == "https"))


def _names(variable: str) -> list[str]:
    return [name.strip().lstrip("@").lower() for name in env.list(variable, default=[]) if name.strip()]


def _client(prefix: str, *also_needed: str) -> dict[str, str] | None:
    variables = [f"{prefix}_{name}" for name in ("CLIENT_ID", "CLIENT_SECRET", *also_needed)]
    missing = [variable for variable in variables if not env.str(variable, "")]
    if missing == variables:
        return None
    if missing:
        raise ImproperlyConfigured(f"Single sign-on also needs HIPPOCAMPUS_{missing[0]}.")
    return {"client_id": env.str(variables[0]), "secret": env.str(variables[1])}


def providers() -> dict[str, Any]:
    found: dict[str, Any] = {}
    if client := _client("OIDC", "ISSUER"):
        options = {
            "server_url": env.str("OIDC_ISSUER").rstrip("/"),
            "verified_email": env.bool("OIDC_TRUST_EMAIL", False),
            "oauth_pkce_enabled": True,
        }
        app = {"provider_id": "sso", "name": env.str("OIDC_NAME", "single sign-on"), "settings": options}
        found["openid_connect"] = {"APP": client | app}
    if client := _client("GITHUB_LOGIN"):
        found["github"] = {"APP": client}
        if enterprise := env.str("GITHUB_LOGIN_URL", ""):
            found["github"]["GITHUB_URL"] = enterprise
    return found


SOCIALACCOUNT_ADAPTER = "hippocampus.web.team.sso.ProviderAdapter"
SOCIALACCOUNT_PROVIDERS = providers()
SOCIALACCOUNT_QUERY_EMAIL = True
SSO_DOMAINS = _names("SSO_DOMAINS")

WEBHOOK_HOSTS = _names("WEBHOOK_HOSTS")
SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
EMAIL_TIMEOUT = 10
if SENDS_EMAIL:
    globals().update(env.email_url("EMAIL_URL"))
    DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "")
    if not DEFAULT_FROM_EMAIL:
        raise ImproperlyConfigured("HIPPOCAMPUS_EMAIL_URL also needs HIPPOCAMPUS_EMAIL_FROM, the sender.")
