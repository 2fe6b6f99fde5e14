"""Snapshots, trails and the scratchpad, which only their author ever sees."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView
from api.v1.continuity import shapes
from api.v1.schema import page_of
from memories import access, continuity
from memories.actions import continuity as actions


class SnapshotsView(ApiView):
    @extend_schema(parameters=[shapes.ProjectPageSerializer], responses=page_of(shapes.SnapshotSerializer))
    def get(self, request: Request) -> Response:
        """Your tasks in hand: one for each project and branch."""
        rows = access.snapshots(self.actor, self.valid_query(shapes.ProjectPageSerializer)["project"])
        return self.page(rows, lambda page: shapes.SnapshotSerializer(page, many=True).data)

    @extend_schema(request=shapes.NewSnapshotSerializer, responses=shapes.SnapshotSerializer)
    def post(self, request: Request) -> Response:
        """Set the task in hand, in place of the last one on this branch."""
        given = self.valid_body(shapes.NewSnapshotSerializer)
        return Response(
            shapes.SnapshotSerializer(actions.save_snapshot(self.actor, given["project"], given)).data
        )

    @extend_schema(parameters=[shapes.OnBranchSerializer], responses=shapes.DeletedNotesSerializer)
    def delete(self, request: Request) -> Response:
        """Forget the task in hand on this branch."""
        return Response(
            {"deleted": actions.clear_snapshot(self.actor, **self.valid_query(shapes.OnBranchSerializer))}
        )


class TrailsView(ApiView):
    @extend_schema(parameters=[shapes.TrailQuerySerializer], responses=page_of(shapes.TrailEventSerializer))
    def get(self, request: Request) -> Response:
        """The events of your sessions, newest first."""
        asked = self.valid_query(shapes.TrailQuerySerializer)
        rows = access.trail_events(self.actor, asked["project"], asked["session"])
        return self.page(rows, lambda page: shapes.TrailEventSerializer(page, many=True).data)

    @extend_schema(request=shapes.NewTrailEventsSerializer, responses=shapes.AddedEventsSerializer)
    def post(self, request: Request) -> Response:
        """Add events to a session's trail."""
        given = self.valid_body(shapes.NewTrailEventsSerializer)
        actor = self.actor.via(self.actor.source, given.pop("agent"))
        return Response({"added": actions.add_events(actor, **given)})

    @extend_schema(parameters=[shapes.SessionSerializer], responses=shapes.DeletedNotesSerializer)
    def delete(self, request: Request) -> Response:
        """Delete a session's trail."""
        return Response(
            {"deleted": actions.delete_trail(self.actor, **self.valid_query(shapes.SessionSerializer))}
        )


class ScratchpadView(ApiView):
    @extend_schema(
        parameters=[shapes.ScratchScopeSerializer], responses=page_of(shapes.ScratchItemSerializer)
    )
    def get(self, request: Request) -> Response:
        """The items of one scope, the most important first."""
        items = continuity.scratchpad(self.actor, **self.valid_query(shapes.ScratchScopeSerializer))
        return Response({"results": shapes.ScratchItemSerializer(items, many=True).data, "next": None})

    @extend_schema(
        request=shapes.NewScratchItemSerializer,
        responses={201: shapes.AddedScratchItemSerializer},
    )
    def post(self, request: Request) -> Response:
        """Add an item. A scope holds 20: the least important makes room."""
        item, dropped = actions.add_to_scratchpad(
            self.actor, **self.valid_body(shapes.NewScratchItemSerializer)
        )
        return Response({**shapes.ScratchItemSerializer(item).data, "dropped": dropped}, 201)

    @extend_schema(parameters=[shapes.ScratchScopeSerializer], responses=shapes.DeletedNotesSerializer)
    def delete(self, request: Request) -> Response:
        """Delete every item of one scope."""
        asked = self.valid_query(shapes.ScratchScopeSerializer)
        return Response({"deleted": actions.clear_scratchpad(self.actor, **asked)})
