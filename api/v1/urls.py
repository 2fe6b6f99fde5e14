from django.http import HttpRequest, JsonResponse
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt

AREAS = (
    "search",
    "memories",
    "proposals",
    "projects",
    "remotes",
    "upkeep",
    "imports",
    "capture",
    "continuity",
    "hooks",
    "machines",
    "schema",
)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    # Also instead of Django's redirect to a trailing slash, which would drop a POST's body.
    hint = "See /api/v1/docs/." if request.path.endswith("/") else "Routes end with a slash."
    return JsonResponse({"detail": f"There is no such route. {hint}", "code": "not_found"}, status=404)


urlpatterns = [*(path("", include(f"api.v1.{area}")) for area in AREAS), re_path("", no_such_route)]
