from django.urls import include, path

AREAS = ("people_urls", "upkeep", "imports", "continuity", "machines", "sources")

urlpatterns = [path("", include(f"hippocampus.web.{area}")) for area in AREAS]
