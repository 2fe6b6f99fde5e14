from django.apps import AppConfig


class ConnectorsConfig(AppConfig):
    name = "connectors"

    def ready(self) -> None:
        from connectors.importing.following import join_on_merge
        from memories.actions.reorganise import projects_merging

        projects_merging.connect(join_on_merge)
