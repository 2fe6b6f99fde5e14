from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memories import access, actions
from memories.actor import Actor
from memories.admin import shown
from memories.admin.base import ReadOnlyAdmin
from memories.models import Batch, Event, Proposal, Revision


@admin.register(Proposal)
class ProposalAdmin(ReadOnlyAdmin):
    action_form = shown.ShownActionForm
    list_display = ("memory", "kind", "change", "state", "author", "source", "created")
    list_filter = ("state", "kind")
    list_select_related = ("memory", "author")
    search_fields = ("memory__name",)
    actions = ("approve", "reject")

    def rows(self, actor: Actor) -> QuerySet[Proposal]:
        return access.proposals(actor)

    def change(self, proposal: Proposal) -> str:
        return shown.folded(
            shown.differences(proposal.base, proposal.changes, most=None), ", ".join(proposal.changes)
        )

    @admin.action(description="Approve")
    def approve(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        self.run_on_each(
            request,
            proposals,
            lambda actor, proposal: actions.approve_proposal(
                actor, proposal.pk, fingerprint=shown.fingerprint(request, proposal), widen=False
            ),
        )

    @admin.action(description="Reject")
    def reject(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        self.run_on_each(
            request,
            proposals,
            lambda actor, proposal: actions.reject_proposal(
                actor, proposal.pk, fingerprint=shown.fingerprint(request, proposal)
            ),
        )


@admin.register(Revision)
class RevisionAdmin(ReadOnlyAdmin):
    list_display = ("memory", "version", "action", "actor", "source", "created")
    list_select_related = ("memory", "actor")
    search_fields = ("memory__name",)
    actions = ("undo",)

    def rows(self, actor: Actor) -> QuerySet[Revision]:
        return access.revisions(actor)

    @admin.action(description="Undo")
    def undo(self, request: HttpRequest, revisions: QuerySet[Revision]) -> None:
        self.run_on_each(
            request, revisions.order_by("-pk"), lambda actor, revision: actions.undo(actor, [revision.pk])[0]
        )


@admin.register(Batch)
class BatchAdmin(ReadOnlyAdmin):
    list_display = ("label", "author", "source", "created", "undone_at")
    list_select_related = ("author",)

    def rows(self, actor: Actor) -> QuerySet[Batch]:
        return access.batches(actor)


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ("created", "actor", "text", "project")
    list_select_related = ("actor", "project")
    search_fields = ("text",)

    def rows(self, actor: Actor) -> QuerySet[Event]:
        return access.events(actor)
