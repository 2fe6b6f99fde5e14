"""The search index. All of it derives from memories, and `index.rebuild()` makes it again."""

from django.db import models
from django.db.models import Q


class Document(models.Model):
    """One searchable text: a memory, or a proposed revision of it. The backend holds its terms."""

    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="documents")
    proposal = models.OneToOneField("memories.Proposal", models.CASCADE, null=True, related_name="document")
    digest = models.CharField(max_length=32)
    length = models.PositiveIntegerField(help_text="In terms.")
    sitting = models.PositiveIntegerField(help_text="Shared by one author's short notes of one day, else 0.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["memory"], condition=Q(proposal=None), name="one_document")
        ]

    def __str__(self) -> str:
        return f"Document of memory {self.memory_id}"


class Calibration(models.Model):
    """How one embedding model scores a fixed set of texts, so that thresholds hold for any model."""

    key = models.TextField(unique=True)
    unrelated = models.FloatField(help_text="The mean cosine of a question and an unrelated note.")
    related = models.FloatField(help_text="The mean cosine of a question and its answer.")
    centre = models.BinaryField(help_text="The mean vector, as float32.")

    def __str__(self) -> str:
        return self.key


class Section(models.Model):
    NOT_EMBEDDED = 0

    document = models.ForeignKey(Document, models.CASCADE, related_name="sections")
    position = models.PositiveIntegerField()
    digest = models.CharField(max_length=32)
    model = models.PositiveIntegerField(default=NOT_EMBEDDED, help_text="The id of its Calibration.")
    bits = models.BinaryField(default=b"", help_text="The side of the centre that each dimension is on.")
    vector = models.BinaryField(default=b"", help_text="float32, of unit length.")

    class Meta:
        # Covers the scan for nearest bits, which so never reads a full vector.
        indexes = [models.Index(fields=["model", "document", "bits"], name="section_bits")]

    def __str__(self) -> str:
        return f"Section {self.position} of document {self.document_id}"


class IndexChange(models.Model):
    """The latest changes, from which each process brings its catalogue up to date."""

    memory_id = models.BigIntegerField()
    # An id can be used again after a rollback or a restore. The pair cannot.
    nonce = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Change to memory {self.memory_id}"
