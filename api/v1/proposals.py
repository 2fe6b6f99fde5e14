"""Proposed revisions. A reviewer decides them at `memories/{id}/approve/` and `reject/`."""

from functools import partial

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView, PageQuerySerializer
from api.v1.presenters import ProposalSerializer, present_proposals
from api.v1.schema import page_of
from memories import access, actions
from memories.actor import READ
from memories.models import Proposal


class ProposalFilterSerializer(PageQuerySerializer):
    state = serializers.ChoiceField(Proposal.State.values, default=Proposal.State.OPEN.value)


class ProposalsView(ApiView):
    @extend_schema(parameters=[ProposalFilterSerializer], responses=page_of(ProposalSerializer))
    def get(self, request: Request) -> Response:
        """List your own proposed revisions, and those of the projects you review."""
        access.require(self.actor, READ)
        state = self.valid_query(ProposalFilterSerializer)["state"]
        found = access.proposals(self.actor).filter(state=state).select_related("author")
        return self.page(found, partial(present_proposals, self.actor))


class ProposalView(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Withdraw a revision that you proposed."""
        actions.withdraw_proposal(self.actor, id)
        return Response(status=204)


urlpatterns = [
    path("proposals/", ProposalsView.as_view()),
    path("proposals/<int:id>/", ProposalView.as_view()),
]
