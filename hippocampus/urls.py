from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from hippocampus.operations.metrics import metrics
from hippocampus.web import admin_site

admin_site.configure(admin.site)

urlpatterns = [
    path("", include("api.urls")),
    path("", include("hippocampus.web.oauth")),
    path("", include("connectors.urls")),
    path("", include("hippocampus.web.urls")),
    path("favicon.ico", RedirectView.as_view(url="/static/web/logo.svg")),
    path("metrics", metrics),
    path("admin/", admin.site.urls),
]
