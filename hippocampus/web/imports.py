"""The import page: upload or paste, preview, and follow the progress."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import push_url

from connectors.formats.detection import FORMATS
from connectors.formats.sources import MIB
from connectors.importing import batches, following, report, uploads
from connectors.importing.storing import SOURCE
from connectors.models.imports import Upload
from hippocampus.web.middleware import PageRequest
from memories import access, limits
from memories.errors import Refusal

_RECENT = 20
# What needs a look comes first.
_TONES = {
    report.FAILED: "bad",
    report.CHANGED: "warn",
    report.NEW: "good",
    report.SKIPPED: "",
    report.DUPLICATE: "",
}


class ImportForm(forms.Form):
    file = forms.FileField(
        required=False, help_text=f"One file, or a zip of a folder, up to {uploads.UPLOAD_BYTES // MIB:,} MB."
    )
    text = forms.CharField(
        label="Or paste text",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Markdown, or one memory a line. With the ChatGPT format, a list stays private.",
    )
    project = forms.CharField(
        required=False,
        max_length=limits.PROJECT_CHARS,
        widget=forms.TextInput({"list": "projects", "autocomplete": "off"}),
        help_text="Left empty, each subfolder of a zip is a project, and the rest goes to “general”.",
    )
    format = forms.ChoiceField(required=False, choices=[("", "Detect it"), *FORMATS.items()])

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["text"].strip()):
            raise forms.ValidationError("Choose a file or paste some text, one of the two.")


def _start(request: PageRequest, form: ImportForm) -> Upload | None:
    if not form.is_valid():
        return None
    options = dict(form.cleaned_data)
    file, text = options.pop("file"), options.pop("text")
    name, chunks = (file.name, file.chunks()) if file else (uploads.pasted_name(text), [text.encode()])
    try:
        return uploads.start(request.actor, name, chunks, dry_run="preview" in request.POST, **options)
    except Refusal as refusal:
        form.add_error(None, refusal.message)
        return None


def _report(upload: Upload) -> dict[str, Any]:
    groups = [
        {
            "result": result,
            "tone": tone,
            "count": upload.counts[result],
            "rows": [item for item in upload.items if item["result"] == result],
        }
        for result, tone in _TONES.items()
        if upload.counts.get(result)
    ]
    return {"upload": upload, "groups": groups, "formats": [FORMATS[name] for name in upload.formats]}


def _recent(request: PageRequest) -> dict[str, Any]:
    recent = access.batches(request.actor).filter(source=SOURCE).select_related("author").order_by("-pk")
    shown = list(recent[:_RECENT])
    reports = dict(uploads.own(request.actor).filter(batch__in=shown).values_list("batch", "pk"))
    return {
        "tallies": [(one, reports.get(one.batch.pk)) for one in batches.tallies(request.actor, shown)],
        "under_way": uploads.under_way(request.actor),
    }


def _followed(request: PageRequest) -> dict[str, Any]:
    return {
        "followed": following.visible(request.actor),
        "reviewed": set(access.reviewed_projects(request.actor).values_list("pk", flat=True)),
        "service_accounts": following.service_accounts(),
    }


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def import_page(request: PageRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    upload = _start(request, form) if form.is_bound else None
    if request.htmx and form.is_bound:
        # Only the answer is swapped in, so the chosen file is still there to import after its preview.
        shown = _report(upload) if upload else {"form": form}
        answer = render(request, "imports/answer.html", shown | _recent(request))
        return push_url(answer, reverse("import-report", args=[upload.pk])) if upload else answer
    if upload:
        return redirect("import-report", upload.pk)
    projects = access.listed_projects(request.actor).order_by("name").values_list("name", flat=True)
    context = {"form": form, "projects": projects, **_recent(request), **_followed(request)}
    return render(request, "imports/page.html", context, status=400 if form.is_bound else 200)


@login_required
@require_safe
def report_page(request: PageRequest, upload_id: int) -> HttpResponse:
    context = _report(uploads.get(request.actor, upload_id)) | _recent(request)
    return render(request, "imports/answer.html" if request.htmx else "imports/report_page.html", context)


@login_required
@require_POST
def decide_on_source(request: PageRequest, source_id: int) -> HttpResponse:
    approved, feeders = request.POST.get("decision") == "approve", request.POST.getlist("feeders")
    source = following.configure(request.actor, source_id, approved=approved, feeders=feeders)
    messages.success(
        request, f"Changes to {source} {'need no review' if approved else 'wait for review again'}."
    )
    return redirect(f"{reverse('import')}#followed")


urlpatterns = [
    path("import/followed/<int:source_id>/", decide_on_source, name="import-followed"),
    path("import/", import_page, name="import"),
    path("import/<int:upload_id>/", report_page, name="import-report"),
]
