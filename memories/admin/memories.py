import io
import zipfile
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin import helpers
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.template.response import TemplateResponse

from memories import access, actions, field_table, fingerprints, widening
from memories.actions import Result
from memories.actions.erase import erase_memories, wipe_leftovers
from memories.actor import Actor
from memories.admin import shown
from memories.admin.base import ActionAdmin, Past, WideningForm, confirmation, is_confirmed
from memories.admin.filters import AuthorFilter, ProjectFilter, TagFilter
from memories.field_table import Kind, Use
from memories.mirror import files
from memories.models import Memory, Revision, Status, Trust
from memories.names import file_name, fold, split_tags
from memories.search import labels

_NAMED_GAINS = 10
_CHOICES = field_table.names(Use.RESTORE, Kind.CHOICE)
_PLACED_OR_LEFT_OUT = ("name", "description", "body", "tags", "citations")
# An actor, a memory, the value that was asked for, and the memory's fingerprint.
Action = Callable[[Actor, Memory, Any, str], object]


def _with_tags(memory: Memory, text: str) -> dict[str, Any]:
    held = {labels.tag_key(tag) for tag in memory.tags}
    return {"tags": memory.tags + [tag for tag in split_tags(text) if labels.tag_key(tag) not in held]}


def _without_tags(memory: Memory, text: str) -> dict[str, Any]:
    unwanted = {labels.tag_key(tag) for tag in split_tags(text)}
    return {"tags": [tag for tag in memory.tags if labels.tag_key(tag) not in unwanted]}


