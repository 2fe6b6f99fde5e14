from importlib import import_module

from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "api"

    def ready(self) -> None:
        # Disabling a user ends their grants, from the command line too.
        import_module("api.grants")
