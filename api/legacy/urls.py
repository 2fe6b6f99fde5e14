from django.urls import include, path

from api.legacy import context, files, notes
from api.legacy.base import route

urlpatterns = [
    path("search", route(POST=context.search_route)),
    path("memory", route(GET=notes.read, POST=notes.save)),
    path("mark", route(POST=notes.mark)),
    path("import", route(POST=files.import_files)),
    path("sync", route(POST=files.sync_route)),
    path("", include("api.legacy.graph")),
    path("", include("api.legacy.review")),
]
