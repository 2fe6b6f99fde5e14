from pathlib import Path

from hippocampus import __version__, data_folder
from hippocampus.settings.accounts import ACCOUNT_APPS
from hippocampus.settings.environment import DATA_DIR, env
from hippocampus.settings.environment import PUBLIC_URL as PUBLIC_URL
from memories import limits

_PACKAGE = Path(__file__).resolve().parent.parent

SECRET_KEY = env.str("SECRET_KEY", "") or data_folder.secret_key(DATA_DIR)
# Whether new projects start with auto-approval, which suits a team of one.
AUTO_APPROVE = env.bool("AUTO_APPROVE", False)
HIPPOCAMPUS_UPKEEP_OFF = env.list("UPKEEP_OFF", default=[])

INSTALLED_APPS = [
    "hippocampus.web",
    "api",
    "connectors",
    "memories",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    *ACCOUNT_APPS,
    "django_htmx",
    "django_q",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "oauth2_provider",
    "rest_framework",
]

MIDDLEWARE = [
    "hippocampus.operations.requests.observe",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    "api.mcp.view.shortcut",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "hippocampus.web.middleware.PageMiddleware",
]

ROOT_URLCONF = "hippocampus.urls"
WSGI_APPLICATION = "hippocampus.wsgi.application"
AUTH_USER_MODEL = "memories.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the checkout's top-level templates inside the package.
        "DIRS": [
            _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
# Served from the packages themselves, so there is nothing to collect.
WHITENOISE_USE_FINDERS = True

Q_CLUSTER = {
    "name": "hippocampus",
    "orm": "default",
    # Two, so that a long import or the nightly run does not hold up the rest.
    "workers": env.int("JOB_WORKERS", 2),
    "queue_limit": 2,
    "timeout": 3600,
    "retry": 3700,
    "ack_failures": True,
    "max_attempts": 3,
    "catch_up": False,
    "poll": 0.3,
    "save_limit": 200,
    "max_rss": 200_000,
    "log_level": "WARNING",
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Hippocampus",
    "DESCRIPTION": "A memory that a team and its coding agents share.",
    "VERSION": __version__,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["api.v1.schema.add_errors"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

WEB_WORKERS = env.int("WEB_WORKERS", 1)
WEB_THREADS = env.int("WEB_THREADS", 8)
