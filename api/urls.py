from django.urls import include, path, re_path

from api.health import health
from api.mcp.view import mcp

urlpatterns = [
    path("api/v1/", include("api.v1.urls")),
    path("api/", include("api.legacy.urls")),
    re_path(r"^mcp(?:/(?P<secret>[^/]+))?/?$", mcp),
    re_path(r"^health/?$", health),
]
