from typing import Any

from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from memories import backup_folder, embedding, heartbeat
from memories.search import index


def report() -> dict[str, Any]:
    return {
        **embedding.status(),
        "unindexed": index.unindexed_count(),
        "worker": heartbeat.is_alive(),
        "backup": backup_folder.state(),
    }


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    return JsonResponse(report())
