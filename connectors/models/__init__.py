from connectors.models import imports, sources

__all__ = ["imports", "sources"]
