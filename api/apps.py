from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "api"

    def ready(self) -> None:
        from api.grants import end_grants
        from memories.actions.users import user_disabled

        user_disabled.connect(end_grants)
