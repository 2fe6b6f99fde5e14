"""The repositories that `import --follow` keeps in step."""

from django.db import transaction
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView, PageQuerySerializer
from api.v1.schema import page_of
from connectors.importing import following
from memories import access, actions
from memories.actor import WRITE


class FollowedSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True)
    project = serializers.CharField(source="project.name")
    address = serializers.CharField()
    branch = serializers.CharField()
    commit = serializers.CharField(allow_blank=True, help_text="The newest that was fed without review.")
    fed_at = serializers.DateTimeField(allow_null=True)
    approved = serializers.BooleanField(source="is_approved")
    feeders = serializers.ListField(child=serializers.CharField(), source="feeders.all")


class FeedSerializer(serializers.Serializer):
    project = serializers.CharField()
    address = serializers.CharField(help_text="The remote, and the path within it.")
    branch = serializers.CharField()
    commit = serializers.CharField()
    committed_at = serializers.DateTimeField()
    dry_run = serializers.BooleanField(default=False)


class BegunFeedSerializer(FollowedSerializer):
    is_newest = serializers.BooleanField(help_text="False if a newer commit was fed already: send nothing.")
    needs_review = serializers.BooleanField(help_text="Whether what you feed waits for a reviewer.")


class ApprovalSerializer(serializers.Serializer):
    approved = serializers.BooleanField()
    feeders = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=20, help_text="All of its service accounts."
    )


class FollowsView(ApiView):
    @extend_schema(parameters=[PageQuerySerializer], responses={200: page_of(FollowedSerializer)})
    def get(self, request: Request) -> Response:
        """The followed sources of your projects."""
        return self.page(following.visible(self.actor), lambda rows: FollowedSerializer(rows, many=True).data)

    @extend_schema(request=FeedSerializer, responses={200: BegunFeedSerializer})
    def post(self, request: Request) -> Response:
        """Begin to feed a commit. Then send its documents with this source's id as `followed`."""
        access.require(self.actor, WRITE)
        asked = self.valid_body(FeedSerializer)
        dry_run = asked.pop("dry_run")
        with actions.writing():
            source, is_newest = following.begin_feed(self.actor, **asked)
            answer = {
                **FollowedSerializer(source).data,
                "is_newest": is_newest,
                "needs_review": not following.is_trusted(self.actor, source),
            }
            transaction.set_rollback(dry_run)
        is_stored = type(source).objects.filter(pk=source.pk).exists()
        return Response(answer if is_stored else {**answer, "id": None})


class FollowView(ApiView):
    @extend_schema(request=ApprovalSerializer, responses={200: FollowedSerializer})
    def patch(self, request: Request, id: int) -> Response:
        """Approve a source and name who feeds it, or withdraw the approval."""
        source = following.get(self.actor, id)
        changed = following.configure(self.actor, source.pk, **self.valid_body(ApprovalSerializer))
        return Response(FollowedSerializer(changed).data)


urlpatterns = [
    path("imports/followed/", FollowsView.as_view()),
    path("imports/followed/<int:id>/", FollowView.as_view()),
]
