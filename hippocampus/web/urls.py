from django.urls import include, path

from hippocampus.web import home, mine

AREAS = (
    "review.urls",
    "memory.urls",
    "people_urls",
    "upkeep",
    "imports",
    "continuity",
    "machines",
    "sources",
    "handbook",
)

urlpatterns = [
    path("", home.home, name="home"),
    path("try/", home.try_prompt, name="try-prompt"),
    path("mine/", mine.mine, name="mine"),
    path("proposals/<int:pk>/withdraw/", mine.withdraw, name="withdraw-proposal"),
    *(path("", include(f"hippocampus.web.{area}")) for area in AREAS),
]
