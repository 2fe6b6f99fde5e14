"""Sources in the admin: for admins alone, and without credentials or message text. They are changed at /sources/."""

from django.contrib import admin
from django.db.models import QuerySet

from connectors.models.sources import Backfill, Connection, Mapping, SourceItem, WebhookDelivery
from memories import access
from memories.actor import Actor
from memories.admin.base import ReadOnlyAdmin


@admin.register(Backfill, Connection, Mapping, SourceItem, WebhookDelivery)
class SourceAdmin(ReadOnlyAdmin):
    """Fields that are not `editable` stay off its pages."""

    def rows(self, actor: Actor) -> QuerySet:
        rows = self.model.objects.order_by("-pk")
        return rows if access.is_admin(actor) else rows.none()
