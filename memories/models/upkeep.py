"""What upkeep knows of memories, and what it did to them."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from memories import limits


class Outcome(models.Model):
    """One person's latest word on a memory. There is one row each, so repeating it adds nothing."""

    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="outcomes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="outcomes")
    good = models.BooleanField()
    irrelevant = models.BooleanField(
        default=False, db_default=False, help_text="It was beside the point, which is not to say wrong."
    )
    named = models.BooleanField(default=True, help_text="Of this memory alone, not of a recall of several.")
    decisive = models.BooleanField(default=False, help_text="From a reviewer or the memory's author.")
    overruled = models.BooleanField(default=False)
    uses = models.PositiveIntegerField(default=1, help_text="The agent sessions in which it helped.")
    session = models.CharField(max_length=limits.LABEL_CHARS, blank=True)
    digest = models.CharField(max_length=32, editable=False)
    updated = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "user"], name="one_outcome_each")]

    def __str__(self) -> str:
        return f"{self.memory}: {self.word}"

    @property
    def word(self) -> str:
        return "helpful" if self.good else "irrelevant" if self.irrelevant else "wrong"


class Doubt(models.Model):
    """A reason to look at a memory again. A settled one is kept, so that it is not raised twice."""

    class Kind(models.TextChoices):
        RECHECK = "recheck", "due for a check"
        UNUSED = "unused", "long unused"
        CODE = "code", "cited code changed"
        MIGRATION = "migration", "migrated away"
        INVALIDATED = "invalidated", "invalidated"
        WRONG = "wrong", "reported wrong"
        PROOF = "proof", "looks done"

    STALE_KINDS = (Kind.RECHECK, Kind.UNUSED, Kind.CODE, Kind.MIGRATION, Kind.INVALIDATED)

    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="doubts")
    kind = models.CharField(max_length=12, choices=Kind)
    key = models.CharField(max_length=32, editable=False)
    digest = models.CharField(max_length=32, editable=False)
    source = models.ForeignKey(
        "memories.Memory",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="What is quoted.",
    )
    created = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True, blank=True)
    settled_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    settlement = models.CharField(max_length=20, blank=True)
    reason = models.TextField()
    quote = models.TextField(blank=True)
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "kind", "key"], name="one_doubt_per_cause")]
        indexes = [models.Index(fields=["kind"], condition=Q(settled_at=None), name="doubt_open")]

    def __str__(self) -> str:
        return f"{self.memory}: {self.get_kind_display()}"


class Judgement(models.Model):
    """A verdict of Hippocampus 0.4's review script on a pending memory."""

    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="judgements")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    verdict = models.CharField(max_length=10)
    digest = models.CharField(max_length=32, editable=False, help_text="Of the item and its evidence.")
    updated = models.DateTimeField(default=timezone.now)
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "user"], name="one_judgement_each")]

    def __str__(self) -> str:
        return f"{self.memory}: {self.verdict}"


class Commit(models.Model):
    """A commit of a project's default branch, which can prove that work was done."""

    project = models.ForeignKey("memories.Project", models.CASCADE, related_name="commits")
    sha = models.CharField(max_length=64)
    date = models.DateTimeField()
    sent_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    message = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sha"], name="one_commit_per_hash")]

    def __str__(self) -> str:
        return f"commit {self.sha[:12]}"

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0].strip()


class Run(models.Model):
    """One round of upkeep, whose changes make its report."""

    class Kind(models.TextChoices):
        NIGHTLY = "nightly", "Nightly run"
        SLEEP = "sleep", "Sleep"
        CHECK = "check", "Citation check"
        COMMITS = "commits", "Migration commits"
        INVALIDATE = "invalidate", "Invalidation"

    kind = models.CharField(max_length=12, choices=Kind)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True, blank=True)
    problems = models.JSONField(default=list, blank=True, help_text="The steps that failed.")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.started:%Y-%m-%d %H:%M}"

    def get_absolute_url(self) -> str:
        return f"/upkeep/{self.pk}/"


class Change(models.Model):
    """One line of a report, with what it takes to undo it."""

    class Kind(models.TextChoices):
        CLOSED = "closed", "closed with proof"
        UNCLEAR = "unclear", "sent to review"
        STALE = "stale", "marked stale"
        CONFLICT = "conflict", "found in conflict"
        MERGE = "merge", "proposed for merging"
        PROMOTION = "promotion", "proposed as a lasting fact"

    run = models.ForeignKey(Run, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=12, choices=Kind)
    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="+")
    other = models.ForeignKey("memories.Memory", models.CASCADE, null=True, blank=True, related_name="+")
    revision = models.ForeignKey(
        "memories.Revision", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    proposal = models.ForeignKey(
        "memories.Proposal", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    conflict = models.ForeignKey(
        "memories.Conflict", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    doubt = models.ForeignKey(Doubt, models.SET_NULL, null=True, blank=True, related_name="+")
    undone_at = models.DateTimeField(null=True, blank=True)
    text = models.TextField()

    def __str__(self) -> str:
        return f"{self.memory} {self.get_kind_display()}"


class Examined(models.Model):
    """A digest of a memory as a step of upkeep last read it. The step reads it again only after a change."""

    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="examinations", db_index=False)
    step = models.CharField(max_length=12)
    digest = models.CharField(max_length=32, editable=False)

    class Meta:
        verbose_name_plural = "examined memories"
        constraints = [models.UniqueConstraint(fields=["memory", "step"], name="one_examination_per_step")]

    def __str__(self) -> str:
        return f"Memory {self.memory_id}, read for {self.step}"


class Subject(models.Model):
    """The hash of what a memory makes a claim about, such as "staging database", to look for conflicts by."""

    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="subjects")
    key = models.BigIntegerField()
    stance = models.BigIntegerField(help_text="Equal for claims that agree.")

    class Meta:
        indexes = [models.Index(fields=["key", "memory"], name="subject_key")]

    def __str__(self) -> str:
        return f"A subject of memory {self.memory_id}"
