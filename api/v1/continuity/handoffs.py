from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView
from api.v1.continuity import shapes
from api.v1.continuity.shapes import HandoffSerializer
from api.v1.schema import page_of
from memories import access, continuity
from memories.actions import continuity as actions


class HandoffsView(ApiView):
    @extend_schema(
        operation_id="handoffs_list",
        parameters=[shapes.ProjectPageSerializer],
        responses=page_of(HandoffSerializer),
    )
    def get(self, request: Request) -> Response:
        """Your own handoffs, and those shared with your projects."""
        rows = access.handoffs(self.actor, self.valid_query(shapes.ProjectPageSerializer)["project"])
        return self.page(rows, lambda page: HandoffSerializer(page, many=True).data)

    @extend_schema(request=shapes.NewHandoffSerializer, responses={201: HandoffSerializer})
    def post(self, request: Request) -> Response:
        """Leave a handoff. It is yours alone unless `shared`."""
        given = self.valid_body(shapes.NewHandoffSerializer)
        return Response(
            HandoffSerializer(actions.save_handoff(self.actor, given["project"], given)).data, 201
        )


class LatestHandoffView(ApiView):
    @extend_schema(parameters=[shapes.OnBranchSerializer], responses=shapes.LatestHandoffSerializer)
    def get(self, request: Request) -> Response:
        """The newest handoff on the branch, else in the project."""
        handoff = continuity.latest_handoff(self.actor, **self.valid_query(shapes.OnBranchSerializer))
        return Response(shapes.LatestHandoffSerializer({"handoff": handoff}).data)


class HandoffView(ApiView):
    @extend_schema(responses=HandoffSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Read a handoff without taking it up."""
        return Response(HandoffSerializer(access.get_handoff(self.actor, id)).data)

    @extend_schema(request=shapes.SharingSerializer, responses=HandoffSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Share your handoff with its project, or stop sharing it."""
        handoff = actions.share_handoff(self.actor, id, **self.valid_body(shapes.SharingSerializer))
        return Response(HandoffSerializer(handoff).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Delete one of your handoffs."""
        actions.delete_handoff(self.actor, id)
        return Response(status=204)


class ResumeView(ApiView):
    @extend_schema(request=None, responses=HandoffSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Take a handoff up. It then opens your sessions in its project."""
        return Response(HandoffSerializer(actions.resume_handoff(self.actor, id)).data)
