import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hippocampus.web import graph as graph_page
from memories import actions
from memories.search import indexer


def drawn(person, **query):
    data = person.web.get("/graph/data/", query).json()
    names = {pk: f"{project}/{name}" for pk, name, project, *_ in data["nodes"]}
    return set(names.values()), {(names[source], names[target]) for source, target in data["links"]}


def test_links_lead_where_they_do_on_a_memorys_page(reviewer):
    for project in ("shop", "infra"):
        reviewer.save(f"Deploying {project}.", project=project, name="deploy")
    reviewer.save("Unique.", project="infra", name="Cópia Diária")
    reviewer.save("[[deploy]] [[infra/deploy#steps]] [[copia-diaria]] [[start]] [[missing]]", name="start")

    assert drawn(reviewer)[1] == {
        ("shop/start", "shop/deploy"),
        ("shop/start", "infra/deploy"),
        ("shop/start", "infra/Cópia Diária"),
    }


def test_what_is_hidden_leaves_no_trace(reviewer, writer, outsider, vault):
    hidden = reviewer.save("See [[open]].", project="vault", name="restricted")
    writer.save("Also [[open]].", name="proposed")
    writer.save("And [[open]].", name="private", private=True)
    actions.archive_memory(reviewer.actor, reviewer.save("Once [[open]].", name="archived").pk)
    shown = reviewer.save("[[restricted]] [[proposed]] [[private]] [[archived]]", name="open")

    for query in ({}, {"around": shown.pk}, {"q": "open"}):
        assert drawn(outsider, **query) == ({"shop/open"}, set())
    legacy = outsider.api.get("/api/graph").json()
    assert [(node["id"], node["degree"]) for node in legacy["nodes"]] == [("open", 0)] and not legacy["edges"]
    for query in ({"around": hidden.pk}, {"project": "vault"}):
        assert outsider.web.get("/graph/", query).status_code == 404
    assert len(drawn(writer)[0]) == 4


def test_past_the_limit_the_newest_come_with_what_they_link_to(reviewer, monkeypatch):
    monkeypatch.setattr(graph_page, "MOST_NODES", 5)
    for number in range(10):
        reviewer.save(f"Note {number} rests on [[note-0]].", name=f"note-{number}")

    nodes, links = drawn(reviewer)

    assert nodes == {f"shop/note-{number}" for number in (0, 6, 7, 8, 9)} and len(links) == 4
    assert reviewer.web.get("/graph/data/").json()["complete"] is False


def test_a_neighbourhood_reaches_two_links_either_way(reviewer):
    chain = [reviewer.save(f"Next is [[step-{number + 1}]].", name=f"step-{number}") for number in range(7)]

    assert drawn(reviewer, around=chain[3].pk)[0] == {f"shop/step-{number}" for number in range(1, 6)}


def test_a_neighbourhood_has_those_that_link_by_a_former_name(reviewer):
    renamed = reviewer.save("Listens on 7001.", name="relay")
    reviewer.save("Goes through [[relay]].", name="mail")
    actions.update_memory(reviewer.actor, renamed.pk, {"name": "smtp-relay"})

    assert drawn(reviewer, around=renamed.pk)[1] == {("shop/mail", "shop/smtp-relay")}


@pytest.mark.parametrize(("query", "status"), [("around=x", 400), ("q=%00", 400), (f"around={10**30}", 404)])
def test_a_bad_selection_is_refused(reviewer, query, status):
    assert reviewer.web.get(f"/graph/data/?{query}").status_code == status


@pytest.mark.parametrize("path", ["/graph/data/", "/activity/", "/projects/", "/tokens/", "/people/"])
def test_the_number_of_queries_does_not_grow_with_the_rows(admin, writer, path):
    def queries_after(numbers):
        for number in numbers:
            memory = admin.save(
                f"See [[note-{number - 1}]].", name=f"note-{number}", project=f"project-{number}"
            )
            actions.update_memory(writer.actor, memory.pk, {"description": "Proposed."})
            user = actions.add_user(admin.actor, f"user-{number}")
            actions.set_member(admin.actor, memory.project, user, "reader")
            writer.api_with("read", projects=[memory.project.name])
        client = admin.web
        with CaptureQueriesContext(connection) as captured:
            assert client.get(path).status_code == 200
        return len(captured)

    assert queries_after(range(2)) == queries_after(range(2, 8))


def test_the_old_route_keeps_its_shape_and_tells_shared_names_apart(reviewer, client):
    reviewer.save("Shop.", name="deploy")
    reviewer.save("Infra.", name="deploy", project="infra")
    reviewer.save(
        "See [[deploy]].", name="start", description="First", status="pending", modified="2026-05-04"
    )

    graph = reviewer.api.get("/api/graph").json()

    assert graph["nodes"][0] == {
        "id": "start",
        "project": "shop",
        "type": "project",
        "description": "First",
        "date": "2026-05-04",
        "degree": 1,
        "status": "pending",
    }
    assert (graph["edges"], graph["suggestions"]) == ([{"from": "start", "to": "shop/deploy"}], [])
    assert client.get("/api/graph").status_code == 401


def test_the_model_suggests_a_link_between_notes_on_one_subject(model, reviewer):
    reviewer.save("The database is backed up every night at 02:00.", name="backups")
    reviewer.save("Nightly database backups are kept for 35 days.", name="retention")
    reviewer.save("Product photos are cropped square.", name="photos")
    indexer.catch_up()

    suggestions = reviewer.api.get("/api/graph").json()["suggestions"]

    assert [{found["from"], found["to"]} for found in suggestions] == [{"backups", "retention"}]
