from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0010_handbook_visits"),
    ]

    operations = [
        migrations.CreateModel(
            name="RemoteName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField(unique=True)),
                ("name", models.CharField(max_length=100)),
                ("key", models.TextField(db_index=True, editable=False)),
            ],
        ),
    ]
