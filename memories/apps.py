from django.apps import AppConfig
from django.conf import settings


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        from memories import embedding, signals
        from memories.mirror import writer
        from memories.sync import edits
        from memories.upkeep import on_write

        embedding.use_service(settings.MODEL_SOCKET)
        # What follows a write: the mirror's files, then the search for conflicts and for outdated doubts.
        signals.write_committed.connect(writer.update)
        signals.memories_written.connect(on_write.after_write)
        signals.edit_set_aside.connect(edits.take_in_later)