class MemoryForm(WideningForm):
    project_name = forms.CharField(label="Project")
    tag_list = forms.CharField(label="Tags", required=False, help_text="Separated by commas.")
    reason = forms.CharField(required=False, help_text="Kept in the history.")
    seen_version = forms.IntegerField(widget=forms.HiddenInput, required=False)

    class Meta:
        widgets = {"description": forms.Textarea({"rows": 2}), "triggers": forms.Textarea({"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("name", *_CHOICES):
            self.fields[name].required = False
        if memory := self.instance if self.instance.pk else None:
            typed = {"project_name": memory.project.name, "tag_list": ", ".join(memory.tags)}
            self.initial.update(typed, seen_version=memory.version)

    def act(self) -> Memory:
        given = {name: value for name, value in self.cleaned_data.items() if value or name not in _CHOICES}
        given |= {"project": given["project_name"], "body": given["body"].replace("\r\n", "\n")}
        if "tag_list" in self.changed_data:
            given["tags"] = split_tags(given["tag_list"])
        if not self.instance.pk:
            return actions.create_memory(self.actor, given, reason=given["reason"]).memory
        if given["body"] == self.instance.body.replace("\r\n", "\n").strip():
            del given["body"]
        seen = Memory(pk=self.instance.pk, version=given["seen_version"] or self.instance.version)
        written = actions.update_memory(
            self.actor,
            seen.pk,
            given,
            fingerprint=fingerprints.of(seen),
            widen=self.widen,
            reason=given["reason"],
        )
        self.changed_something = written.result != Result.UNCHANGED
        return written.memory


@admin.register(Memory)
class MemoryAdmin(ActionAdmin):
    form = MemoryForm
    action_form = shown.ShownActionForm
    list_display = (
        *("name", "text", "project", "tag_names", "author", "review", "status", "trust"),
        *("pinned", "modified", "is_archived"),
    )
    list_filter = (
        "review",
        ProjectFilter,
        TagFilter,
        AuthorFilter,
        "status",
        "trust",
        "type",
        "pinned",
        "raw",
        ("archived_at", admin.EmptyFieldListFilter),
    )
    list_select_related = ("project", "author")
    search_fields = ("name", "description", "body")
    ordering = ("-pk",)
    fields = (
        *("confirmed", "project_name", "name", "description", "body", "tag_list"),
        *(name for name in field_table.names(Use.RESTORE) if name not in _PLACED_OR_LEFT_OUT),
        *("status", "trust", "recheck_on", "private", "branch", "reason", "seen_version"),
        *("review", "author", "source", "agent", "origin", "evidence", "version", "modified", "archived_at"),
    )
    readonly_fields = fields[fields.index("review") :]
    actions = (
        "approve",
        "reject",
        "reopen",
        "set_status",
        "set_trust",
        "tag",
        "untag",
        "move",
        "archive",
        "restore",
        "export",
        "erase",
    )

    def rows(self, actor: Actor) -> QuerySet[Memory]:
        return access.visible(actor)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # A filter through a relation, such as `superseded_by__body__contains`, could probe a hidden memory.
        return lookup.split("__")[0] not in ("superseded_by", "supersedes", "derived", "derived_from") and (
            super().lookup_allowed(lookup, value, request)
        )

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        found, may_repeat = super().get_search_results(request, queryset, search_term)
        if search_term.strip():
            found |= queryset.filter(labels.tagged(search_term) | labels.written_by(search_term))
        return found, may_repeat

    def past(self, actor: Actor, row: Memory) -> QuerySet[Revision]:
        return access.history(actor, row)

    def present_past(self, actor: Actor, record: Revision) -> Past:
        earlier = (
            access.history(actor, record.memory)
            .filter(version__lt=record.version)
            .order_by("-version")
            .first()
        )
        what = f"Version {record.version}: {record.action}, through {record.source}. {record.reason}"
        details = shown.differences(earlier.snapshot if earlier else {}, record.snapshot)
        return Past(record.created, record.actor, what, details)

    def text(self, memory: Memory) -> str:
        triggers = [f"Trigger: {trigger['kind']} {trigger['pattern']}" for trigger in memory.triggers]
        return shown.folded("\n\n".join(filter(None, [memory.description, memory.body, *triggers])), "Read")

    @admin.display(description="tags")
    def tag_names(self, memory: Memory) -> str:
        return ", ".join(memory.tags)

    @admin.display(boolean=True, description="archived", ordering="archived_at")
    def is_archived(self, memory: Memory) -> bool:
        return memory.archived

    def _decide(
        self, request: HttpRequest, memories: QuerySet[Memory], action: Callable[..., object]
    ) -> None:
        self.run_on_each(
            request, memories, lambda actor, m: action(actor, m.pk, fingerprint=shown.fingerprint(request, m))
        )

    def _form(self, request: HttpRequest, field: forms.Field) -> forms.Form:
        form = forms.Form(request.POST if "value" in request.POST else None)
        form.fields["value"] = field
        return form

    def _ask(self, request: HttpRequest, memories: QuerySet[Memory], form: forms.Form) -> TemplateResponse:
        kept = ("action", "select_across", "shown", helpers.ACTION_CHECKBOX_NAME)
        context = {
            **self.admin_site.each_context(request),
            "title": f"{getattr(self, request.POST['action']).short_description}: {memories.count():,} selected",
            "form": form,
            "kept": [(name, value) for name in kept for value in request.POST.getlist(name)],
        }
        return TemplateResponse(request, "admin/ask_value.html", context)

    def _with_value(
        self, request: HttpRequest, memories: QuerySet[Memory], field: forms.Field, action: Action
    ) -> TemplateResponse | None:
        """Ask for the one value that an action needs, then run it on each memory."""
        form = self._form(request, field)
        if not form.is_valid():
            return self._ask(request, memories, form)
        value = form.cleaned_data["value"]
        self.run_on_each(
            request, memories, lambda actor, m: action(actor, m, value, shown.fingerprint(request, m))
        )
        return None

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self._decide(request, memories, actions.approve_memory)

    @admin.action(description="Reject", permissions=["change"])
    def reject(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self._decide(request, memories, actions.reject_memory)

    @admin.action(description="Reopen a rejected one", permissions=["change"])
    def reopen(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self._decide(request, memories, actions.reopen_memory)

    @admin.action(description="Set status", permissions=["change"])
    def set_status(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        return self._with_value(
            request,
            memories,
            forms.ChoiceField(label="Status", choices=Status),
            lambda actor, m, status, seen: actions.mark_memory(actor, m.pk, status, fingerprint=seen),
        )

    @admin.action(description="Set trust", permissions=["change"])
    def set_trust(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.ChoiceField(label="Trust", choices=Trust)
        return self._with_value(request, memories, field, _setting(lambda memory, trust: {"trust": trust}))

    @admin.action(description="Add tags", permissions=["change"])
    def tag(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.CharField(label="Tags, separated by commas")
        return self._with_value(request, memories, field, _setting(_with_tags))

    @admin.action(description="Remove tags", permissions=["change"])
    def untag(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.CharField(label="Tags, separated by commas")
        return self._with_value(request, memories, field, _setting(_without_tags))

    @admin.action(description="Move to a project", permissions=["change"])
    def move(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.CharField(label="Project")
        form = self._form(request, field)
        if not (form.is_valid() and _is_move_meant(form, memories)):
            return self._ask(request, memories, form)
        name = form.cleaned_data["value"]
        is_new = access.project_named(name) is None
        moving = _setting(lambda memory, name: {"project": name}, widen="confirmed" in form.fields)
        self._with_value(request, memories, field, moving)
        if is_new and access.project_named(name):
            self.message_user(
                request, f"There was no project named '{name}', so it was made.", messages.WARNING
            )
        return None

    @admin.action(description="Archive", permissions=["change"])
    def archive(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self._decide(request, memories, actions.archive_memory)

    @admin.action(description="Restore from the archive", permissions=["change"])
    def restore(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self._decide(request, memories, actions.restore_memory)

    @admin.action(description="Erase for good, with the history", permissions=["change"])
    def erase(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        def erase_one(actor: Actor, memory: Memory, typed: str, seen: str) -> None:
            fingerprints.Seen.read(actor, seen).require(memory)
            erase_memories(actor, [memory.pk], reason="Its source was purged", wipe=False)

        field = forms.RegexField("^erase$", label="There is no undo. Type erase to go on")
        reply = self._with_value(request, memories, field, erase_one)
        if reply is None:
            transaction.on_commit(wipe_leftovers)
        return reply

    @admin.action(description="Export as Markdown", permissions=["view"])
    def export(self, request: HttpRequest, memories: QuerySet[Memory]) -> FileResponse:
        """A zip of notes that `hippocampus import` reads."""
        packed, taken = io.BytesIO(), set()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for memory in files.for_rendering(memories).iterator(chunk_size=200):
                stem = f"{file_name(memory.project.name)}/{file_name(memory.name)}"
                archive.writestr(
                    f"{stem}~{memory.pk}.md" if fold(stem) in taken else f"{stem}.md", files.render(memory)
                )
                taken.add(fold(stem))
        packed.seek(0)
        return FileResponse(packed, as_attachment=True, filename="memories.zip")


def _setting(changes: Callable[[Memory, Any], dict[str, Any]], *, widen: bool = False) -> Action:
    def update(actor: Actor, memory: Memory, value: Any, seen: str) -> object:
        # Verifying or moving a memory is a decision about all of it, so a newer text is not joined in.
        fingerprints.Seen.read(actor, seen).require(memory)
        return actions.update_memory(
            actor, memory.pk, changes(memory, value), fingerprint=fingerprints.of(memory), widen=widen
        )

    return update


def _is_move_meant(form: forms.Form, memories: QuerySet[Memory]) -> bool:
    """Otherwise the form says why not, and offers to confirm."""
    target = access.project_named(form.cleaned_data["value"])
    if target is None:
        if memories.filter(project__restricted=True).exists():
            form.add_error(
                "value", "There is no such project. Restricted memories move only to one that exists."
            )
        return not form.errors
    gains = [
        gain
        for one in memories.select_related("project")
        if (gain := widening.consequence(one, target, one.private))
    ]
    if not gains:
        return True
    more = f" So would {len(gains) - _NAMED_GAINS:,} more." if gains[_NAMED_GAINS:] else ""
    consequence = " ".join(gains[:_NAMED_GAINS]) + more
    form.fields["confirmed"] = confirmation(consequence)
    if not is_confirmed(form.data, consequence):
        form.add_error(None, widening.unconfirmed(consequence).message)
    return not form.errors
