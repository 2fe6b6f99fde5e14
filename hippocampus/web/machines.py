"""The machines that have connected, and the page that confirms `hippocampus login`."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_safe

from api import logins
from api.machines import visible_machines
from api.models.machines import NAME_CHARS
from hippocampus import __version__
from hippocampus.web.middleware import PageRequest


@login_required
@require_safe
def machines(request: PageRequest) -> HttpResponse:
    page = Paginator(visible_machines(request.actor), 100).get_page(request.GET.get("page"))
    return render(request, "machines/list.html", {"page": page, "server_version": __version__})


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def connect(request: PageRequest) -> HttpResponse:
    code = logins.checked_code(request.GET.get("code", ""))
    if request.method == "POST":
        approved = request.POST.get("decision") == "approve"
        logins.decide(request.actor, code, approved=approved)
        return render(request, "machines/decided.html", {"approved": approved})
    machine = request.GET.get("machine", "")[:NAME_CHARS]
    return render(request, "machines/connect.html", {"code": code, "machine": machine})


urlpatterns = [path("machines/", machines, name="machines"), path("connect/", connect, name="connect")]
