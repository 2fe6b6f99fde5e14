import django.db.models.deletion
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
    ]
