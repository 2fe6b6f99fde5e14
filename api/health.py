from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from memories import embedding, heartbeat
from memories.search import index


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    status = embedding.status()
    unindexed = 0 if status["vectors"] == "off" and not status.get("model") else index.unindexed_count()
    return JsonResponse({**status, "unindexed": unindexed, "worker": heartbeat.is_alive()})
