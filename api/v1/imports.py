"""Imports, and the batches that they make."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import import_follows
from api.v1 import import_shapes as shapes
from api.v1.base import ApiView, PageQuerySerializer, validated
from api.v1.schema import page_of
from connectors.formats.documents import Document, Entry
from connectors.importing import batches, following, uploads
from connectors.importing.listing import Listing
from connectors.importing.reading import DOCUMENT_ENTRIES
from connectors.importing.storing import SOURCE, Importer
from memories import access, actions
from memories.actor import READ, WRITE, Actor
from memories.errors import Invalid, NotFound
from memories.models import Batch


class ImportsView(ApiView):
    @extend_schema(
        operation_id="imports_list",
        parameters=[PageQuerySerializer],
        responses={200: page_of(shapes.ImportSummarySerializer)},
    )
    def get(self, request: Request) -> Response:
        """Your own uploads of the last 30 days."""
        access.require(self.actor, READ)
        own = uploads.own(self.actor).defer("items")
        return self.page(own, lambda rows: shapes.ImportSummarySerializer(rows, many=True).data)

    @extend_schema(
        request={
            "multipart/form-data": shapes.FileImportSerializer,
            "application/json": shapes.TextImportSerializer,
        },
        responses={201: shapes.ImportSerializer, 202: shapes.ImportSerializer},
    )
    def post(self, request: Request) -> Response:
        """Import a file or a text. 201 holds the report; after 202, poll the import until it is done."""
        access.require(self.actor, WRITE)
        if request.content_type.startswith("multipart/"):
            options = validated(shapes.FileImportSerializer, self._form())
            file = options.pop("file")
            name, chunks = file.name, file.chunks()
        else:
            options = self.valid_body(shapes.TextImportSerializer)
            text = options.pop("text")
            name, chunks = options.pop("name") or uploads.pasted_name(text), [text.encode()]
        upload = uploads.start(self.actor, name, chunks, **options)
        return Response(
            shapes.ImportSerializer(upload).data,
            202 if upload.is_open else 201,
            headers={"Location": f"{request.path}{upload.pk}/"},
        )

    def _form(self) -> dict[str, Any]:
        request = self.request._request
        declared = request.META.get("CONTENT_LENGTH") or ""
        uploads.check_size(int(declared[:18]) if declared.isdecimal() else 0)
        try:
            if len(request.FILES.getlist("file")) > 1:
                raise Invalid("Send one 'file'. Put several in a zip.")
            return {**request.POST.dict(), **request.FILES.dict()}
        except (MultiPartParserError, SuspiciousOperation, UnreadablePostError) as error:
            raise Invalid(f"The form cannot be read: {error}") from None


class ImportView(ApiView):
    @extend_schema(responses={200: shapes.ImportSerializer})
    def get(self, request: Request, id: int) -> Response:
        """An upload's progress, and its report once it is done."""
        return Response(shapes.ImportSerializer(uploads.get(self.actor, id)).data)


def _refuse_too_many(documents: object) -> None:
    """Before they are checked one by one, which for a full request takes many seconds."""
    lists = (
        (one.get("entries") for one in documents if isinstance(one, dict))
        if isinstance(documents, list)
        else ()
    )
    if sum(len(entries) for entries in lists if isinstance(entries, list)) > DOCUMENT_ENTRIES:
        raise Invalid(f"The documents hold more than the limit of {DOCUMENT_ENTRIES:,} entries.")


class SurveyView(ApiView):
    @extend_schema(request=shapes.ListingSerializer, responses={200: shapes.SurveySerializer})
    def post(self, request: Request) -> Response:
        """Which files of a folder are new, moved or missing since it was last imported."""
        access.require(self.actor, WRITE)
        asked = self.valid_body(shapes.ListingSerializer)
        followed = asked.pop("followed")
        importer = Importer(self.actor, "", followed=followed and following.get(self.actor, followed))
        return Response(vars(importer.survey(Listing(**asked))))


class DocumentsView(ApiView):
    @extend_schema(request=shapes.DocumentsSerializer, responses={200: shapes.StoredSerializer})
    def post(self, request: Request) -> Response:
        """Store documents that a client has read, as `hippocampus import` does. Each stands or fails alone."""
        access.require(self.actor, WRITE)
        _refuse_too_many(self.body.get("documents"))
        asked = self.valid_body(shapes.DocumentsSerializer)
        documents = [
            Document(**{**document, "entries": [Entry(**entry) for entry in document["entries"]]})
            for document in asked["documents"]
        ]
        importer = Importer(
            self.actor,
            asked["label"],
            dry_run=asked["dry_run"],
            batch=self._batch(asked["batch"]),
            followed=asked["followed"] and following.get(self.actor, asked["followed"]),
        )
        results = [asdict(outcome) for outcome in importer.store(documents)]
        return Response({"batch": importer.batch and importer.batch.pk, "results": results})

    def _batch(self, batch_id: int | None) -> Batch | None:
        if batch_id is None:
            return None
        if batch := Batch.objects.filter(
            pk=batch_id, author=self.actor.user, source=SOURCE, undone_at=None
        ).first():
            return batch
        raise NotFound("You have no such batch, or it was undone.")


class BatchesView(ApiView):
    @extend_schema(parameters=[PageQuerySerializer], responses={200: page_of(shapes.BatchSerializer)})
    def get(self, request: Request) -> Response:
        """Your own batches, and those that touch the projects you review."""

        def present(rows: Sequence[Batch]) -> Any:
            return shapes.BatchSerializer(batches.tallies(self.actor, rows), many=True).data

        return self.page(access.batches(self.actor).select_related("author"), present)


def _decided(decide: Callable[[Actor, int], actions.BatchReport], actor: Actor, batch_id: int) -> Response:
    report = decide(actor, batch_id)
    return Response(
        {"done": report.done, "skipped": [{"name": name, "reason": why} for name, why in report.skipped]}
    )


class ApproveBatchView(ApiView):
    @extend_schema(request=None, responses={200: shapes.DecidedSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Approve all that a batch proposed. What cannot be approved is named, and stays as it is."""
        return _decided(actions.approve_batch, self.actor, id)


class UndoBatchView(ApiView):
    @extend_schema(request=None, responses={200: shapes.DecidedSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Archive what a batch created, reverse what it changed, and close what it proposed."""
        return _decided(actions.undo_batch, self.actor, id)


urlpatterns = [
    path("imports/", ImportsView.as_view()),
    path("imports/documents/", DocumentsView.as_view()),
    path("imports/survey/", SurveyView.as_view()),
    *import_follows.urlpatterns,
    path("imports/<int:id>/", ImportView.as_view()),
    path("batches/", BatchesView.as_view()),
    path("batches/<int:id>/approve/", ApproveBatchView.as_view()),
    path("batches/<int:id>/undo/", UndoBatchView.as_view()),
]
