"""The bodies that the import routes take and give."""

from typing import Any

from rest_framework import serializers

from api.v1.base import MAX_ID
from connectors.formats.addresses import of_origin, storable
from connectors.formats.detection import FORMATS
from connectors.formats.splitting import LINES
from connectors.importing.listing import FILES
from connectors.importing.reading import DOCUMENT_ENTRIES
from connectors.importing.report import RESULTS
from connectors.models.imports import Upload
from memories import limits

# `source`, `label`, `root` and `fields` are public names here, and attributes of DRF's own classes too.
# mypy: disable-error-code="assignment"


class _AnyText(serializers.CharField):
    """Kept as sent. The action that stores it checks it, and names the one item at fault."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)
        self.validators = []


class _Texts(serializers.ListField):
    """Checked at once, since a request may hold very many."""

    def run_child_validation(self, data: Any) -> list[str]:
        if not all(isinstance(item, str) for item in data):
            raise serializers.ValidationError("It must hold only text.")
        return list(map(storable, data))


def _texts(help_text: str, most: int, **options: Any) -> serializers.ListField:
    return _Texts(
        **{"child": _AnyText(), "default": list, "max_length": most, "help_text": help_text, **options}
    )


class _OptionsSerializer(serializers.Serializer):
    project = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=limits.PROJECT_CHARS,
        help_text="Put everything in this project.",
    )
    format = serializers.CharField(
        default="", allow_blank=True, help_text=f"Detected, unless it is one of: {', '.join(FORMATS)}."
    )
    dry_run = serializers.BooleanField(default=False)


class FileImportSerializer(_OptionsSerializer):
    file = serializers.FileField()


class TextImportSerializer(_OptionsSerializer):
    text = serializers.CharField(trim_whitespace=False)
    name = serializers.CharField(
        default="",
        max_length=limits.LABEL_CHARS,
        help_text="A file name, such as CLAUDE.md. It tells the format.",
    )


class ImportedItemSerializer(serializers.Serializer):
    source = serializers.CharField()
    result = serializers.CharField(help_text=f"One of: {', '.join(RESULTS)}.")
    reason = serializers.CharField(allow_blank=True)
    project = serializers.CharField(allow_blank=True)
    name = serializers.CharField(allow_blank=True)
    id = serializers.IntegerField(allow_null=True)
    waits_for_review = serializers.BooleanField()
    warnings = serializers.ListField(child=serializers.CharField())


class ImportSummarySerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=f"One of: {', '.join(Upload.State.values)}.")
    formats = serializers.ListField(child=serializers.CharField())
    counts = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Upload
        fields = (
            *("id", "name", "project", "dry_run", "state", "progress", "error"),
            *("formats", "counts", "waiting", "batch", "created"),
        )


class ImportSerializer(ImportSummarySerializer):
    items = ImportedItemSerializer(many=True, help_text="The first 500 of each result.")

    class Meta(ImportSummarySerializer.Meta):
        fields = (*ImportSummarySerializer.Meta.fields, "items")


class ImportEntrySerializer(serializers.Serializer):
    fields = serializers.DictField(help_text="As in POST memories/, without the project.")
    slot = _AnyText(default="", help_text="Its place in the document, such as its heading.")
    warnings = serializers.ListField(child=_AnyText(), default=list, max_length=20)
    parts = _texts("The digests of the smaller memories that its text gives when it is cut up.", LINES)
    other_names = _texts("What links may call it besides its name.", 200)

    def validate_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(fields.get("body"), str):
            raise serializers.ValidationError("It needs a 'body' of text.")
        return fields


class ImportSuccessorSerializer(serializers.Serializer):
    project = serializers.CharField()
    name = serializers.CharField(allow_blank=True, max_length=limits.NAME_CHARS)
    key = _AnyText()
    address = _AnyText(default="")


class ImportDocumentSerializer(serializers.Serializer):
    source = _AnyText(help_text="How the report names it.")
    key = _AnyText(help_text="The same in every import of this document.")
    origin = _AnyText(help_text="Its address.")
    project = _AnyText()
    entries = serializers.ListField(child=ImportEntrySerializer(), max_length=DOCUMENT_ENTRIES)
    successor = ImportSuccessorSerializer(default=None, allow_null=True)
    address = _AnyText(
        required=False, help_text="Its file's place. Empty for what is known by its key alone."
    )
    in_any_project = serializers.BooleanField(
        default=False, help_text="Find its memories in other projects too."
    )
    formerly = _AnyText(default="", help_text="From the survey: the address that it had before.")
    perhaps = _texts("From the survey: those that it may have had.", 100, default=None, allow_null=True)
    passed_over = _texts("The digests of the texts that it holds but that make no memory.", LINES)

    def validate(self, document: dict[str, Any]) -> dict[str, Any]:
        if "address" not in document:  # As the client of release 1.0 sends it.
            own = all("review" in entry["fields"] for entry in document["entries"])
            is_file = (
                document["key"].startswith(("note:", "rules:", "sections:", "list:", "index")) and not own
            )
            document["address"] = of_origin(document["origin"]) if is_file else ""
        return document


def _followed() -> serializers.IntegerField:
    return serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=MAX_ID, help_text="The source that it feeds."
    )


class ListingSerializer(serializers.Serializer):
    root = _AnyText(help_text="The address of the folder.")
    files = serializers.JSONField(
        help_text="Each file's path, and the least digest among its memories' texts."
    )
    projects = _texts("Those that its files go to.", FILES)
    in_any_project = serializers.BooleanField(default=False)
    is_whole = serializers.BooleanField(default=True, help_text="False if other files may lie beside these.")
    followed = _followed()

    def validate_root(self, root: str) -> str:
        return storable(root)

    def validate_files(self, files: Any) -> dict[str, str]:
        if (
            not isinstance(files, dict)
            or len(files) > FILES
            or not all(isinstance(d, str) for d in files.values())
        ):
            raise serializers.ValidationError(f"It must map up to {FILES:,} paths to digests.")
        return {storable(path): storable(digest) for path, digest in files.items()}


class SurveySerializer(serializers.Serializer):
    unknown = serializers.ListField(child=serializers.CharField())
    moved = serializers.DictField(child=serializers.CharField())
    copied = serializers.DictField(child=serializers.CharField())
    missing = serializers.DictField(child=serializers.CharField())
    inherited = serializers.ListField(child=serializers.CharField())
    is_one_note = serializers.BooleanField(help_text="The single file came with its folder before.")


class DocumentsSerializer(serializers.Serializer):
    label = serializers.CharField(max_length=limits.LABEL_CHARS, default="import", allow_blank=True)
    batch = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=MAX_ID, help_text="From the previous answer."
    )
    dry_run = serializers.BooleanField(default=False)
    followed = _followed()
    documents = serializers.ListField(child=ImportDocumentSerializer(), max_length=limits.BATCH)


class StoredSerializer(serializers.Serializer):
    batch = serializers.IntegerField(allow_null=True, help_text="Null until something was stored.")
    results = ImportedItemSerializer(many=True)


class BatchSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="batch.pk")
    label = serializers.CharField(source="batch.label", allow_blank=True)
    source = serializers.CharField(source="batch.source")
    author = serializers.CharField(source="batch.author.username")
    created = serializers.DateTimeField(source="batch.created")
    undone_at = serializers.DateTimeField(source="batch.undone_at", allow_null=True)
    memories = serializers.IntegerField()
    waiting = serializers.IntegerField()


class LeftAsItIsSerializer(serializers.Serializer):
    name = serializers.CharField()
    reason = serializers.CharField()


class DecidedSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    skipped = LeftAsItIsSerializer(many=True)
