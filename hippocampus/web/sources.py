"""Setting up Slack and GitHub, for admins."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from connectors.models.sources import Connection, Mapping, WebhookDelivery
from connectors.sources import setup
from connectors.sources.service import SERVICES, service_named
from hippocampus.web.middleware import PageRequest
from hippocampus.web.team.common import server_url
from memories import access
from memories.errors import Invalid, Refusal

_FAILURES_A_PAGE = 20


def _secret_field() -> forms.CharField:
    return forms.CharField(required=False, widget=forms.PasswordInput({"autocomplete": "new-password"}))


class SettingsForm(forms.Form):
    name = forms.CharField()
    secret = _secret_field()
    token = _secret_field()
    reaction = forms.CharField(help_text="Adding it to a message makes a proposal.")
    api_url = forms.CharField(label="API address")

    def __init__(self, connection: Connection, data: Any = None) -> None:
        shown = {name: getattr(connection, name) for name in ("name", "reaction", "api_url")}
        super().__init__(data, initial=shown, label_suffix="", auto_id="settings-%s")
        service = service_named(connection.service)
        self.fields["secret"].label = service.secret_label or "Webhook secret"
        self.fields["token"].label, self.fields["token"].help_text = service.token_label, service.token_help
        for name in ("secret", "token"):
            if getattr(connection, name):
                self.fields[name].widget.attrs["placeholder"] = "Stored. Type to replace it."
        if not service.reaction:
            del self.fields["reaction"]


class MappingForm(forms.Form):
    place = forms.CharField(max_length=300)
    project = forms.CharField(
        help_text="Everyone who can read it can search what comes in.",
        widget=forms.TextInput({"list": "projects", "autocomplete": "off"}),
    )

    def __init__(self, connection: Connection, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        service = service_named(connection.service)
        self.fields["place"].label = service.place_noun.capitalize()
        self.fields["place"].help_text = service.place_help


class BackfillForm(forms.Form):
    since = forms.DateField(required=False)


@login_required
@require_http_methods(["GET", "POST"])
def index(request: PageRequest) -> HttpResponse:
    connections = setup.connections(request.actor)
    if request.method == "POST":
        return redirect(setup.add_connection(request.actor, request.POST.get("service", "")))
    failed = Q(mappings__deliveries__state=WebhookDelivery.State.FAILED)
    counted = connections.annotate(failures=Count("mappings__deliveries", filter=failed))
    context = {
        "connections": counted.order_by("service", "name").prefetch_related("mappings__project"),
        "services": {name: service_named(name) for name in SERVICES},
    }
    return render(request, "sources/index.html", context)


def _with_progress(mappings: QuerySet[Mapping]) -> QuerySet[Mapping]:
    counted = mappings.annotate(memories=Count("items__memory"))
    return counted.select_related("connection", "project", "backfill").order_by("name")


def _show(request: PageRequest, connection: Connection, **refused: forms.Form) -> HttpResponse:
    service = service_named(connection.service)
    webhook_url = server_url(request) + connection.webhook_path
    failed = setup.failed_deliveries(request.actor, connection).select_related("mapping").defer("changes")
    waiting = WebhookDelivery.objects.filter(
        mapping__connection=connection, state=WebhookDelivery.State.WAITING
    )
    context = {
        "connection": connection,
        "service": service,
        "steps": f"sources/steps/{connection.service}.html",
        "webhook_url": webhook_url,
        "is_https": webhook_url.startswith("https://"),
        "mappings": _with_progress(connection.mappings.all()),
        "projects": access.listed_projects(request.actor),
        "failed": Paginator(failed.order_by("-pk"), _FAILURES_A_PAGE).get_page(request.GET.get("page")),
        "waiting": waiting.count(),
        "settings_form": SettingsForm(connection),
        "mapping_form": MappingForm(connection),
        **service.instructions(connection, webhook_url),
        **refused,
    }
    return render(request, "sources/connection.html", context, status=400 if refused else 200)


@login_required
@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def connection_page(request: PageRequest, connection_id: int) -> HttpResponse:
    connection = setup.get_connection(request.actor, connection_id)
    if request.method == "GET":
        return _show(request, connection)
    is_mapping = "place" in request.POST
    form = (MappingForm if is_mapping else SettingsForm)(connection, request.POST)
    if form.is_valid():
        try:
            messages.success(request, _save(request, connection, form))
            return redirect(connection)
        except Refusal as refusal:
            form.add_error(None, refusal.message)
    return _show(request, connection, **{"mapping_form" if is_mapping else "settings_form": form})


def _save(request: PageRequest, connection: Connection, form: forms.Form) -> str:
    given = form.cleaned_data
    if isinstance(form, SettingsForm):
        setup.configure(request.actor, connection.pk, **given)
        return "Saved the settings."
    mapping = setup.add_mapping(request.actor, connection.pk, given["place"], given["project"])
    return f"{mapping} now feeds {mapping.project}."


@login_required
@require_POST
def remove_connection(request: PageRequest, connection_id: int) -> HttpResponse:
    setup.remove_connection(request.actor, connection_id)
    messages.success(request, "Removed the connection. Remove its app or webhook at the other end too.")
    return redirect("/sources/")


@login_required
@require_POST
def decide_failures(request: PageRequest, connection_id: int, delivery_id: int | None = None) -> HttpResponse:
    if request.POST.get("do") == "discard":
        messages.success(request, f"Discarded {setup.discard(request.actor, connection_id, delivery_id):,}.")
    else:
        messages.success(request, f"Replaying {setup.replay(request.actor, connection_id, delivery_id):,}.")
    return redirect(Connection(pk=connection_id))


@login_required
@require_POST
def change_mapping(request: PageRequest, mapping_id: int) -> HttpResponse:
    mapping = setup.get_mapping(request.actor, mapping_id)
    match request.POST.get("do"):
        case "pause" | "unpause" as action:
            setup.pause_mapping(request.actor, mapping_id, paused=action == "pause")
        case "remove":
            setup.remove_mapping(request.actor, mapping_id)
        case "backfill":
            form = BackfillForm(request.POST)
            if not form.is_valid():
                raise Invalid("'since' must be a day, such as 2026-05-04.")
            setup.start_backfill(request.actor, mapping_id, form.cleaned_data["since"])
        case "stop":
            setup.stop_backfill(request.actor, mapping_id)
        case "resume":
            setup.resume_backfill(request.actor, mapping_id)
        case _:
            raise Invalid("There is no such action.")
    return redirect(f"{mapping.connection.get_absolute_url()}#mapping-{mapping_id}")


@login_required
@require_GET
def mapping_progress(request: PageRequest, mapping_id: int) -> HttpResponse:
    """Polled while work goes on. A mapping whose erasure has ended is swapped for nothing."""
    access.require_admin(request.actor)
    mapping = _with_progress(Mapping.objects.filter(pk=mapping_id)).first()
    return render(request, "sources/mapping.html", {"mapping": mapping}) if mapping else HttpResponse()


urlpatterns = [
    path("sources/", index),
    path("sources/<int:connection_id>/", connection_page),
    path("sources/<int:connection_id>/remove/", remove_connection),
    path("sources/<int:connection_id>/failed/", decide_failures),
    path("sources/<int:connection_id>/failed/<int:delivery_id>/", decide_failures),
    path("sources/mappings/<int:mapping_id>/", change_mapping),
    path("sources/mappings/<int:mapping_id>/progress/", mapping_progress),
]
