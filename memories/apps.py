from django.apps import AppConfig
from django.conf import settings


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        from memories import embedding

        embedding.use_service(settings.MODEL_SOCKET)
