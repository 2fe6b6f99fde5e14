from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse

from memories import access, actions, names
from memories.actions import Result, Written
from memories.actor import Actor
from memories.errors import Refusal
from memories.models import Event, Project, User

_NAMED_REFUSALS = 10
_HISTORY_PAGE = 50


def actor_of(request: HttpRequest) -> Actor:
    return Actor(cast(User, request.user), source="admin")


@dataclass
class Past:
    """A line behind the History button."""

    when: datetime
    who: User
    what: str
    details: str = ""


class _Tick(forms.CheckboxInput):
    """Always shown unticked, and with its own value rather than the one that was sent."""

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return super().get_context(name, None, attrs)


def confirmation(consequence: str) -> forms.BooleanField:
    """A box whose tick confirms this consequence and no other."""
    box = _Tick({"value": names.text_digest(consequence)})
    return forms.BooleanField(label="Yes, let them read it", required=False, widget=box)


def is_confirmed(data: Any, consequence: str) -> bool:
    return data.get("confirmed") == names.text_digest(consequence)


class ReadOnlyAdmin(admin.ModelAdmin):
    show_full_result_count = False
    list_per_page = 50

    def rows(self, actor: Actor) -> QuerySet:
        """The rows that this actor may see."""
        raise NotImplementedError

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return self.rows(actor_of(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def past(self, actor: Actor, row: Any) -> QuerySet:
        """What the History button lists, newest first. Django's own log knows only of this site's forms."""
        return Event.objects.none()

    def present_past(self, actor: Actor, record: Any) -> Past:
        return Past(record.created, record.actor, record.text)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        row, actor = self.get_object(request, unquote(object_id)), actor_of(request)
        if row is None or not self.has_view_or_change_permission(request, row):
            raise Http404
        records = self.past(actor, row).select_related("actor").order_by("-pk")
        page = Paginator(records, _HISTORY_PAGE).get_page(request.GET.get("p"))
        context = {
            **self.admin_site.each_context(request),
            "title": f"History: {row}",
            "opts": self.opts,
            "module_name": str(self.opts.verbose_name_plural).capitalize(),
            "object": row,
            "page": page,
            "lines": [self.present_past(actor, record) for record in page],
        }
        return TemplateResponse(request, "admin/past.html", context)

    def run_on_each(
        self, request: HttpRequest, rows: Iterable[Any], action: Callable[[Actor, Any], object]
    ) -> None:
        """A bulk action. A row that is refused is named, and does not stop the others."""
        actor, results = actor_of(request), []
        report = actions.run_each(
            (str(row), lambda row=row: results.append(action(actor, row))) for row in list(rows)
        )
        idle = Counter(
            one.notice for one in results if isinstance(one, Written) and one.result == Result.UNCHANGED
        )
        if done := len(results) - idle.total():
            self.message_user(request, f"Done for {done:,}.", messages.SUCCESS)
        for one in [one for one in results if isinstance(one, Written) and one.warning][:_NAMED_REFUSALS]:
            self.message_user(request, f"{one.memory}: {one.warning}", messages.WARNING)
        if idle:
            why = f" {next(iter(idle))}" if len(idle) == 1 else ""
            self.message_user(request, f"Left {idle.total():,} unchanged.{why}", messages.WARNING)
        for name, why in report.skipped[:_NAMED_REFUSALS]:
            self.message_user(request, f"{name}: {why}", messages.ERROR)
        if unnamed := report.skipped[_NAMED_REFUSALS:]:
            self.message_user(request, f"{len(unnamed):,} more were refused.", messages.ERROR)


class ActionForm(forms.ModelForm):
    """A form that is valid once its action has run. A refusal shows on the form, with what was typed."""

    actor: Actor
    # What `act` passes on: true only once the person has confirmed who would gain.
    widen = False
    changed_something = True

    def act(self) -> Model:
        raise NotImplementedError

    def _post_clean(self) -> None:
        if self.errors:
            return None
        try:
            with actions.writing():
                self.instance = self.act()
        except Refusal as refusal:
            consequence = refusal.details.get("consequence", "")
            if consequence and not self.widen and is_confirmed(self.data, consequence):
                self.widen = True
                return self._post_clean()
            self.add_error(None, refusal.message)
            if consequence:
                self.fields["confirmed"] = confirmation(consequence)
                self._bound_fields_cache.pop("confirmed", None)  # type: ignore[attr-defined]


class WideningForm(ActionForm):
    """A form whose action may reach more people. Its box to confirm that shows only once it is asked for."""

    confirmed = forms.CharField(widget=forms.HiddenInput, required=False)


class ActionAdmin(ReadOnlyAdmin):
    """An admin whose `form` is an ActionForm."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return admin.ModelAdmin.has_add_permission(self, request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_change_permission(self, request, obj)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.actor = actor_of(request)  # The class is made anew for each request.
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The form's action has stored it."""
        obj.left_unchanged = not form.changed_something

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """There are no inlines and no many-to-many fields."""

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        if getattr(obj, "left_unchanged", False):
            self.message_user(request, "Nothing was changed.", messages.WARNING)
            return HttpResponseRedirect(request.get_full_path())
        return super().response_change(request, obj)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Project:
            kwargs["queryset"] = access.listed_projects(actor_of(request))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)
