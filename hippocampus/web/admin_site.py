"""The admin site as a whole: its sign-in, its front page, and the models that have no admin of their own."""

import re
from collections.abc import Callable
from typing import Any

from allauth.account.decorators import secure_admin_login
from django.apps import apps
from django.contrib import admin
from django.db import models
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from api import health
from hippocampus.operations.releases import OUR_APPS
from memories import access
from memories.actor import Actor
from memories.admin.base import ReadOnlyAdmin
from memories.models import Conflict, User
from memories.models.upkeep import Change, Doubt

# These quote text that may since have left the memory.
_RULES: dict[Any, Callable[[Actor], QuerySet]] = {
    Conflict: access.all_conflicts,
    Doubt: access.doubts,
    Change: access.changes,
}
_OWNER_FIELDS = ("user", "author")
_SECRET_FIELD = re.compile("secret|token|digest|password|webhook|code|payload|key$")


def _visible(model: type[models.Model], actor: Actor) -> Q:
    """A row is as visible as all that it points to, and a row with an owner is theirs alone."""
    condition = Q()
    for field in model._meta.concrete_fields:
        target = field.related_model
        if target is User:
            condition &= Q(**{field.name: actor.user}) if field.name in _OWNER_FIELDS else Q()
        elif isinstance(target, type) and target is not model and target._meta.app_label in OUR_APPS:
            rows = admin.site.get_model_admin(target).rows(actor)  # type: ignore[attr-defined]
            condition &= Q(**{f"{field.name}__in": rows.values("pk")}) | Q(**{f"{field.name}__isnull": True})
    return condition


class RecordAdmin(ReadOnlyAdmin):
    """For what the product keeps for itself. Secrets and binary data are not shown."""

    def __init__(self, model: type[models.Model], site: admin.AdminSite) -> None:
        super().__init__(model, site)
        shown = [
            field
            for field in model._meta.concrete_fields
            if not isinstance(field, models.BinaryField) and not _SECRET_FIELD.search(field.name)
        ]
        self._shown = [field.name for field in shown]
        brief = [field for field in shown if not isinstance(field, models.TextField | models.JSONField)][:8]
        self.list_display = [field.attname for field in brief]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self._shown

    def rows(self, actor: Actor) -> QuerySet:
        rule = _RULES.get(self.model)
        return (rule(actor) if rule else self.model._default_manager).filter(_visible(self.model, actor))

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return False


def _front_page(request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
    return admin.AdminSite.index(admin.site, request, {"health": health.report()})


def configure(site: Any) -> None:
    site.site_header = site.site_title = "Hippocampus admin"
    site.enable_nav_sidebar = False  # The list of memories needs the width.
    site.index_template = "admin/front_page.html"
    site.index = _front_page
    # The admin's own form would go round the throttle on signing in.
    site.login = secure_admin_login(site.login)
    # Libraries' admins write without the actions, and django-q2's would let an admin run any code.
    for model in apps.get_models():
        is_ours = model._meta.app_label in OUR_APPS
        if site.is_registered(model) and not is_ours:
            site.unregister(model)
        elif is_ours and not site.is_registered(model):
            site.register(model, RecordAdmin)
