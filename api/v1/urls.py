from django.urls import include, path

AREAS = ("search", "upkeep", "imports", "capture", "continuity", "machines")

urlpatterns = [path("", include(f"api.v1.{area}")) for area in AREAS]
