import uuid

import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, editable=False, max_length=64)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Calibration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(unique=True)),
                (
                    "unrelated",
                    models.FloatField(help_text="The mean cosine of a question and an unrelated note."),
                ),
                ("related", models.FloatField(help_text="The mean cosine of a question and its answer.")),
                ("centre", models.BinaryField(help_text="The mean vector, as float32.")),
            ],
        ),
        migrations.CreateModel(
            name="IndexChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("memory_id", models.BigIntegerField()),
                ("nonce", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("key", models.TextField(editable=False, unique=True)),
                ("restricted", models.BooleanField(default=False, help_text="Only members see it.")),
                (
                    "auto_approve",
                    models.BooleanField(default=False, help_text="Writers' changes skip review."),
                ),
                (
                    "half_life_days",
                    models.PositiveIntegerField(
                        default=365, validators=[django.core.validators.MinValueValidator(1)]
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined"),
                ),
                (
                    "is_service",
                    models.BooleanField(default=False, help_text="Holds tokens and never signs in."),
                ),
                (
                    "reviews_all",
                    models.BooleanField(default=False, help_text="Reviews every project they can see."),
                ),
                (
                    "is_placeholder",
                    models.BooleanField(
                        default=False,
                        editable=False,
                        help_text="Known only as an author in the mirror's files.",
                    ),
                ),
                (
                    "email_vouched",
                    models.BooleanField(
                        default=False,
                        editable=False,
                        help_text="An admin or a sign-in provider gave the address, so single sign-on may go by it.",
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=30)),
                ("label", models.CharField(max_length=200)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(blank=True, null=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("by_email", models.BooleanField(default=False)),
                (
                    "webhook",
                    models.TextField(
                        blank=True, editable=False, help_text="A secret: whoever has it can post."
                    ),
                ),
                ("sent_on", models.DateField(blank=True, null=True)),
                ("problem", models.TextField(blank=True, help_text="Why the last one did not arrive.")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="digest",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("project", "Project"),
                            ("reference", "Reference"),
                            ("feedback", "Feedback"),
                            ("user", "User"),
                        ],
                        default="project",
                        max_length=10,
                    ),
                ),
                (
                    "layer",
                    models.CharField(
                        choices=[("semantic", "Semantic"), ("episodic", "Episodic")],
                        default="semantic",
                        max_length=10,
                    ),
                ),
                ("pinned", models.BooleanField(default=False)),
                ("private", models.BooleanField(default=False)),
                (
                    "raw",
                    models.BooleanField(
                        default=False, help_text="Copied from Slack or GitHub: searchable, never injected."
                    ),
                ),
                ("branch", models.CharField(blank=True, max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("pending", "Pending"),
                            ("resolved", "Resolved"),
                            ("superseded", "Superseded"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("status_at", models.DateTimeField(blank=True, null=True)),
                (
                    "trust",
                    models.CharField(
                        choices=[
                            ("verified", "Verified"),
                            ("observed", "Observed"),
                            ("inferred", "Inferred"),
                            ("stale", "Stale"),
                        ],
                        default="observed",
                        max_length=10,
                    ),
                ),
                ("trust_at", models.DateTimeField(blank=True, null=True)),
                ("recheck_on", models.DateField(blank=True, null=True)),
                (
                    "review",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                        ],
                        default="proposed",
                        max_length=10,
                    ),
                ),
                (
                    "shelved_at",
                    models.DateTimeField(
                        blank=True, help_text="Out of the queue, still its author's.", null=True
                    ),
                ),
                ("archived_at", models.DateTimeField(blank=True, null=True)),
                ("source", models.CharField(help_text="The way it came in.", max_length=30)),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("session", models.CharField(blank=True, max_length=200)),
                (
                    "origin_key",
                    models.CharField(
                        blank=True, help_text="Finds it again on a second import.", max_length=200
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "updated",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, help_text="Its latest revision."
                    ),
                ),
                (
                    "modified",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="The date of the text."
                    ),
                ),
                (
                    "strength",
                    models.FloatField(default=0.0, help_text="What outcomes say of it, from -1 to 1."),
                ),
                ("wrong", models.BooleanField(default=False)),
                ("last_useful_at", models.DateTimeField(blank=True, null=True)),
                ("served_count", models.PositiveIntegerField(default=0)),
                ("last_served_at", models.DateTimeField(blank=True, null=True)),
                ("slug", models.TextField(editable=False)),
                ("digest", models.CharField(editable=False, max_length=32)),
                ("mirror_path", models.TextField(editable=False)),
                ("mirror_key", models.TextField(editable=False, unique=True)),
                ("description", models.TextField(blank=True)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("triggers", models.JSONField(blank=True, default=list)),
                ("origin", models.TextField(blank=True, help_text="The link, file or commit it came from.")),
                ("status_note", models.TextField(blank=True)),
                ("review_note", models.TextField(blank=True)),
                ("evidence", models.TextField(blank=True, help_text="The words it rests on.")),
                ("citations", models.JSONField(blank=True, default=list)),
                ("body", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memories",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="memories",
                        to="memories.batch",
                    ),
                ),
                (
                    "derived_from",
                    models.ManyToManyField(blank=True, related_name="derived", to="memories.memory"),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="supersedes",
                        to="memories.memory",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memories",
                        to="memories.project",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("slug", models.TextField(db_index=True, help_text="Of the whole text.")),
                (
                    "name_slug",
                    models.TextField(
                        db_index=True, help_text="Of the text without its project and its #anchor."
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Doubt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("recheck", "due for a check"),
                            ("unused", "long unused"),
                            ("code", "cited code changed"),
                            ("migration", "migrated away"),
                            ("invalidated", "invalidated"),
                            ("wrong", "reported wrong"),
                            ("proof", "looks done"),
                        ],
                        max_length=12,
                    ),
                ),
                ("key", models.CharField(editable=False, max_length=32)),
                ("digest", models.CharField(editable=False, max_length=32)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                ("settlement", models.CharField(blank=True, max_length=20)),
                ("reason", models.TextField()),
                ("quote", models.TextField(blank=True)),
                ("details", models.JSONField(blank=True, default=dict)),
                (
                    "settled_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="doubts",
                        to="memories.memory",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        help_text="What is quoted.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conflict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                ("settlement", models.CharField(blank=True, max_length=20)),
                (
                    "settled_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conflicts_as_first",
                        to="memories.memory",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conflicts_as_second",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outcome",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("good", models.BooleanField()),
                (
                    "named",
                    models.BooleanField(
                        default=True, help_text="Of this memory alone, not of a recall of several."
                    ),
                ),
                (
                    "decisive",
                    models.BooleanField(default=False, help_text="From a reviewer or the memory's author."),
                ),
                ("overruled", models.BooleanField(default=False)),
                (
                    "uses",
                    models.PositiveIntegerField(
                        default=1, help_text="The agent sessions in which it helped."
                    ),
                ),
                ("session", models.CharField(blank=True, max_length=200)),
                ("digest", models.CharField(editable=False, max_length=32)),
                ("updated", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outcomes",
                        to="memories.memory",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outcomes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("reader", "Reader"), ("writer", "Writer"), ("reviewer", "Reviewer")],
                        default="writer",
                        max_length=10,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="memories.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("writer", "writer"),
                            ("reviewer", "reviewer"),
                            ("admin", "admin"),
                            ("reader", "reader"),
                        ],
                        max_length=10,
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("uses_left", models.PositiveIntegerField(default=1)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        help_text="Where the role holds; none for the whole team.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="memories.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Handoff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("summary", models.TextField(blank=True)),
                ("next_step", models.TextField(blank=True)),
                ("branch", models.CharField(blank=True, max_length=200)),
                ("session", models.CharField(blank=True, max_length=200)),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("files", models.JSONField(blank=True, default=list)),
                (
                    "shared",
                    models.BooleanField(
                        default=False, help_text="Everyone in the project can read and resume it."
                    ),
                ),
                ("resumed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "resumed_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.project"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=30)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("text", models.TextField()),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="memories.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Commit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha", models.CharField(max_length=64)),
                ("date", models.DateTimeField()),
                ("message", models.TextField()),
                (
                    "sent_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="commits",
                        to="memories.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProjectAlias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("key", models.TextField(editable=False, unique=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="memories.project",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "project aliases",
            },
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("edit", "Edit"), ("supersede", "Supersede"), ("archive", "Archive")],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("replaced", "Replaced"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("source", models.CharField(max_length=30)),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("shelved_at", models.DateTimeField(blank=True, null=True)),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
                ("digest", models.CharField(editable=False, max_length=32)),
                ("reason", models.TextField(blank=True)),
                ("review_note", models.TextField(blank=True)),
                ("changes", models.JSONField(help_text="Field → proposed value.")),
                ("base", models.JSONField(help_text="Field → the value that the proposer saw.")),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="proposals",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="proposals",
                        to="memories.batch",
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("length", models.PositiveIntegerField(help_text="In terms.")),
                (
                    "sitting",
                    models.PositiveIntegerField(
                        help_text="Shared by one author's short notes of one day, else 0."
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="documents",
                        to="memories.memory",
                    ),
                ),
                (
                    "proposal",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="document",
                        to="memories.proposal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("session", models.CharField(blank=True, max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("prompt", "Prompt"), ("start", "Start"), ("trigger", "Trigger")],
                        default="prompt",
                        max_length=10,
                    ),
                ),
                ("silent", models.BooleanField(default=False)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recalls",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("session", models.CharField(blank=True, max_length=200)),
                (
                    "via",
                    models.CharField(
                        blank=True, help_text="Why it was given, such as `pinned`.", max_length=30
                    ),
                ),
                ("digest", models.CharField(blank=True, editable=False, max_length=32)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "forgotten",
                    models.BooleanField(default=False, help_text="The agent's context was cleared since."),
                ),
                (
                    "corrected_at",
                    models.DateTimeField(blank=True, help_text="When it was taken back.", null=True),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="memories.memory",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        blank=True,
                        help_text="Set when its author was given their own proposed text.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="deliveries",
                        to="memories.proposal",
                    ),
                ),
                (
                    "recall",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="memories.recall",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("action", models.CharField(max_length=30)),
                ("source", models.CharField(max_length=30)),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("reason", models.TextField(blank=True)),
                ("snapshot", models.JSONField()),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="revisions",
                        to="memories.batch",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="memories.memory",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="revisions",
                        to="memories.proposal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("nightly", "Nightly run"),
                            ("sleep", "Sleep"),
                            ("check", "Citation check"),
                            ("commits", "Migration commits"),
                            ("invalidate", "Invalidation"),
                        ],
                        max_length=12,
                    ),
                ),
                ("started", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(blank=True, null=True)),
                ("problems", models.JSONField(blank=True, default=list, help_text="The steps that failed.")),
                (
                    "started_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("closed", "closed with proof"),
                            ("unclear", "sent to review"),
                            ("stale", "marked stale"),
                            ("conflict", "found in conflict"),
                            ("merge", "proposed for merging"),
                            ("promotion", "proposed as a lasting fact"),
                        ],
                        max_length=12,
                    ),
                ),
                ("undone_at", models.DateTimeField(blank=True, null=True)),
                ("text", models.TextField()),
                (
                    "conflict",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.conflict",
                    ),
                ),
                (
                    "doubt",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.doubt",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.memory"
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.proposal",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.revision",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="memories.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScratchItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("scope", models.CharField(max_length=200)),
                ("text", models.TextField()),
                ("importance", models.FloatField(default=0.5)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.project"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=32)),
                ("model", models.PositiveIntegerField(default=0, help_text="The id of its Calibration.")),
                (
                    "bits",
                    models.BinaryField(
                        default=b"", help_text="The side of the centre that each dimension is on."
                    ),
                ),
                ("vector", models.BinaryField(default=b"", help_text="float32, of unit length.")),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sections",
                        to="memories.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("summary", models.TextField(blank=True)),
                ("next_step", models.TextField(blank=True)),
                ("branch", models.CharField(blank=True, max_length=200)),
                ("session", models.CharField(blank=True, max_length=200)),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("task", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SpentKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Subject",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BigIntegerField()),
                ("stance", models.BigIntegerField(help_text="Equal for claims that agree.")),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subjects",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(db_index=True, max_length=100)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tag_rows",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrailEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("session", models.CharField(max_length=200)),
                ("agent", models.CharField(blank=True, max_length=200)),
                ("kind", models.CharField(max_length=30)),
                ("text", models.TextField()),
                ("at", models.DateTimeField()),
                ("digest", models.CharField(editable=False, max_length=32)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memories.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("verdict", models.CharField(max_length=10)),
                (
                    "digest",
                    models.CharField(
                        editable=False, help_text="Of the item and its evidence.", max_length=32
                    ),
                ),
                ("updated", models.DateTimeField(default=django.utils.timezone.now)),
                ("reason", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgements",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("memory", "user"), name="one_judgement_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="Examined",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.CharField(max_length=12)),
                ("digest", models.CharField(editable=False, max_length=32)),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examinations",
                        to="memories.memory",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "examined memories",
                "constraints": [
                    models.UniqueConstraint(fields=("memory", "step"), name="one_examination_per_step")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="doubt",
            index=models.Index(condition=models.Q(("settled_at", None)), fields=["kind"], name="doubt_open"),
        ),
        migrations.AddConstraint(
            model_name="doubt",
            constraint=models.UniqueConstraint(fields=("memory", "kind", "key"), name="one_doubt_per_cause"),
        ),
        migrations.AddConstraint(
            model_name="conflict",
            constraint=models.UniqueConstraint(fields=("first", "second"), name="one_conflict_per_pair"),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.UniqueConstraint(fields=("memory", "user"), name="one_outcome_each"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["slug", "project"], name="memory_by_name"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["digest", "project"], name="memory_by_text"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["origin_key", "project"], name="memory_by_origin"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                fields=["project", "created", "review", "private", "author", "archived_at", "raw"],
                name="memory_counted",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("review", "proposed")), fields=["created"], name="memory_waiting"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("status", "pending")), fields=["project"], name="memory_pending"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("pinned", True)), fields=["project"], name="memory_pinned"
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("archived_at", None), ("private", False), ("review", "approved")),
                fields=("project", "name"),
                name="one_shared_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("archived_at", None),
                    models.Q(("review", "proposed"), ("private", True), _connector="OR"),
                ),
                fields=("project", "author", "name"),
                name="one_own_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.CheckConstraint(
                condition=models.Q(("private", False), ("review", "approved"), _connector="OR"),
                name="private_skips_review",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("user", "project"), name="one_role_per_project"),
        ),
        migrations.AddConstraint(
            model_name="commit",
            constraint=models.UniqueConstraint(fields=("project", "sha"), name="one_commit_per_hash"),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")),
                fields=("author", "memory", "kind"),
                name="one_open_proposal",
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(
                condition=models.Q(("proposal", None)), fields=("memory",), name="one_document"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["user", "session"], name="delivery_session"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(fields=["actor", "created"], name="revision_by_person"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("action", "approved")), fields=["created"], name="revision_approvals"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("memory", "version"), name="one_revision_per_version"),
        ),
        migrations.AddIndex(
            model_name="section",
            index=models.Index(fields=["model", "document", "bits"], name="section_bits"),
        ),
        migrations.AddConstraint(
            model_name="snapshot",
            constraint=models.UniqueConstraint(fields=("author", "project", "branch"), name="one_snapshot"),
        ),
        migrations.AddIndex(
            model_name="spentkey",
            index=models.Index(fields=["project", "key"], name="spent_key"),
        ),
        migrations.AddIndex(
            model_name="subject",
            index=models.Index(fields=["key", "memory"], name="subject_key"),
        ),
        migrations.AddIndex(
            model_name="trailevent",
            index=models.Index(fields=["author", "created"], name="trail_age"),
        ),
        migrations.AddConstraint(
            model_name="trailevent",
            constraint=models.UniqueConstraint(
                fields=("author", "session", "digest"), name="one_trail_event"
            ),
        ),
    ]
