import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memories", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("service", models.CharField(max_length=30)),
                ("name", models.CharField(max_length=100)),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("api_url", models.TextField()),
                (
                    "site_url",
                    models.TextField(
                        blank=True, help_text="Where permalinks lead, if the service sends none."
                    ),
                ),
                (
                    "reaction",
                    models.CharField(blank=True, help_text="It asks for a proposal.", max_length=100),
                ),
                ("sealed_secret", models.TextField(blank=True, editable=False)),
                ("sealed_token", models.TextField(blank=True, editable=False)),
                (
                    "heard_at",
                    models.DateTimeField(blank=True, help_text="Its last signed request.", null=True),
                ),
            ],
            options={
                "ordering": ["service", "name"],
            },
        ),
        migrations.CreateModel(
            name="Mapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place_id", models.CharField(blank=True, max_length=200)),
                ("name", models.CharField(max_length=200)),
                ("private", models.BooleanField(default=True, help_text="Also while that is unknown.")),
                ("prefix", models.CharField(help_text="Of its memories' names.", max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[("active", "Active"), ("paused", "Paused"), ("erasing", "Erasing")],
                        default="active",
                        max_length=10,
                    ),
                ),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="mappings",
                        to="connectors.connection",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="memories.project"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Backfill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField(blank=True, null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                            ("done", "Done"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("turn", models.PositiveIntegerField(default=0)),
                (
                    "cursor",
                    models.JSONField(blank=True, default=dict, help_text="Where the connector goes on."),
                ),
                ("progress", models.CharField(blank=True, max_length=200)),
                ("read", models.PositiveIntegerField(default=0)),
                ("stored", models.PositiveIntegerField(default=0)),
                ("skipped", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "waits_until",
                    models.DateTimeField(blank=True, help_text="The end of a rate limit.", null=True),
                ),
                ("updated", models.DateTimeField(auto_now=True)),
                (
                    "mapping",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="backfill",
                        to="connectors.mapping",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SourceItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                (
                    "part_of",
                    models.CharField(blank=True, help_text="Is deleted with that one.", max_length=200),
                ),
                (
                    "version",
                    models.FloatField(
                        default=0, help_text="When the stored text was written, in epoch seconds."
                    ),
                ),
                ("digest", models.CharField(blank=True, editable=False, max_length=32)),
                (
                    "asked_by",
                    models.CharField(blank=True, help_text="For a proposal from it.", max_length=200),
                ),
                ("proposed", models.BooleanField(default=False)),
                ("deleted_at", models.DateTimeField(blank=True, null=True)),
                (
                    "wiped",
                    models.BooleanField(
                        default=False, help_text="The database was rewritten since its deletion."
                    ),
                ),
                (
                    "mapping",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="connectors.mapping",
                    ),
                ),
                (
                    "memory",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scopes", models.JSONField(default=list)),
                (
                    "reach",
                    models.TextField(help_text="'all', or the ids of the only projects that it may touch."),
                ),
                ("name", models.CharField(max_length=200)),
                ("project", models.CharField(blank=True, max_length=100)),
                (
                    "format",
                    models.CharField(
                        blank=True, help_text="As asked for; empty to detect it.", max_length=20
                    ),
                ),
                ("dry_run", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0.0, help_text="From 0 to 1.")),
                ("formats", models.JSONField(default=list, help_text="As found.")),
                ("counts", models.JSONField(default=dict)),
                (
                    "waiting",
                    models.PositiveIntegerField(
                        default=0, help_text="How many of its writes went to review."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("updated", models.DateTimeField(auto_now=True)),
                ("error", models.TextField(blank=True)),
                ("items", models.JSONField(default=list)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="uploads",
                        to="memories.batch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WebhookDelivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=200)),
                ("event", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("received", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "changes",
                    models.JSONField(
                        editable=False, help_text="Masked, and dropped once it is done.", null=True
                    ),
                ),
                (
                    "mapping",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="connectors.mapping",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "webhook deliveries",
            },
        ),
        migrations.AddConstraint(
            model_name="mapping",
            constraint=models.UniqueConstraint(
                condition=models.Q(("place_id", ""), _negated=True),
                fields=("connection", "place_id"),
                name="one_mapping_per_place",
            ),
        ),
        migrations.AddIndex(
            model_name="sourceitem",
            index=models.Index(fields=["mapping", "part_of"], name="item_parts"),
        ),
        migrations.AddIndex(
            model_name="sourceitem",
            index=models.Index(
                condition=models.Q(("deleted_at__isnull", False)), fields=["deleted_at"], name="item_deleted"
            ),
        ),
        migrations.AddConstraint(
            model_name="sourceitem",
            constraint=models.UniqueConstraint(fields=("mapping", "key"), name="one_item_per_key"),
        ),
        migrations.AddConstraint(
            model_name="webhookdelivery",
            constraint=models.UniqueConstraint(
                fields=("mapping", "external_id"), name="one_webhook_delivery"
            ),
        ),
    ]
