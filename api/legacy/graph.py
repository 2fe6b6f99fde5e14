"""`GET /api/graph` of Hippocampus 0.4."""

from collections import Counter
from typing import Any

from django.urls import path

from api.legacy.base import route
from memories import graph
from memories.actor import Actor
from memories.models import Link


def whole_graph(actor: Actor) -> dict[str, Any]:
    drawn = graph.drawn(actor)
    columns = ("pk", "name", "project__name", "type", "description", "modified", "status")
    rows = list(drawn.order_by("-updated").values_list(*columns, named=True))
    # A node's id is its name. Where projects share a name, it is `project/name`, which /api/memory also takes.
    projects_with = Counter(name for name, _ in {(row.name, row.project__name) for row in rows})
    ids = {r.pk: r.name if projects_with[r.name] == 1 else f"{r.project__name}/{r.name}" for r in rows}
    written = [
        (source, target)
        for source, target in graph.written_links(actor, Link.objects.filter(source__in=drawn))
        if source in ids and target in ids
    ]
    edges = [edge for edge in dict.fromkeys((ids[a], ids[b]) for a, b in written) if edge[0] != edge[1]]
    degrees = Counter(end for edge in edges for end in edge)
    nodes: dict[str, dict[str, Any]] = {}
    for row in rows:
        node = {
            "id": ids[row.pk],
            "project": row.project__name,
            "type": row.type,
            "description": row.description,
            "date": f"{row.modified:%Y-%m-%d}",
            "degree": degrees[ids[row.pk]],
            "status": row.status,
        }
        # A caller's own memory may have the name of one of the team's.
        nodes.setdefault(ids[row.pk], node)
    return {
        "nodes": list(nodes.values()),
        "edges": [{"from": source, "to": target} for source, target in edges],
        "suggestions": [
            {"from": ids[one], "to": ids[other], "sim": closeness}
            for one, other, closeness in graph.suggested_links(list(ids), written)
            if ids[one] != ids[other]
        ],
    }


urlpatterns = [path("graph", route(GET=whole_graph))]
