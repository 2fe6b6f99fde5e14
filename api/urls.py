from django.urls import include, path

from api.health import health

urlpatterns = [
    path("api/v1/", include("api.v1.urls")),
    path("health", health),
]
