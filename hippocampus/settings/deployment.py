"""Hosts, cookies, limits, backups and logs. See docs/operations.md."""

import re
import sys
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from hippocampus.settings.environment import PUBLIC_URL, env

DEBUG = env.bool("DEBUG", False)

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *map(str.strip, env.list("ALLOWED_HOSTS", default=[]))]

if PUBLIC_URL:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?", PUBLIC_URL, re.IGNORECASE):
        raise ImproperlyConfigured(
            "HIPPOCAMPUS_PUBLIC_URL must look like https://memory.example.com, with no path."
        )
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

if PUBLIC_URL.startswith("https://"):
    # The server speaks plain HTTP, so a proxy stands before it.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # A health check, a scraper or an agent on the same machine comes straight here, and follows no redirect.
    SECURE_REDIRECT_EXEMPT = [r"^(health|metrics|mcp|api/)"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = [
        # Whether subdomains too must use HTTPS, and whether browsers ship that, is for the domain's owner to say.
        "security.W005",
        "security.W021",
        # OAuth redirects over http, which registration allows only to loopback.
        "oauth2_provider.W008",
    ]

_rate = re.fullmatch(r"(\d+)(?:/([1-9]\d*)s?)?", env.str("RATE_LIMIT", "30000/300").strip())
if not _rate:
    raise ImproperlyConfigured(
        "HIPPOCAMPUS_RATE_LIMIT must be REQUESTS/SECONDS, such as 600/60, or 0 for none."
    )
RATE_LIMIT = (int(_rate[1]), int(_rate[2] or 60))

METRICS_TOKEN = env.str("METRICS_TOKEN", "")
BACKUP_DIR = env.str("BACKUP_DIR", "")
BACKUPS_KEPT = env.int("BACKUPS_KEPT", 7)
DELIVERY_DAYS = env.int("DELIVERY_DAYS", 180)
LOG_REQUESTS = env.bool("LOG_REQUESTS", False)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "masked": {
            "()": "hippocampus.operations.logs.Formatter",
            "as_json": env.str("LOG_FORMAT", "text" if sys.stderr.isatty() else "json") == "json",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "masked"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django-q": {"handlers": ["console"], "level": "WARNING", "propagate": False},
        # The SDK's warnings quote the message that it could not read, which may hold a prompt.
        "mcp": {"level": "ERROR"},
        "hippocampus": {"level": "INFO"},
        "memories": {"level": "INFO"},
    },
}
