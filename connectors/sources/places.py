"""Which mapping a channel or a repository belongs to."""

from connectors.models.sources import Connection, Mapping
from connectors.sources.service import Place


def mapping_of(connection: Connection, place: Place) -> Mapping | None:
    ids = list(filter(None, (place.id, place.former_id)))
    mappings = connection.mappings.all()
    # A place that took over the name of a mapped one has another id, and stays unmapped.
    return (
        mappings.filter(place_id__in=ids).first()
        or mappings.filter(place_id="", name__iexact=place.name).first()
    )


def follow(mapping: Mapping, place: Place) -> None:
    """Keep up with a new name, id or visibility."""
    told = {"place_id": place.id, "name": place.name, "private": place.private}
    news = {name: value for name, value in told.items() if value not in ("", None, getattr(mapping, name))}
    if "place_id" in news and mapping.connection.mappings.filter(place_id=place.id).exists():
        del news["place_id"]
    for name, value in news.items():
        setattr(mapping, name, value)
    mapping.save(update_fields=list(news))
