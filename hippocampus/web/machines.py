"""The machines that have connected, and the page that confirms `hippocampus login`."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_safe

from api import logins, tokens
from api.machines import visible_machines
from api.models.machines import NAME_CHARS
from hippocampus import __version__
from hippocampus.web.middleware import PageRequest


@login_required
@require_safe
def machines(request: PageRequest) -> HttpResponse:
    live = tokens.live(tokens.visible_tokens(request.actor))
    shown = visible_machines(request.actor).prefetch_related(Prefetch("tokens", live))
    context = {
        "page": Paginator(shown, 100).get_page(request.GET.get("page")),
        "elsewhere": live.filter(user=request.actor.user, machines=None),
        "server_version": __version__,
    }
    return render(request, "machines/list.html", context)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def connect(request: PageRequest) -> HttpResponse:
    code = logins.checked_code(request.GET.get("code", ""))
    if request.method == "POST":
        logins.decide(request.actor, code, approved=request.POST.get("decision") == "approve")
    if request.method == "POST" or request.htmx:
        # The server learns of a code only when a machine comes with its secret, so the page waits for that.
        template = "machines/_decision.html" if request.htmx else "machines/decided.html"
        return render(request, template, {"decision": logins.decision_of(request.actor, code)})
    machine = request.GET.get("machine", "")[:NAME_CHARS]
    return render(request, "machines/connect.html", {"code": code, "machine": machine})


urlpatterns = [path("machines/", machines, name="machines"), path("connect/", connect, name="connect")]
