from django.urls import include, path

from api.legacy import context, files, notes
from api.legacy.base import route
from api.tools import reading, saving

urlpatterns = [
    path("search", route(POST=context.search_route)),
    path("memory", route(GET=reading.read, POST=notes.save)),
    path("mark", route(POST=saving.mark)),
    path("import", route(POST=files.import_files, most_bytes=files.BATCH_BYTES)),
    path("sync", route(POST=files.sync_route)),
    path("", include("api.legacy.graph")),
    path("", include("api.legacy.review")),
]
