from django.db import migrations

from memories.search.backends import backend


class Migration(migrations.Migration):
    dependencies = [("memories", "0001_initial")]

    operations = [migrations.RunPython(lambda *_: backend().create(), lambda *_: backend().drop())]
